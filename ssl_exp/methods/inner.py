"""Working with a classifier that the user supplies."""

from typing import Any

import numpy as np
from sklearn.base import clone


def seeded_clone(estimator: Any, random: np.random.RandomState) -> Any:
    """An unfitted copy in which every `random_state` that was left open is set."""
    copy = clone(estimator)
    open_seeds = [
        name
        for name, value in copy.get_params().items()
        if name.rpartition("__")[2] == "random_state" and value is None
    ]
    return copy.set_params(**{name: int(random.randint(2**31 - 1)) for name in open_seeds})
