"""From a fitted loop to what holds of its predictions, or the reason why nothing can be said."""

import functools

import numpy as np

from ssl_exp.arrays import Codes, Distributions, Rows, Scores
from ssl_exp.evaluation.estimates.doubt import doubt_about_given
from ssl_exp.evaluation.estimates.evidence import (
    Evidence,
    Predictions,
    class_shift,
    draw_weights,
    spread_sample,
)
from ssl_exp.evaluation.estimates.mates import Mates
from ssl_exp.evaluation.estimates.simulation import Population, Simulation
from ssl_exp.evaluation.objective import as_metric
from ssl_exp.evaluation.thresholds import best_thresholds
from ssl_exp.learning.calibration import Pool
from ssl_exp.learning.decision import decide
from ssl_exp.learning.loop import Loop
from ssl_exp.learning.validation import (
    OutOfFold,
    cross_validated,
    training_predictions,
    validates_itself,
)
from ssl_exp.seeds import stage_seed

#: With fewer independent labels to validate on, an interval would be the prior's.
FEWEST_VALIDATED = 20
#: Of the unlabeled rows, at most so many are predicted by the folds' models too.
MOST_COMPARED = 3_000


class Assessment:
    """One fit's predictions, with the evidence on them.

    Attributes
    ----------
    predictions : Predictions
        The classifier's, for every row; for a held-out row, without its label.
    unlabeled : ndarray
        The rows that the estimates are about.
    is_for_new_rows : bool
        Too few rows lack a label to have a score, so the held-out ones stand in for new rows.
    doubt : Doubt or None
        Why the table's labels cannot stand for its other rows. They then only train.
    validated : ndarray
        The labeled rows on which the estimates rest.
    missing : int
        How many more of them it takes to say anything.
    thresholds : ndarray of shape (n_classes,) or None
        In place of the classifier's own, if the labels misled it about the class shares.
    """

    def __init__(self, loop: Loop, is_random_sample: bool, n_undecided: int = 0) -> None:
        """`n_undecided` rows were drawn at random, but got no answer."""
        self.loop, self._n_undecided = loop, n_undecided
        labels, learner = loop.labels, loop.fit().learner
        self.metric, self.seed = as_metric(learner.metric), stage_seed(learner.seed, "estimate")
        self.fitted = learner.fit(loop.training)
        self.unlabeled = np.flatnonzero(~labels.labeled)
        self.predictions = Predictions(*training_predictions(learner, loop.training))
        others = np.random.default_rng(self.seed).permutation(np.flatnonzero(~labels.given))
        self._compared = np.sort(others if validates_itself(learner) else others[:MOST_COMPARED])
        found = cross_validated(
            learner, loop.training, np.intersect1d(self._compared, self.unlabeled)
        )
        is_labeled = labels.labeled[found.rows]
        self._by_folds = found.take(~is_labeled)
        self.predictions.put(found.take(is_labeled))
        rows = np.append(found.rows[is_labeled], self._audited())
        own = self.predictions.take(rows)
        self.held_out = held_out = OutOfFold(rows, own.predicted, own.probabilities)
        self.mates = Mates(labels, held_out.rows, held_out.probabilities)
        self.is_for_new_rows = len(self.unlabeled) < FEWEST_VALIDATED
        if self.is_for_new_rows:
            self.unlabeled = np.union1d(self.unlabeled, held_out.rows)
        # With hardly a row left over, the labeled ones are the table.
        self._is_random = is_random_sample or (~labels.given).sum() < FEWEST_VALIDATED
        self.validated = held_out.rows[~labels.picked[held_out.rows]]
        self.thresholds: Scores | None = None
        self.doubt = None
        if not self._is_random:
            evidence = self._evidence(self.predictions)
            self.doubt = doubt_about_given(loop.train, labels, evidence, self.seed)
        if self.doubt:
            self.validated = held_out.rows[labels.drawn[held_out.rows]]
        independent = (1 / self.mates.design_effect(self.validated)).sum()
        self.missing = max(0, round(FEWEST_VALIDATED - independent))
        if not self.missing and validates_itself(learner.baseline):
            self._correct_class_shares()

    @property
    def has_ground(self) -> bool:
        """A class with one label cannot be held out, and one class alone shows nothing."""
        counts = np.bincount(self.loop.labels.codes[self.loop.labels.labeled])
        return not self.missing and int((counts > 1).sum()) > 1

    def final_classes(self, rows: Rows) -> Codes:
        predicted = self.predictions.predicted[rows]
        return np.where(
            self.loop.labels.labeled[rows], predicted, self.mates.decided(rows, predicted)
        )

    def final_probabilities(self, rows: Rows) -> Distributions:
        """Calibrated, and for an unlabeled row with what its group's labels add."""
        alone = self.calibration.combine(self.predictions.probabilities[rows][..., None])
        labeled = self.loop.labels.labeled[rows, None]
        return np.where(labeled, alone, self.mates.mixed(rows, alone))

    @functools.cached_property
    def sample(self) -> Rows:
        """The rows that stand for the unlabeled ones."""
        return spread_sample(self.predictions, self.unlabeled)

    @functools.cached_property
    def simulation(self) -> Simulation:
        return self.simulate(self.predictions)

    @functools.cached_property
    def calibration(self) -> Pool:
        """From the classifier's probabilities to those that hold for the table's rows."""
        truth, stated = self.simulation.probabilities, self.predictions.probabilities[self.sample]
        return Pool.fit(stated[..., None], truth, stated.mean(axis=0) + 1e-6)

    @property
    def group_size(self) -> float:
        return float(self.mates.design_effect(self.unlabeled).mean())

    def simulate(self, predictions: Predictions) -> Simulation:
        """`predictions` are for every row of the table, and out of fold for the validated ones."""
        labels, rows = self.loop.labels, self.sample
        population = Population(
            rows=predictions.take(rows),
            size=len(self.unlabeled),
            group_size=self.group_size,
            mates=self.mates.classes(rows) * ~labels.labeled[rows, None],
            agreement=self.mates.agreement,
            undecided=self._n_undecided / (self._n_undecided + len(self.validated)),
            cross_validated=float(self.loop.training.labeled[self.validated].mean()),
            label_counts=np.bincount(labels.codes[labels.labeled], minlength=labels.n_classes),
        )
        evidence = self._evidence(predictions)
        return Simulation(evidence, population, self.final_classes(rows), self.seed)

    def _audited(self) -> Rows:
        """The answered rows of which the model has learned nothing, not even through a mate."""
        labels, trained = self.loop.labels, self.loop.training.labeled
        if labels.groups is not None:
            trained = np.isin(labels.groups, labels.groups[trained])
        return np.flatnonzero(labels.labeled & ~trained)

    def _evidence(self, predictions: Predictions) -> Evidence:
        labels, rows = self.loop.labels, self.validated
        held_out, drawn = predictions.take(rows), labels.drawn[rows]
        weights = 1 / self.mates.design_effect(rows)
        if labels.chances is not None:
            weights[drawn] *= draw_weights(labels.chances[rows[drawn]], held_out.take(drawn))
        frame, others = predictions.take(self.frame), self._apart(np.flatnonzero(~labels.given))
        if predictions is self.predictions:  # like is compared with like: the folds' models
            _, places, own = np.intersect1d(self.frame, self._by_folds.rows, return_indices=True)
            frame.put(self._by_folds.take(own)._replace(rows=places))
        return Evidence(
            held_out=held_out,
            truth=labels.codes[rows],
            weights=weights,
            sought=~drawn & (not self._is_random),
            frame=frame,
            frame_size=float((1 / self.mates.design_effect(others)).sum()),
            calibrated=validates_itself(self.loop.fit().baseline),
        )

    @functools.cached_property
    def frame(self) -> Rows:
        """The rows that stand for those from which the table's labels were sought out."""
        return spread_sample(self.predictions, self._apart(self._compared), least=500)

    def _apart(self, rows: Rows) -> Rows:
        """Without the unlabeled rows that a mate's label gives away, unless those are most."""
        apart = rows[self.loop.labels.labeled[rows] | ~self.mates.has_any(rows)]
        return apart if len(apart) > len(rows) / 4 else rows

    def _correct_class_shares(self) -> None:
        if self._is_random or (shift := class_shift(self._evidence(self.predictions))).std() == 0:
            return
        shifted = self.predictions.probabilities[self.sample] * shift
        shifted /= shifted.sum(axis=1, keepdims=True)
        del self.sample
        self.thresholds = best_thresholds(shifted, self.metric) / shift
        predicted = decide(self.predictions.probabilities, self.thresholds)
        self.predictions = self.predictions._replace(predicted=predicted)
