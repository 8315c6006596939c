"""Whether a table's own labels can stand for its other rows, once weighted to the class shares."""

from dataclasses import replace
from typing import Literal, NamedTuple

import numpy as np

from ssl_exp.arrays import Codes, Mask, Rows, Scores
from ssl_exp.encoding.matrix import Matrix
from ssl_exp.evaluation.estimates.evidence import Evidence, design_of
from ssl_exp.evaluation.estimates.posterior import chances_of
from ssl_exp.evaluation.estimates.resemblance import FALSE_ALARMS, Resemblance
from ssl_exp.learning.labels import Labels

#: Weighted labels that count as fewer rows than this would pass any test.
FEWEST_EFFECTIVE = 8
FEWEST_DRAWN = 8
#: Standard errors by which a count must be off: each about one false alarm in 200.
TOO_EASY, TOO_FAR = 2.6, 2.8


class Doubt(NamedTuple):
    """The rows are `unlike` the others, most in `column`; `easy`; or `contradicted` by draws."""

    kind: Literal["unlike", "easy", "contradicted"]
    column: str = ""


def doubt_about_given(train: Matrix, labels: Labels, evidence: Evidence, seed: int) -> Doubt | None:
    """`evidence` counts the table's labels as sought out."""
    given, others = (
        _one_of_each_group(labels, rows, seed) for rows in (labels.given, ~labels.given)
    )
    if len(given) < 2 or len(others) < 2:
        return None
    test = Resemblance(train, given, labels.codes[given], others, seed)
    found, shares = test.difference(), None
    if found.p_value < FALSE_ALARMS:
        if not evidence.sought.any():
            return Doubt("unlike", found.column)
        shares = _class_shares(evidence)
        weights = _weighted_to(shares, labels.codes[given], np.ones(len(given)))
        if weights @ weights > 1 / FEWEST_EFFECTIVE:
            return Doubt("unlike", found.column)
        if (found := test.difference(shares)).p_value < FALSE_ALARMS:
            return Doubt("unlike", found.column)
    if not evidence.sought.any():
        return None
    if _are_easy(evidence, shares):
        return Doubt("easy")
    return Doubt("contradicted") if _are_contradicted(evidence, seed) else None


def _one_of_each_group(labels: Labels, rows: Mask, seed: int) -> Rows:
    found = np.flatnonzero(rows)
    if labels.groups is None:
        return found
    found = np.random.default_rng(seed).permutation(found)
    return found[np.unique(labels.groups[found], return_index=True)[1]]


def _class_shares(evidence: Evidence) -> Scores:
    mode, design = evidence.posterior(decided=False).mode, design_of(evidence.frame, decided=False)
    return chances_of(design, mode[None], evidence.n_classes).mean(axis=(0, 2))


def _weighted_to(shares: Scores | None, codes: Codes, weights: Scores) -> Scores:
    if shares is not None:
        weights = weights * shares[codes] / np.bincount(codes, weights)[codes]
    return weights / weights.sum()


def _are_easy(evidence: Evidence, shares: Scores | None) -> bool:
    """Whether they avoid the quarter of the rows of which the model is least sure."""
    sought = evidence.sought
    weights = _weighted_to(shares, evidence.truth[sought], evidence.weights[sought])
    own, others = (p.probabilities.max(axis=1) for p in (evidence.held_out, evidence.frame))
    limit = np.quantile(others, 0.25)
    usual, found = np.mean(others < limit), weights @ (own[sought] < limit)
    error = np.sqrt(usual * (1 - usual) * (weights @ weights + 1 / evidence.frame_size))
    return bool(found < usual / 2 and usual - found > TOO_EASY * error)


def _are_contradicted(evidence: Evidence, seed: int) -> bool:
    """Whether the drawn rows hold other numbers of errors, or of positives, than they foretell."""
    sought, drawn = evidence.sought, ~evidence.sought
    if drawn.sum() < FEWEST_DRAWN:
        return False
    alone = replace(
        evidence,
        held_out=evidence.held_out.take(sought),
        truth=evidence.truth[sought],
        weights=evidence.weights[sought],
        sought=sought[sought],
    )
    rows, truth = evidence.held_out.take(drawn), evidence.truth[drawn]
    theta = alone.posterior().draw(200, np.random.default_rng(seed))
    chances = chances_of(design_of(rows), theta, evidence.n_classes)
    for codes in [rows.predicted, *[np.ones_like(truth)] * (evidence.n_classes == 2)]:
        foretold = chances[np.arange(len(truth)), codes]
        variance = foretold.sum(axis=0).var() + (foretold * (1 - foretold)).sum(axis=0).mean()
        gap = abs((truth == codes).sum() - foretold.sum(axis=0).mean()) - 0.5
        if gap > TOO_FAR * np.sqrt(variance):
            return True
    return False
