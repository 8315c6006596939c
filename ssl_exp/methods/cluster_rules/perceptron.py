"""Rosenblatt's perceptrons, all advanced together from one mistake to the next."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from ssl_exp.methods.cluster_rules.layout import ranges
from ssl_exp.methods.cluster_rules.linear import Problems

EPOCHS = 5
#: How many rows ahead a step looks for the next mistake.
WINDOW = 16


def perceptrons(problems: Problems) -> NDArray[np.float64]:
    """The weights after `EPOCHS` passes over each problem's rows, in their order."""
    n_problems, width = len(problems.sizes), problems.rows.shape[1]
    # A row of zeros ends each problem: it always counts as a mistake, and changes nothing.
    starts = problems.starts + np.arange(n_problems)
    stream = np.zeros((len(problems.rows) + n_problems + WINDOW, width))
    stream[ranges(starts, problems.sizes)] = problems.rows * problems.signs[:, None]
    windows = sliding_window_view(stream, WINDOW, axis=0).mT
    following = np.arange(1, len(stream) + 1)
    following[starts + problems.sizes] = starts
    ends_epoch = following <= np.arange(len(stream))

    solved = np.zeros((n_problems, width))
    weights, places, open_ = solved.copy(), starts, np.arange(n_problems)
    epochs_left = np.full(n_problems, EPOCHS)
    while len(open_):
        wrong = (windows[places] @ weights[..., None])[..., 0] <= 0
        found = wrong.any(axis=1)
        wrong[:, -1] = True
        places = places + wrong.argmax(axis=1)
        weights += stream.take(places * found + found - 1, axis=0)  # Row -1 is zeros.
        epochs_left -= ends_epoch[places]
        places = following[places]
        if np.count_nonzero(epochs_left) < len(open_):
            solved[open_] = weights
            going = epochs_left > 0
            open_, weights, places = open_[going], weights[going], places[going]
            epochs_left = epochs_left[going]
    return solved
