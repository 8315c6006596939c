"""The two controls that a gain must beat before the unlabeled rows get credit for it."""

from dataclasses import replace

import numpy as np

from ssl_exp.arrays import Mask
from ssl_exp.evaluation.score import Scored, TestSet, score_on_test
from ssl_exp.learning.infer import Inference
from ssl_exp.learning.labels import Labels
from ssl_exp.learning.learner import Learner
from ssl_exp.settings import Settings

AUTO: Settings = {"_target_": "ssl_exp.methods.auto.classifier.AutoClassifier"}
PROBE_ROWS = 20


def score_control(
    name: str,
    learner: Learner,
    labels: Labels,
    test: TestSet,
    metric: Settings,
    run: Scored,
    baseline: Scored,
) -> Scored:
    """The score of a control, given those of the run and of its baseline.

    "auto" is the automatic classifier on the same labels, with no method. "labeled_only" is the
    run with its method fitted on the labeled rows alone.
    """
    if name == "auto":
        simple = replace(learner, ssl_method={}, classifier=AUTO)
        return score_on_test(simple.fit(labels), test, metric)
    inference, blind = learner.infer(labels), replace(learner, labeled_only=True)
    if inference is None or inference.fell_back:
        return run
    blind_inference = try_to_infer(blind, labels)
    if _ignores_unlabeled_rows(learner, labels, inference, blind_inference):
        return run
    return baseline if blind_inference is None else score_on_test(blind.fit(labels), test, metric)


def try_to_infer(learner: Learner, labels: Labels) -> Inference | None:
    """None if the method cannot be fitted on so few rows, or cannot predict new ones."""
    try:
        return learner.infer(labels)
    except Exception:  # other libraries fail on this in many ways
        return None


def _ignores_unlabeled_rows(
    learner: Learner, labels: Labels, inference: Inference, blind: Inference | None
) -> bool:
    """Whether the method gives a few rows the very same answers without the other unlabeled rows.

    This finds a supervised model whose `predict` is missing, or weaker than its transduction. The
    rows are those where fitting on the labels alone seems to make a difference.
    """
    rows = np.random.default_rng(learner.seed).permutation(
        np.flatnonzero(learner.kept & ~labels.labeled)
    )
    if blind is not None:
        rows = rows[np.argsort(blind.codes[rows] == inference.codes[rows], kind="stable")]
    rows = rows[: min(PROBE_ROWS, len(rows) // 2)]
    seen: Mask = labels.labeled | np.isin(np.arange(len(labels.codes)), rows)
    probe = try_to_infer(replace(learner, kept=seen), labels)
    return (
        probe is not None
        and np.array_equal(probe.codes[rows], inference.codes[rows])
        and np.allclose(probe.distributions[rows], inference.distributions[rows], atol=1e-6)
    )
