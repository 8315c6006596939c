"""Linear systems on a graph, and the harmonic function that extends labels along it."""

import numpy as np
from numpy.typing import NDArray

from ssl_exp.arrays import UNLABELED, Codes, Distributions
from ssl_exp.geometry.graph import Graph, components, degrees, rescaled


def one_hot(y: Codes, n_classes: int) -> Distributions:
    """A 1 for each labeled row's class, of shape (n_rows, n_classes)."""
    return (y[:, None] == np.arange(n_classes)).astype(np.float64)


def labels_in_reach(graph: Graph, y: Codes, n_classes: int) -> Distributions:
    """How many labels of each class lie in each row's connected component."""
    component, labeled = components(graph), y != UNLABELED
    counts = np.zeros((component.max() + 1, n_classes))
    np.add.at(counts, (component[labeled], y[labeled]), 1)
    return counts[component]


def harmonic_solution(graph: Graph, y: Codes, n_classes: int) -> Distributions:
    """For each row, the chance that a random walk from it meets each class's label first.

    Labeled rows keep their class, and rows that no label reaches are all zero.
    """
    present = labels_in_reach(graph, y, n_classes) > 0
    contested = present.sum(axis=1) > 1
    solution = np.where(contested[:, None], one_hot(y, n_classes), present)
    free = np.flatnonzero(contested & (y == UNLABELED))
    if len(free):
        edges = graph[free]
        scale = degrees(edges)[:, None] ** -0.5
        # The classes sum to 1, so the first follows from the others.
        pull = scale * (edges @ solution[:, 1:])
        rest = scale * solve_diffusion(rescaled(edges[:, free], scale[:, 0]), pull, 1e-8)
        chances = np.column_stack([1 - rest.sum(axis=1), rest])
        solution[free] = np.clip(chances, 0, 1) * present[free]
    return solution


def solve_diffusion(
    spread: Graph, sources: NDArray[np.float64], tolerance: float
) -> NDArray[np.float64]:
    """Solve `x - spread @ x = sources`, for a symmetric `spread` with no eigenvalue above 1.

    Conjugate gradients, on all columns in one pass over the graph, which SciPy's cannot do.
    """
    solution, residual = np.zeros(sources.shape), np.array(sources, order="C")
    direction = residual.copy()
    error = np.einsum("ij,ij->j", residual, residual)
    goal = tolerance**2 * error
    while (active := error > goal).any():
        image = direction - spread @ direction
        curvature = np.einsum("ij,ij->j", direction, image)
        step = np.divide(error, curvature, out=np.zeros_like(error), where=active)
        solution += step * direction
        residual -= step * image
        previous, error = error, np.einsum("ij,ij->j", residual, residual)
        direction *= np.divide(error, previous, out=np.zeros_like(error), where=active)
        direction += residual
    return solution
