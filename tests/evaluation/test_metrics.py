import numpy as np
import pytest
from sklearn import metrics
from sklearn.calibration import calibration_curve

from ssl_exp.evaluation.metrics import calibration, label_metrics, ranking_metrics


@pytest.mark.parametrize("n_classes", [2, 5])
@pytest.mark.parametrize("seed", range(5))
def test_the_figures_equal_scikit_learns(n_classes, seed):
    rng = np.random.default_rng(seed)
    truth, predicted = rng.integers(0, n_classes, 80), rng.integers(-1, n_classes, 80)
    classes = [1] if n_classes == 2 else list(range(n_classes))
    precision, recall, f1, _ = metrics.precision_recall_fscore_support(
        truth, predicted, labels=classes, average="macro", zero_division=0
    )
    expected = {"f1": f1, "precision": precision, "recall": recall}
    expected |= {
        "accuracy": metrics.accuracy_score(truth, predicted),
        "balanced_accuracy": metrics.recall_score(
            truth, predicted, labels=range(n_classes), average="macro"
        ),
        "mcc": metrics.matthews_corrcoef(truth, predicted),
    }
    assert label_metrics(truth, predicted, n_classes) == pytest.approx(expected)

    tied = rng.integers(0, 6, (80, n_classes)).astype(float)
    one_hot = np.eye(n_classes)[truth]
    assert ranking_metrics(truth, tied) == pytest.approx(
        {
            "average_precision": metrics.average_precision_score(
                one_hot[:, classes], tied[:, classes]
            ),
            "roc_auc": metrics.roc_auc_score(one_hot[:, classes], tied[:, classes]),
        }
    )


def test_undefined_figures_are_none():
    zeros = np.zeros(3, int)
    found = label_metrics(np.array([0, 1, 1]), zeros, 2)
    assert (found["f1"], found["precision"], found["recall"], found["mcc"]) == (0, None, 0, 0)
    assert label_metrics(zeros[:0], zeros[:0], 3)["f1"] is None
    assert ranking_metrics(zeros, np.ones((3, 2))) == {"average_precision": None, "roc_auc": None}


def test_calibration_equals_scikit_learns():
    rng = np.random.default_rng(0)
    confidence = rng.uniform(0.5, 1, 300)
    correct = rng.random(300) < confidence
    accuracy, mean = calibration_curve(correct, confidence, n_bins=10)
    found = calibration(correct, confidence)
    assert [value for _, value in found["calibration_accuracy"]] == pytest.approx(accuracy)
    assert [value for _, value in found["calibration_confidence"]] == pytest.approx(mean)
