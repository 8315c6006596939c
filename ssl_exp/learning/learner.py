"""Method and classifier together: everything that learns, and nothing that knows the truth."""

import json
from dataclasses import dataclass, replace

from ssl_exp.arrays import Distributions, Mask, Scores
from ssl_exp.encoding.matrix import Matrix
from ssl_exp.learning.classify import Fitted, classify, last_step, last_step_class
from ssl_exp.learning.induction import extended, infer_from_labeled_rows
from ssl_exp.learning.infer import Inference, infer
from ssl_exp.learning.labels import Labels
from ssl_exp.memo import fingerprint
from ssl_exp.settings import Settings


@dataclass(frozen=True)
class Learner:
    """A method and a classifier on the training rows; either may be empty.

    The method sees only the `kept` rows. With `labeled_only` it is fitted on the labeled ones, and
    predicts the others as it would new rows.
    """

    train: Matrix
    kept: Mask
    ssl_method: Settings
    classifier: Settings
    seed: int
    metric: Settings | str = "f1"
    labeled_only: bool = False

    @property
    def baseline(self) -> "Learner":
        """The classifier on the labels alone; without a classifier, the method on them."""
        return replace(self, ssl_method={}) if self.classifier else replace(self, labeled_only=True)

    def infer(self, labels: Labels) -> Inference | None:
        if not self.ssl_method or not labels.can_be_learned:
            return None
        inputs = (self.train, self.kept, labels, aimed_at(self.metric, self.ssl_method), self.seed)
        if self.labeled_only:
            return infer_from_labeled_rows(*inputs)
        return infer(*inputs, keep_method=not self.classifier)

    def fit(self, labels: Labels, held_out: Mask | None = None) -> Fitted:
        """The final classifier. `held_out` rows are unlabeled to the method, and not trained on."""
        if held_out is not None:
            labels = labels.without(held_out)
        inference = self.infer(labels)
        if inference is not None and not self.classifier:
            inference = extended(inference, self.train, ~self.kept)
            return Fitted(inference.method, labels.n_classes, fingerprint(self, labels), inference)
        if inference is not None and held_out is not None:
            inference = inference.without(held_out)
        classifier = aimed_at(self.metric, self.classifier)
        return classify(self.train, labels, inference, classifier, self.seed)

    def uncertainty(self, labels: Labels) -> Scores:
        """The method's; the classifier's where there is no method."""
        inference = self.infer(labels)
        return inference.uncertainty if inference else self.fit(labels).uncertainty(self.train)

    def probabilities(self, labels: Labels) -> Distributions:
        """The method's; the classifier's where there is no method."""
        inference = self.infer(labels)
        return (
            inference.distributions if inference else self.fit(labels).probabilities(self.train.X)
        )

    def explanation(self, labels: Labels, fitted: Fitted | None = None) -> str:
        """What the method and the classifier say that they chose, if they choose."""
        inference = self.infer(labels)
        last = last_step((fitted or self.fit(labels)).estimator) if self.classifier else None
        parts = [inference.explanation if inference else "", getattr(last, "explanation_", "")]
        return " ".join(filter(None, parts))


def aimed_at(metric: Settings | str, settings: Settings) -> Settings:
    """An estimator that chooses its own thresholds is given the run's metric, as plain data."""
    prefix, last = last_step_class(settings)
    if not getattr(last, "aims_at_metric", False):
        return settings
    return {
        f"{prefix}metric": metric if isinstance(metric, str) else json.dumps(metric),
        **settings,
    }
