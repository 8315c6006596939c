"""The methods other than those that only spread labels along a graph, beside their peers.

85% of the labels are hidden. A time includes labeling the hidden rows, and F1 is on those rows.
"""

import warnings
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy.sparse import csgraph, diags_array
from sklearn.base import clone
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression, Perceptron
from sklearn.metrics import f1_score
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.mixture import GaussianMixture
from sklearn.model_selection import train_test_split
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import kneighbors_graph
from sklearn.preprocessing import scale
from sklearn.semi_supervised import LabelPropagation, SelfTrainingClassifier
from sklearn.svm import LinearSVC
from sklearn.tree import DecisionTreeClassifier

from benchmarks.harness import Row, cpu_seconds, faster, training_rows
from ssl_exp.arrays import UNLABELED, Codes, Features
from ssl_exp.data.bank import load_bank
from ssl_exp.data.digits import load_digits
from ssl_exp.geometry.birch import birch_clusters
from ssl_exp.geometry.points import members_of
from ssl_exp.io.downloads import data_folder
from ssl_exp.memo import Memory
from ssl_exp.methods.cluster_then_label import ClusterThenLabel
from ssl_exp.methods.coem import CoEM
from ssl_exp.methods.cotrain import CoTraining
from ssl_exp.methods.em import ExpectationMaximization
from ssl_exp.methods.l2tsvm import L2TSVM
from ssl_exp.methods.laprls import LapRLS
from ssl_exp.methods.selftrain import SelfTraining
from ssl_exp.methods.tritrain import TriTraining

CLUSTER_LEARNERS = {
    "logreg": LogisticRegression(class_weight="balanced"),
    "perceptron": Perceptron(max_iter=5, tol=None, random_state=0),
    "svm": LinearSVC(class_weight="balanced", random_state=0),
    "tree": DecisionTreeClassifier(max_depth=6, class_weight="balanced", random_state=0),
    "labelprop": LabelPropagation(kernel="knn"),
}


class Case(NamedTuple):
    name: str
    X: Features
    truth: Codes
    y: Codes

    def f1(self, labels: Codes) -> float:
        hidden = self.y == UNLABELED
        classes = [1] if self.truth.max() == 1 else np.unique(self.truth)
        return f1_score(self.truth[hidden], labels[hidden], labels=classes, average="macro")

    def timed(self, label: Callable[[], Codes], repeats: int = 3) -> tuple[float, float]:
        results = []
        return cpu_seconds(lambda: results.append(label()), repeats), self.f1(results[0])

    def timed_method(self, method: Any, repeats: int = 3) -> tuple[float, float]:
        return self.timed(lambda: method.fit(self.X, self.y).transduction_, repeats)


def measure() -> Iterator[Row]:
    bank = _case("bank", *training_rows(load_bank()))
    with warnings.catch_warnings(action="ignore"):  # The peers warn of their convergence.
        yield _l2tsvm(bank, L2TSVM(), "default lam", 1)
        yield _l2tsvm(bank, L2TSVM(lam=1e-5), "lam 1e-5", 1)
        yield from _cluster_then_label(bank)
        yield from _beside_peers(bank)
        yield _laprls(_case("digits10", *training_rows(load_digits())))
        if (path := data_folder() / "pendigits.tra").is_file():
            table = np.loadtxt(path, delimiter=",")
            yield from _beside_peers(_case("pendigits", scale(table[:, :-1]), table[:, -1]))
            yield _laprls(_case("4,000 of pendigits", scale(table[:4000, :-1]), table[:4000, -1]))
        else:
            yield Row("methods, pendigits", "their peers", f"not measured: no {path.name}")
        if (path := data_folder() / "SMSSpamCollection").is_file():
            texts = pd.read_csv(path, sep="\t", header=None, quoting=3)
            sms = _case("SMS", TfidfVectorizer().fit_transform(texts[1]), texts[0] == "spam")
            yield _l2tsvm(sms, L2TSVM(), "TF-IDF", 30)
        else:
            yield Row("L2TSVM, SMS", "one LinearSVC fit", f"not measured: no {path.name}")


def _case(name: str, X: Features, classes: Any) -> Case:
    truth = np.asarray(classes, np.intp)
    _, hidden = train_test_split(range(len(truth)), test_size=0.85, stratify=truth, random_state=0)
    y = truth.copy()
    y[hidden] = UNLABELED
    return Case(name, X, truth, y)


def _l2tsvm(case: Case, method: L2TSVM, note: str, most_fits: int) -> Row:
    ours, f1 = case.timed_method(method)
    theirs = cpu_seconds(lambda: LinearSVC(random_state=0).fit(case.X, case.truth))
    return Row(
        f"L2TSVM, {case.name}, {note}",
        "one LinearSVC fit on the same rows",
        f"{ours / theirs:.2g} fits ({ours:.3g} s against {theirs:.3g} s); F1 {f1:.3f}",
        f"at most {most_fits}",
        ours <= most_fits * theirs,
    )


def _compared(
    what: str, against: str, ours: tuple[float, float], theirs: tuple[float, float], target: float
) -> Row:
    note = f"F1 {ours[1]:.3f} against {theirs[1]:.3f}"
    return faster(what, against, ours[0], theirs[0], target, note)


def _cluster_then_label(case: Case) -> Iterator[Row]:
    for rule, learner in CLUSTER_LEARNERS.items():
        method, firsts = ClusterThenLabel(rule, 300, 0.2, k=7, random_state=0), []
        for _ in range(2):
            with Memory().in_use():  # It holds the clustering, and nothing else, for the fit.
                clusters = birch_clusters(case.X, 300, 0.2)
                firsts.append(case.timed_method(method, repeats=1))
                again = case.timed_method(method)
        theirs = case.timed(partial(_loop_of_fits, case, clusters, learner), repeats=2)
        what, against = f"ctl_{rule}, {case.name}, clustering given", "a loop of scikit-learn fits"
        row = _compared(what, against, min(firsts), theirs, 3)
        yield row._replace(measured=f"{row.measured}; later fits of a sweep {again[0]:.2g} s")


def _loop_of_fits(case: Case, clusters: Codes, learner: Any) -> Codes:
    labels = case.y.copy()
    for rows in members_of(clusters):
        taught, asked = rows[case.y[rows] != UNLABELED], rows[case.y[rows] == UNLABELED]
        classes = np.unique(case.y[taught])
        if len(classes) == 1:
            labels[asked] = classes[0]
        elif len(classes) > 1 and len(asked) and isinstance(learner, LabelPropagation):
            learner.set_params(n_neighbors=min(7, len(rows)))
            labels[rows] = learner.fit(case.X[rows], case.y[rows]).transduction_
        elif len(classes) > 1 and len(asked):
            labels[asked] = learner.fit(case.X[taught], case.y[taught]).predict(case.X[asked])
    return labels


def _beside_peers(case: Case) -> Iterator[Row]:
    def row(option: str, method: Any, peer: str, label: Callable[[], Codes]) -> Row:
        ours, theirs = case.timed_method(method), case.timed(label, repeats=2)
        result = _compared(f"{option}, {case.name}", peer, ours, theirs, 2)
        as_good = ours[1] >= theirs[1]
        return result._replace(target="2x, F1 no lower", met=result.met and as_good)

    logistic = CLUSTER_LEARNERS["logreg"]
    em = ExpectationMaximization(random_state=0)
    yield row(
        "em",
        em,
        "scikit-learn's GaussianMixture, then a balanced vote",
        partial(_mixture, case, em),
    )
    yield row(
        "selftrain",
        SelfTraining(random_state=0),
        "scikit-learn's, with logistic regression",
        lambda: SelfTrainingClassifier(logistic).fit(case.X, case.y).predict(case.X),
    )
    yield from _tritraining(case)
    for option, method, learner in [
        ("cotrain", CoTraining(random_state=0), logistic),
        ("coem", CoEM(), GaussianNB()),
    ]:
        peer = f"sslearn's CoTraining, with {type(learner).__name__}"
        views = method.fit(case.X, case.y).views_
        yield row(option, method, peer, partial(_sslearn_cotraining, case, learner, views))


def _tritraining(case: Case) -> Iterator[Row]:
    from sslearn.wrapper import TriTraining as Peer

    theirs = case.timed(lambda: Peer(random_state=0).fit(case.X, case.y).predict(case.X))
    ours = case.timed_method(TriTraining(random_state=0))
    yield _compared(f"tritrain, {case.name}", "sslearn's, each with its default", ours, theirs, 2)
    same = case.timed_method(TriTraining(DecisionTreeClassifier(), random_state=0))
    row = _compared(f"tritrain, {case.name}", "sslearn's, both with its tree", same, theirs, 1)
    yield row._replace(target="", met=None)


def _laprls(case: Case) -> Row:
    ours = case.timed_method(LapRLS(random_state=0))
    theirs = case.timed(partial(_closed_form_laprls, case), repeats=2)
    against = "the paper's closed form, in scikit-learn and NumPy"
    return _compared(f"laprls, {case.name}", against, ours, theirs, 2)


def _closed_form_laprls(case: Case) -> Codes:
    """We know of no Python package that has LapRLS."""
    settings, labeled = LapRLS(), case.y != UNLABELED
    graph = kneighbors_graph(case.X, settings.k)
    laplacian = csgraph.laplacian(graph + graph.T) / (2 * settings.k * len(labeled))
    kernel = rbf_kernel(case.X, gamma=1 / case.X.var(axis=0).sum())
    system = (diags_array(labeled * 1.0) + settings.smoothness * laplacian).tocsr() @ kernel
    system[np.diag_indices_from(system)] += settings.ridge
    targets = np.equal.outer(case.y, np.unique(case.truth)) * 1.0
    return (kernel @ np.linalg.solve(system, targets)).argmax(axis=1)


def _mixture(case: Case, em: ExpectationMaximization) -> Codes:
    classes, labeled = np.eye(case.truth.max() + 1), case.y != UNLABELED
    mixture = GaussianMixture(len(em.component_classes_), random_state=0).fit(case.X)
    memberships = mixture.predict_proba(case.X)
    votes = memberships[labeled].T @ classes[case.y[labeled]] + 1e-9
    balanced = memberships @ (votes / votes.sum(axis=1, keepdims=True)) / votes.sum(axis=0)
    return balanced.argmax(axis=1)


def _sslearn_cotraining(case: Case, learner: Any, views: list[Codes]) -> Codes:
    from sslearn.wrapper import CoTraining as Peer

    peer = Peer(clone(learner), random_state=0)
    return peer.fit(case.X, case.y, features=[view.tolist() for view in views]).predict(case.X)
