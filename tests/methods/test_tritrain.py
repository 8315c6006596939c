import numpy as np
import pytest
from sklearn.datasets import make_classification
from sklearn.naive_bayes import GaussianNB
from sklearn.tree import DecisionTreeClassifier
from sslearn.wrapper import TriTraining as Reference

from ssl_exp import TriTraining

ESTIMATORS = [GaussianNB(), *(DecisionTreeClassifier(max_depth=d, random_state=0) for d in (3, 20))]


@pytest.mark.parametrize("estimator", ESTIMATORS, ids=str)
@pytest.mark.parametrize("n_classes", [2, 3])
def test_equals_sslearns_for_the_same_seed(estimator, n_classes):
    X, truth = make_classification(500, 8, n_informative=5, n_classes=n_classes, random_state=0)
    y = np.where(np.arange(400) % 5 == 0, truth[:400], -1)
    for seed in range(4):
        ours = TriTraining(estimator, seed).fit(X[:400], y)
        theirs = Reference(estimator, random_state=seed).fit(X[:400], y)
        assert ours.diagnostics_["n_refits"] > 0
        np.testing.assert_allclose(ours.predict_proba(X), theirs.predict_proba(X))
