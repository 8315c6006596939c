"""Logistic regressions and linear SVMs, with C = 1 and balanced classes, by Newton's method.

Problems of like size are padded to one shape and solved as a stack.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ssl_exp.methods.cluster_rules.linear import Problems
from ssl_exp.methods.svm.newton import DAMPING

Stack = NDArray[Any]
#: From margins to the loss, its slope downhill and its curvature.
Loss = Callable[[Stack], tuple[Stack, Stack, Stack]]

SMALLEST_STACK = 12
STACK_GROWTH = 2.5
MAX_STEPS = 100
MAX_HALVINGS = 30
#: A step that promises less than this share of the objective is the last.
TOLERANCE = 1e-4


def logistic_regressions(problems: Problems) -> Stack:
    return _solve(problems, _logistic, bias_penalty=0.0)


def linear_svms(problems: Problems) -> Stack:
    return _solve(problems, _squared_hinge, bias_penalty=1.0)


def _logistic(margins: Stack) -> tuple[Stack, Stack, Stack]:
    capped = np.minimum(margins, 500)
    odds = 1 + np.exp(capped)
    wrong = 1 / odds
    return np.log(odds) - capped, wrong, wrong * (1 - wrong)


def _squared_hinge(margins: Stack) -> tuple[Stack, Stack, Stack]:
    slack = np.maximum(1 - margins, 0)
    return slack * slack, 2 * slack, 2.0 * (slack > 0)


def _solve(problems: Problems, loss: Loss, bias_penalty: float) -> Stack:
    sizes, starts = problems.sizes, problems.starts
    weights = np.zeros((len(sizes), problems.rows.shape[1]))
    stacks = np.ceil(np.log(np.maximum(sizes / SMALLEST_STACK, 1)) / np.log(STACK_GROWTH))
    for stack in np.unique(stacks):
        chosen = np.flatnonzero(stacks == stack)
        size, n_positive = sizes[chosen, None], problems.n_positive[chosen, None]
        places, width = np.arange(size.max()), problems.widths[chosen].max()
        rows = starts[chosen, None] + np.minimum(places, size - 1)
        signs = problems.signs[rows]
        costs = (places < size) * size / (2 * np.where(signs > 0, n_positive, size - n_positive))
        signed = problems.rows[rows, :width] * signs[..., None]
        if width <= 2 * len(places):
            weights[chosen, :width] = _newton(signed, costs, loss, bias_penalty)
            continue
        # The solution lies in the span of the rows, which is the smaller space here.
        basis, reduced = np.linalg.qr(signed[..., 1:].mT)
        found = _newton(np.concatenate([signed[..., :1], reduced.mT], 2), costs, loss, bias_penalty)
        weights[chosen, :width] = np.hstack([found[:, :1], np.matvec(basis, found[:, 1:])])
    return weights


def _newton(signed: Stack, costs: Stack, loss: Loss, bias_penalty: float) -> Stack:
    """Minimize `|w|²/2 + Σ cost · loss(signed @ w)` for each problem of a stack."""
    n_problems, _, width = signed.shape
    columns = np.ascontiguousarray(signed.mT)
    penalty = np.append(bias_penalty, np.ones(width - 1))

    def evaluated(weights: Stack) -> tuple[Stack, Stack, Stack]:
        losses, slopes, curvatures = loss((weights[:, None] @ columns)[:, 0])
        objectives = np.vecdot(costs, losses) + np.square(weights) @ penalty / 2
        return objectives, costs * slopes, costs * curvatures

    weights = np.zeros((n_problems, width))
    objectives, slopes, curvatures = evaluated(weights)
    solved, open_ = weights.copy(), np.arange(n_problems)
    for _ in range(MAX_STEPS):
        downhill = (columns @ slopes[..., None])[..., 0] - penalty * weights
        hessians = (columns * curvatures[:, None]) @ signed
        diagonals = np.einsum("pii->pi", hessians)
        diagonals += penalty + DAMPING * (1 + diagonals)
        steps = np.linalg.solve(hessians, downhill[..., None])[..., 0]
        unsettled = np.vecdot(steps, downhill) > TOLERANCE * objectives
        before = objectives * (1 + 1e-12)
        for _ in range(MAX_HALVINGS):
            objectives, slopes, curvatures = evaluated(weights + steps)
            uphill = objectives > before
            if not uphill.any():
                break
            steps[uphill] /= 2
        solved[open_] = weights = weights + steps
        if not unsettled.any():
            break
        if 2 * unsettled.sum() <= len(open_):
            state = open_, signed, columns, costs, weights, objectives, slopes, curvatures
            open_, signed, columns, costs, weights, objectives, slopes, curvatures = (
                part[unsettled] for part in state
            )
    return solved
