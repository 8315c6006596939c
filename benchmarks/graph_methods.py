"""The graph methods, graph included, beside scikit-learn and the graphlearning package."""

import importlib.util
import warnings
from collections.abc import Callable, Iterator
from functools import partial

import numpy as np
import pandas as pd
from sklearn import semi_supervised
from sklearn.base import BaseEstimator
from sklearn.metrics import f1_score
from sklearn.model_selection import train_test_split

import ssl_exp
from benchmarks.harness import Row, cpu_seconds, faster, training_rows
from ssl_exp.arrays import UNLABELED, Codes, Features
from ssl_exp.data.bank import load_bank
from ssl_exp.data.digits import load_digits
from ssl_exp.io.downloads import data_folder
from ssl_exp.memo import Memory

K = 10
Labeler = Callable[[Features, Codes], Codes]


def _transduction(model: BaseEstimator, X: Features, y: Codes) -> Codes:
    with warnings.catch_warnings(action="ignore"):
        return model.fit(X, y).transduction_


def _graphlearning(name: str, X: Features, y: Codes, **settings: str) -> Codes:
    import graphlearning

    neighbors = graphlearning.weightmatrix.knnsearch(X, K + 1, method="kdtree")
    graph = graphlearning.weightmatrix.knn(X, K, knn_data=neighbors)
    labeled = np.flatnonzero(y != UNLABELED)
    with warnings.catch_warnings(action="ignore"):
        return getattr(graphlearning.ssl, name)(graph, **settings).fit_predict(labeled, y[labeled])


def _time_and_f1(labeler: Labeler, X: Features, y: Codes, truth: Codes) -> tuple[float, float]:
    results = []
    seconds = cpu_seconds(lambda: results.append(labeler(X, y)), 1 if len(y) > 5000 else 3)
    classes = [1] if truth.max() == 1 else np.unique(truth)
    hidden = y == UNLABELED
    return seconds, f1_score(truth[hidden], results[0][hidden], labels=classes, average="macro")


def _peers(installed: bool) -> Iterator[tuple[str, BaseEstimator, str, Labeler | None, float]]:
    """An option, our estimator, a peer's name, the peer if it is installed, and the target."""
    propagation = semi_supervised.LabelPropagation(kernel="knn", n_neighbors=K)
    spreading = semi_supervised.LabelSpreading(kernel="knn", n_neighbors=K, alpha=0.9)
    for option, ours, theirs, target in (
        ("labelprop", ssl_exp.LabelPropagation(K), propagation, 3),
        ("labelspread", ssl_exp.LabelSpreading(K), spreading, 2),
        ("mincut", ssl_exp.Mincut(K), propagation, 2),
    ):
        name = f"scikit-learn's {type(theirs).__name__}, k-NN kernel"
        yield option, ours, name, partial(_transduction, theirs), target
    # Its default Poisson solver runs for minutes on a graph that is not connected.
    for option, ours, name, settings in (
        ("harmonic", ssl_exp.HarmonicFunction(K, class_mass=False), "laplace", {}),
        ("poisson", ssl_exp.PoissonLearning(K), "poisson", {"solver": "gradient_descent"}),
    ):
        peer = partial(_graphlearning, name, **settings) if installed else None
        yield option, ours, f"graphlearning's {name}, k-d tree", peer, 2


def _one_label_a_class(installed: bool) -> Iterator[Row]:
    table = load_digits()
    X, truth = table.encoder.fit_transform(table.features), table.codes
    draws = []
    for seed in range(20):
        order = np.random.default_rng(seed).permutation(len(truth))
        kept = order[np.unique(truth[order], return_index=True)[1]]
        draws.append(np.where(np.isin(np.arange(len(truth)), kept), truth, UNLABELED))

    def accuracy(labeler: Labeler) -> float:
        with Memory().in_use():
            return 100 * np.mean([(labeler(X, y) == truth)[y == UNLABELED] for y in draws])

    what = "poisson's accuracy, digits10, one label a class, 20 draws"
    ours = accuracy(partial(_transduction, ssl_exp.PoissonLearning()))
    for name, class_mass in (("labelprop", False), ("harmonic", True)):
        theirs = accuracy(partial(_transduction, ssl_exp.HarmonicFunction(class_mass=class_mass)))
        yield Row(what, name, f"{ours:.1f}% against {theirs:.1f}%")
    if installed:
        theirs = accuracy(partial(_graphlearning, "poisson"))
        measured = f"{ours:.1f}% against {theirs:.1f}%"
        yield Row(what, "graphlearning's", measured, "within 2 points", ours > theirs - 2)


def _coil(installed: bool) -> Row:
    what, folder = "poisson's error, sslbook's coil, 12 splits", data_folder() / "sslbook"
    if not (installed and folder.is_dir()):
        return Row(what, "graphlearning's", "not measured: the peer or the data is missing")
    table = pd.read_parquet(folder / "coil.parquet")
    truth, X = np.unique(table.pop("label"), return_inverse=True)[1], table.to_numpy(float)
    labeled = pd.read_csv(folder / "coil.splits.csv").to_numpy().T == "labeled"

    def error(labeler: Labeler) -> float:
        with Memory().in_use():
            wrong = [
                (labeler(X, np.where(rows, truth, UNLABELED)) != truth)[~rows] for rows in labeled
            ]
        return 100 * np.mean(wrong)

    ours = error(partial(_transduction, ssl_exp.PoissonLearning()))
    theirs = error(partial(_graphlearning, "poisson", solver="gradient_descent"))
    return Row(
        what, "graphlearning's", f"{ours:.1f}% against {theirs:.1f}%", "no more", ours <= theirs
    )


def measure() -> Iterator[Row]:
    installed = importlib.util.find_spec("graphlearning") is not None
    for data, table in (("bank", load_bank()), ("digits10", load_digits())):
        X, truth = training_rows(table)
        y, rows = truth.copy(), np.arange(len(truth))
        y[train_test_split(rows, test_size=0.85, stratify=truth, random_state=0)[1]] = UNLABELED
        for option, model, name, peer, target in _peers(installed):
            what = f"{option}, {data}, 85% unlabeled, graph included"
            if peer is None:
                yield Row(what, name, "not measured: the peer is not installed")
                continue
            ours, our_f1 = _time_and_f1(partial(_transduction, model), X, y, truth)
            theirs, their_f1 = _time_and_f1(peer, X, y, truth)
            yield faster(
                what, name, ours, theirs, target, f"F1 {our_f1:.3f} against {their_f1:.3f}"
            )
    yield from _one_label_a_class(installed)
    yield _coil(installed)
