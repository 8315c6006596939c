"""The models that learn from unlabeled rows. They give probabilities only for those rows."""

import functools
from collections.abc import Callable, Iterator

import numpy as np
from numpy.typing import NDArray

from ssl_exp.arrays import Distributions, Features, Scores
from ssl_exp.geometry.graph import Graph, degrees, knn_graph, rescaled
from ssl_exp.geometry.points import squared_norms
from ssl_exp.geometry.propagation import one_hot, solve_diffusion
from ssl_exp.methods.auto.linear import Linear, nystroem
from ssl_exp.methods.auto.sampling import some_rows
from ssl_exp.methods.auto.structure import embedding_graph, fit_projection, memberships
from ssl_exp.methods.auto.views import Views, directions
from ssl_exp.methods.auto.words import WordBayes, occurrences

#: The share of a label that survives each edge.
ALPHA, EMBEDDING_ALPHA = 0.98, 0.99
#: How firmly a labeled row is held to its label, against the pull of its neighbors.
CLAMP = 0.7
TABLE_NEIGHBORS = 7
TEXT_NEIGHBORS = 10
#: With more classes than this, they are too close together for clusters to tell them apart.
MOST_CLASSES_AS_CLUSTERS = 12
LANDMARKS = 100
EM_STEPS = 5

#: From one-hot labels, with zeros for unlabeled rows, and the classes' shares to probabilities.
Transducer = Callable[[Distributions, Scores], Distributions]


def transductive_logs(
    views: Views, label_sets: NDArray[np.intp], shares: Scores, seed: int
) -> Iterator[tuple[str, Iterator[Distributions]]]:
    """Each model's name, and its log-probabilities for all rows under each set of labels."""

    def logs(model: Transducer) -> Iterator[Distributions]:
        for y in label_sets:
            yield np.log(model(one_hot(y, len(shares)), shares) + 1e-12)

    for name, model in _models(views, len(shares), seed):
        yield name, logs(model)


def _models(views: Views, n_classes: int, seed: int) -> Iterator[tuple[str, Transducer]]:
    few_classes = n_classes <= MOST_CLASSES_AS_CLUSTERS
    spreading, clustered = "spreading labels between neighbors", []
    if "scaled" in views:
        points = fit_projection(views["scaled"], seed).transform(views["scaled"])
        for Z in (points, views["ranged"]):
            yield spreading, functools.partial(_spread, _step(knn_graph(Z, TABLE_NEIGHBORS), ALPHA))
        clustered.append(views["scaled"])
    if "embedding" in views:
        graph = embedding_graph(views["embedding"], views.get("words"), TEXT_NEIGHBORS)
        step = _step(graph, EMBEDDING_ALPHA)
        yield spreading, functools.partial(_spread_and_center, step, views["embedding"])
        clustered.append(views["embedding"])
    elif "words" in views:
        points = fit_projection(views["words"], seed).transform(views["words"])
        yield spreading, functools.partial(_spread, _step(knn_graph(points, TEXT_NEIGHBORS), ALPHA))
        clustered.append(views["words"])

    if not few_classes:
        return
    if "words" in views:
        yield "EM over the words", functools.partial(_word_em, occurrences(views["words"]))
    for Z in clustered:
        projection = fit_projection(Z, seed)
        strong = np.ascontiguousarray(projection.transform(Z)[:, : projection.n_strong])
        clusters = np.hstack([memberships(strong, n * n_classes, seed) / 2 for n in (1, 2, 4, 8)])
        yield "a model of the clusters", functools.partial(_regressed, clusters)
        yield "a model of the main components", functools.partial(_regressed, _smooth(strong, seed))
        yield "self-training", functools.partial(_self_trained, strong, clusters)


def _step(graph: Graph, alpha: float) -> Graph:
    return rescaled(graph, np.sqrt(alpha / degrees(graph))).astype(np.float32)


def _spread(step: Graph, labels: Distributions, shares: Scores) -> Distributions:
    """The scores that vary least along the edges, while they stay near the centered labels."""
    labeled = labels.any(axis=1)
    scale: Features = ((1 + CLAMP * labeled) ** -0.5).astype(np.float32)
    sources = np.zeros(labels.shape, np.float32)
    sources[labeled] = labels[labeled] - labels[labeled].mean(axis=0)
    found = solve_diffusion(rescaled(step, scale), scale[:, None] * sources, 1e-2)
    scores = scale[:, None] * found.astype(np.float32)
    scores -= scores.mean(axis=0)
    # Far from every label, scores are small but still tell the classes apart.
    sizes = np.sqrt(squared_norms(scores))
    return _balanced(scores / (sizes + sizes.mean() + 1e-30)[:, None], shares)


def _spread_and_center(
    step: Graph, embedding: Features, labels: Distributions, shares: Scores
) -> Distributions:
    """Label spreading, tempered by each row's nearness to the mean of each class that it found."""
    spread = _spread(step, labels, shares)
    weights = np.where(labels.any(axis=1, keepdims=True), labels, spread**2).astype(np.float32)
    central = _balanced(embedding @ directions(weights.T @ embedding).T, shares)
    both = spread**0.6 * central**0.4
    return both / both.sum(axis=1, keepdims=True)


def _smooth(points: Features, seed: int) -> Features:
    stretched = (points / np.sqrt(2 * squared_norms(points).mean() + 1e-30)).astype(np.float32)
    return nystroem(stretched, some_rows(stretched, LANDMARKS, seed))[0]


def _regressed(features: Features, labels: Distributions, shares: Scores) -> Distributions:
    labeled = labels.any(axis=1)
    model = Linear.ridge(features[labeled], labels[labeled], penalty=0.4)
    return _balanced(features @ model.coefficients, shares)


def _self_trained(
    points: Features, clusters: Features, labels: Distributions, shares: Scores
) -> Distributions:
    """EM for a Gaussian for each class, all of one shape, starting from the clusters' answer."""
    labeled, total = labels.any(axis=1, keepdims=True), points.T @ points
    scores = np.log(_regressed(clusters, labels, shares))
    for _ in range(EM_STEPS):
        weights = np.where(labeled, labels, _balanced(scores, shares, sharpness=8))
        sizes = weights.sum(axis=0)
        centers = points.T @ weights / sizes
        within = total - (centers * sizes) @ centers.T
        within[np.diag_indices_from(within)] += np.trace(total) / len(total) / 3 + 1e-30
        scores = points @ np.linalg.solve(within, centers)
    return _balanced(scores, shares)


def _word_em(present: Features, labels: Distributions, shares: Scores) -> Distributions:
    """A few steps of Nigam's EM, which learn the words that no labeled row holds."""
    labeled = labels.any(axis=1)
    start = Linear.ridge(present[labeled], labels[labeled], penalty=3).scores(present)
    # Each class starts from its share of the rows, since a rare one is never the likeliest.
    ranks = start.argsort(axis=0, kind="stable").argsort(axis=0, kind="stable")
    distributions = (ranks >= (1 - shares) * len(labels)).astype(float)
    for _ in range(EM_STEPS):
        distributions[labeled] = labels[labeled]
        model = WordBayes.fit(present, distributions)
        distributions = model.posterior(present)
    return model.predict_proba(present)


def _balanced(scores: Distributions, shares: Scores, sharpness: float = 2) -> Distributions:
    """Probabilities of a standard sharpness, whose mean over the rows is about `shares`."""
    # With a class in each row of memory, NumPy's sums and maxima are several times as fast.
    columns = np.array(scores.T, np.float32, order="C")
    columns -= columns.mean(axis=1, keepdims=True)
    columns -= columns.mean(axis=0)
    columns *= sharpness * np.log(len(shares)) / (columns.max(axis=0).mean() + 1e-30)
    odds = np.exp(np.maximum(columns - columns.max(axis=0), -25))
    factors = wanted = shares.astype(np.float32)
    for _ in range(10):
        factors = wanted * len(scores) / (odds @ (1 / (factors @ odds)))
    return (odds * factors[:, None] / (factors @ odds)).T
