"""Carries what a method inferred about the training rows over to new rows."""

from collections.abc import Callable
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any, Self

import numpy as np
import xxhash
from numpy.typing import NDArray
from scipy import sparse

from ssl_exp.arrays import Distributions, Features
from ssl_exp.geometry.neighbors import nearest_neighbors
from ssl_exp.geometry.points import squared_norms
from ssl_exp.learning.calibration import Pool, StackedProbabilities
from ssl_exp.methods.auto.linear import Kernel, Linear
from ssl_exp.methods.auto.sampling import some_rows
from ssl_exp.methods.auto.stacking import product
from ssl_exp.methods.auto.structure import Projection, fit_projection
from ssl_exp.methods.auto.transductive import MOST_CLASSES_AS_CLUSTERS
from ssl_exp.methods.auto.views import Views, rows_of
from ssl_exp.methods.auto.words import WordBayes, occurrences

NEIGHBORS = 5
LANDMARKS = 200
#: The models' weights are fitted on a fifth of the rows, or on about this many.
HELD_OUT = 800


@dataclass(frozen=True)
class Nearest:
    """What was inferred for the nearest rows."""

    rows: Features
    inferred: Distributions
    k: int = NEIGHBORS

    def predict_proba(self, Z: Features) -> Distributions:
        distances, found = nearest_neighbors(self.rows, min(self.k, len(self.rows)), queries=Z)
        closeness = ((distances[:, :1] + 1e-9) / (distances + 1e-9)) ** 4
        closeness /= closeness.sum(axis=1, keepdims=True)
        return np.einsum("nk,nkc->nc", closeness, self.inferred[found])


@dataclass(frozen=True)
class Projected:
    """A model of a view's first `n_components` components."""

    projection: Projection
    n_components: int
    model: Any

    def predict_proba(self, Z: Features) -> Distributions:
        return self.model.predict_proba(self.projection.transform(Z)[:, : self.n_components])


@dataclass(frozen=True)
class Distilled:
    """The committee, pooled with models of the inferred rows so as to imitate the method.

    Where the method agrees with the committee, those models get no weight and add no noise.

    Attributes
    ----------
    models : list of (view, model)
    keys, inferred : ndarray
        The sorted hashes of the rows that the method saw, which keep the method's own answers.
    """

    models: list[tuple[str, Any]]
    pool: Pool
    keys: NDArray[np.uint64] = field(default_factory=lambda: np.zeros(0, np.uint64))
    inferred: Distributions = field(default_factory=lambda: np.zeros((0, 0)))

    @classmethod
    def fit(cls, views: Views, average: Distributions, inferred: Distributions, seed: int) -> Self:
        """`average` is what the committee says of the same rows, which are at least two."""
        held_out = np.arange(len(inferred)) % max(5, len(inferred) // HELD_OUT) == 0
        projections = {
            view: fit_projection(Z, seed)
            for view, Z in views.items()
            if view == "scaled"
            or (view == "embedding" and inferred.shape[1] <= MOST_CLASSES_AS_CLUSTERS)
            or (view == "words" and "embedding" not in views)
        }
        trained, tested = (rows_of(views, np.flatnonzero(rows)) for rows in (~held_out, held_out))
        models = _models(trained, inferred[~held_out], projections, seed)
        found = [average[held_out], *(model.predict_proba(tested[view]) for view, model in models)]
        shares = inferred.mean(axis=0, dtype=float) + 1e-9
        means = [1.0] + [0.0] * len(models)
        pool = product(np.stack(found, axis=-1), inferred[held_out], shares, means, 1.0)
        pool = _with_shares(pool, np.stack(found, axis=-1), inferred[held_out])
        useful = np.append(True, pool.exponents[0, 1:] > 0.02)
        models = _models(views, inferred, projections, seed)
        keys, first = np.unique(_hashes(views), return_index=True)
        return cls(
            [model for model, kept in zip(models, useful[1:], strict=True) if kept],
            Pool(pool.shares, pool.exponents[:, useful], pool.biases),
            keys,
            inferred[first],
        )

    def predict_proba(
        self, views: Views, committee: Callable[[Views], Distributions]
    ) -> Distributions:
        """`committee(views)` gives the committee's average."""
        keys = _hashes(views)
        known = np.isin(keys, self.keys)
        found = np.empty((len(keys), len(self.pool.shares)))
        if known.any():
            own = self.inferred[np.searchsorted(self.keys, keys[known])].astype(float)
            found[known] = own / own.sum(axis=1, keepdims=True)
        if not known.all():
            new = rows_of(views, np.flatnonzero(~known))
            each = [
                committee(new),
                *(model.predict_proba(new[view]) for view, model in self.models),
            ]
            found[~known] = self.pool.combine(np.stack(each, axis=-1))
        return found


def _with_shares(pool: Pool, found: StackedProbabilities, inferred: Distributions) -> Pool:
    """A bias for each class, which makes the pool's mean about that of `inferred`."""
    probabilities, wanted = pool.combine(found), inferred.sum(axis=0) + 5
    factors = np.ones(len(wanted))
    for _ in range(30):
        factors = wanted / (5 + (1 / (probabilities @ factors)) @ probabilities)
    return Pool(pool.shares, pool.exponents, np.log(factors))


def _models(
    views: Views, inferred: Distributions, projections: dict[str, Projection], seed: int
) -> list[tuple[str, Any]]:
    models: list[tuple[str, Any]] = []
    if "ranged" in views:
        models.append(("ranged", Nearest(views["ranged"].astype(np.float32), inferred)))
    if "embedding" in views:
        models.append(("embedding", Nearest(views["embedding"], inferred, k=10)))
    if "words" in views and inferred.shape[1] <= MOST_CLASSES_AS_CLUSTERS:
        models.append(("words", WordBayes.fit(occurrences(views["words"]), inferred)))
    logs = np.log(inferred + 1e-3)
    for view, projection in projections.items():
        points = projection.transform(views[view]).astype(np.float32)
        if view != "embedding":
            models.append((view, Projected(projection, points.shape[1], Nearest(points, inferred))))
        strong = points[:, : projection.n_strong]
        stretch = np.full(strong.shape[1], (2 * squared_norms(strong).mean() + 1e-30) ** -0.5)
        smooth = Kernel.fit(
            strong,
            some_rows(strong, LANDMARKS, seed),
            stretch,
            lambda features: Linear.ridge(features, logs, penalty=0.3),
        )
        models.append((view, Projected(projection, projection.n_strong, smooth)))
    return models


def _hashes(views: Views) -> NDArray[np.uint64]:
    keys: Any = np.uint64(0)
    for Z in views.values():
        if sparse.issparse(Z):
            rows: Any = (
                Z.indices[a:b].tobytes() + Z.data[a:b].tobytes() for a, b in pairwise(Z.indptr)
            )
        else:
            rows = np.ascontiguousarray(Z)
        keys = keys + np.fromiter(map(xxhash.xxh3_64_intdigest, rows), np.uint64, Z.shape[0])
    return np.asarray(keys)
