import numpy as np
import pytest
from sklearn import metrics

from ssl_exp.evaluation.metrics import confusion_of
from ssl_exp.evaluation.objective import as_metric

RNG = np.random.default_rng(0)
TRUTH, CHANCE = RNG.integers(2, size=200), RNG.random(200)
PREDICTED, SCORES = (CHANCE > 0.4).astype(int), np.column_stack([1 - CHANCE, CHANCE])


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        ("mcc", metrics.matthews_corrcoef(TRUTH, PREDICTED)),
        ("roc_auc", metrics.roc_auc_score(TRUTH, CHANCE)),
        (
            {"_target_": "sklearn.metrics.fbeta_score", "beta": 2},
            metrics.fbeta_score(TRUTH, PREDICTED, beta=2),
        ),
        (
            {"_target_": "sklearn.metrics.brier_score_loss", "greater_is_better": False},
            -metrics.brier_score_loss(TRUTH, CHANCE),
        ),
    ],
)
def test_our_metrics_and_a_users_equal_scikit_learns(settings, expected):
    metric = as_metric(settings)
    assert metric.score(TRUTH, PREDICTED, SCORES) == pytest.approx(expected)
    if not metric.ranks:
        confusion = confusion_of(TRUTH, PREDICTED, 2)[None, :, :2]
        assert metric.of_confusion(confusion) == pytest.approx([expected])
