"""Cluster all rows, then label each cluster from the labels inside it."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse
from sklearn.tree import DecisionTreeClassifier
from sklearn.utils import check_random_state

from ssl_exp.arrays import UNLABELED, Codes, Distributions, Features, Rows, Scores
from ssl_exp.errors import InputError
from ssl_exp.geometry.birch import birch_clusters
from ssl_exp.geometry.graph import graph_coordinates
from ssl_exp.methods.base import TransductiveClassifier
from ssl_exp.methods.cluster_rules.convex import linear_svms, logistic_regressions
from ssl_exp.methods.cluster_rules.layout import MixedClusters, label_counts
from ssl_exp.methods.cluster_rules.library import library_rule
from ssl_exp.methods.cluster_rules.linear import linear_rule
from ssl_exp.methods.cluster_rules.perceptron import perceptrons
from ssl_exp.methods.cluster_rules.propagation import propagation_rule
from ssl_exp.methods.cluster_rules.trees import MAX_DEPTH, tree_rule, worth_growing_together
from ssl_exp.methods.columns import dense_columns
from ssl_exp.methods.inner import seeded_clone
from ssl_exp.settings import check_choice, check_classifier, check_flag, check_number

VOTES = ("vote", "weighted_vote")
SOLVERS = {"logreg": logistic_regressions, "perceptron": perceptrons, "svm": linear_svms}
RULES = (*VOTES, "labelprop", *SOLVERS, "tree")


@dataclass(eq=False, repr=False)
class ClusterThenLabel(TransductiveClassifier):
    """Cluster with BIRCH, and apply a labeling rule in each cluster on its own.

    A cluster with no label abstains, and one whose labels agree takes their class. Wide sparse
    rows, such as texts, are scaled to length 1 and reduced to 64 singular directions first.

    Parameters
    ----------
    rule : str or classifier, default="vote"
        "vote", "weighted_vote", "labelprop", "logreg", "perceptron", "svm", "tree", or any
        scikit-learn classifier. "logreg" and "svm" have C = 1 and "tree" has depth 6, each with
        the cluster's classes balanced; "perceptron" makes five passes, with no class weights.
    n_clusters : int, optional
        By default it follows from the number of labels, and is larger for the votes.
    threshold : float, optional
        The largest radius of BIRCH's subclusters. By default it follows from the data.
    positive_weight : float, optional
        What a label of the second of two classes counts in "weighted_vote".
        By default, each class is weighted by the inverse of its share.
    overwrite_labels : bool, default=False
        Whether a vote also replaces the observed labels in `transduction_`.
    k : int, default=10
        The neighbors of a row in "labelprop".
    random_state : int, optional
        Breaks ties, orders the perceptron's rows, and seeds a classifier that has no seed.

    Attributes
    ----------
    clusters_ : ndarray of shape (n_rows,)
    n_clusters_ : int
        Lower than `n_clusters` if BIRCH finds fewer subclusters.

    Examples
    --------
    >>> X, y = [[0], [1], [2], [7], [8], [9]], [0, -1, -1, -1, -1, 1]
    >>> ClusterThenLabel("vote", n_clusters=2).fit(X, y).transduction_
    array([0, 0, 0, 1, 1, 1])
    """

    rule: Any = "vote"
    n_clusters: int | None = None
    threshold: float | None = None
    positive_weight: float | None = None
    overwrite_labels: bool = False
    k: int = 10
    random_state: int | None = None

    def check_params(self) -> None:
        if isinstance(self.rule, str):
            check_choice("rule", self.rule, RULES)
        else:
            check_classifier("rule", self.rule)
        check_number("n_clusters", self.n_clusters, whole=True, optional=True, at_least=1)
        check_number("k", self.k, whole=True, at_least=1)
        check_number("threshold", self.threshold, optional=True, above=0)
        check_number("positive_weight", self.positive_weight, optional=True, above=0)
        if self.positive_weight is not None and self.rule != "weighted_vote":
            raise InputError('positive_weight applies only to the rule "weighted_vote".')
        check_flag("overwrite_labels", self.overwrite_labels)
        if self.overwrite_labels and self.rule not in VOTES:
            raise InputError('overwrite_labels applies only to "vote" and "weighted_vote".')

    def _infer(self, X: Features, y: Codes) -> Distributions:
        X = dense_columns(X) if sparse.issparse(X) else X
        random = check_random_state(self.random_state)
        n_clusters = self.n_clusters or self._default_n_clusters(int(np.sum(y != UNLABELED)))
        self.clusters_ = birch_clusters(X, n_clusters, self.threshold).copy()
        self.n_clusters_ = int(self.clusters_.max()) + 1
        self.diagnostics_["n_clusters"] = self.n_clusters_
        counts = label_counts(self.clusters_, y, len(self.classes_), self.n_clusters_)
        self._votes = counts * self._vote_weights()
        # A tied class wins its cluster with a chance in proportion to its weight.
        self._luck = self._vote_weights() / random.standard_exponential(counts.shape)

        distributions = self._votes.take(self.clusters_, axis=0)
        if self.rule not in VOTES:
            shuffler = random if self.rule == "perceptron" else None
            mixed = _mixed_clusters(X, y, self.clusters_, counts, shuffler)
            if len(mixed.unlabeled):
                distributions[mixed.unlabeled] = self._learn(mixed, random)
        return distributions

    def _validated(self, X: ArrayLike, reset: bool) -> Features:
        return graph_coordinates(super()._validated(X, reset), self.kinds_)

    def _learn(self, mixed: MixedClusters, random: np.random.RandomState) -> Distributions:
        if not isinstance(self.rule, str):
            return library_rule(mixed, seeded_clone(self.rule, random))
        if self.rule in SOLVERS:
            return linear_rule(mixed, SOLVERS[self.rule])
        if self.rule == "labelprop":
            return propagation_rule(mixed, self.k)
        if worth_growing_together(mixed):
            return tree_rule(mixed)
        tree = DecisionTreeClassifier(max_depth=MAX_DEPTH, class_weight="balanced")
        return library_rule(mixed, seeded_clone(tree, random))

    def _decide(self, distributions: Distributions, y: Codes) -> Codes:
        if self.rule not in VOTES:
            return _winners(distributions, self._luck.take(self.clusters_, axis=0))
        elected = _winners(self._votes, self._luck)[self.clusters_]
        return elected if self.overwrite_labels else np.where(y == UNLABELED, elected, y)

    def _default_n_clusters(self, n_labels: int) -> int:
        n_classes = len(self.classes_)
        scale = math.sqrt(n_labels * n_classes)
        return max(
            n_classes, int(min(n_labels / 3, 3 * scale if self.rule in VOTES else scale / 2))
        )

    def _vote_weights(self) -> Scores:
        if self.rule != "weighted_vote":
            return np.ones(len(self.classes_))
        if self.positive_weight is None:
            return 1 / self.class_shares_
        if len(self.classes_) > 2:
            raise InputError(
                f"positive_weight needs two classes, and there are {len(self.classes_)}. "
                "Leave it unset to weight every class by its share."
            )
        return np.array([1.0, self.positive_weight])


def _mixed_clusters(X: Features, y: Codes, clusters: Rows, counts: Rows, rng: Any) -> MixedClusters:
    open_ = (np.count_nonzero(counts, axis=1) > 1) & (counts.sum(axis=1) < np.bincount(clusters))
    rows = np.flatnonzero(open_[clusters])
    parts = rows[y[rows] != UNLABELED], rows[y[rows] == UNLABELED]
    if rng is not None:
        rng.shuffle(parts[0])
    narrow = clusters.astype(np.min_scalar_type(len(counts)))  # NumPy sorts these in linear time.
    labeled, unlabeled = (part[np.argsort(narrow[part], kind="stable")] for part in parts)
    return MixedClusters(X, y, clusters, counts * open_[:, None], labeled, unlabeled)


def _winners(weights: Distributions, luck: Distributions) -> Codes:
    by_class = np.ascontiguousarray(weights.T)
    tied = by_class >= by_class.max(axis=0) * (1 - 1e-12)
    return (luck * tied.T).argmax(axis=1)
