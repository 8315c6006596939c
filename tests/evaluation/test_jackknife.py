import numpy as np
import pytest
from sklearn import metrics

from ssl_exp.evaluation import jackknife
from ssl_exp.evaluation.objective import as_metric


@pytest.mark.parametrize(
    ("metric", "plain"),
    [
        ("f1", metrics.f1_score),
        ("roc_auc", metrics.roc_auc_score),
        (metrics.cohen_kappa_score,) * 2,
    ],
)
def test_each_part_is_left_out_in_turn(metric, plain):
    rng = np.random.default_rng(0)
    truth, predicted = rng.integers(0, 2, (2, 200))
    parts, scores = jackknife.parts_of(200, None), np.eye(2)[predicted]
    expected = [plain(truth[parts != part], predicted[parts != part]) for part in range(20)]
    found = jackknife.leave_parts_out(as_metric(metric), truth, predicted, scores, parts)
    assert found == pytest.approx(expected)


@pytest.mark.parametrize("copies", [1, 5])
def test_the_variance_of_accuracy_is_binomial_in_the_number_of_groups(copies):
    groups, variances = np.arange(400 * copies) // copies, []
    for seed in range(100):
        right = (np.random.default_rng(seed).random(400) < 0.8).astype(int)[groups]
        parts = jackknife.parts_of(len(groups), groups)
        truth, scores = np.ones_like(right), np.eye(2)[right]
        left = jackknife.leave_parts_out(as_metric("accuracy"), truth, right, scores, parts)
        stored = jackknife.from_text([jackknife.as_text(left - right.mean())])
        variances.append(jackknife.variance_of(stored))
    assert np.mean(variances) == pytest.approx(0.8 * 0.2 / 400, rel=0.1)
