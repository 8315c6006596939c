"""What all the rounds of one table share: the encoded rows, and the results of pure stages."""

import functools
import warnings
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
from sklearn.base import BaseEstimator
from threadpoolctl import ThreadpoolController

from ssl_exp.config.recipe import Recipe
from ssl_exp.data.table import Table, fit_encoder
from ssl_exp.encoding.matrix import Matrix
from ssl_exp.errors import first_line
from ssl_exp.memo import Memory
from ssl_exp.tuning.study import Studies

#: A round of a large table with many classes must fit, or its stages would run again and again.
REMEMBERED_BYTES = 2**30


class Workbench:
    """It serves one thread at a time.

    Attributes
    ----------
    notices : list of str
        The warnings of the libraries so far.
    """

    def __init__(self, table: Table, recipe: Recipe, studies: Studies) -> None:
        self.table, self.recipe, self.studies = table, recipe, studies
        self.notices: list[str] = []
        self._memory, self._threads = Memory(REMEMBERED_BYTES), ThreadpoolController()

    @functools.cached_property
    def encoded(self) -> tuple[BaseEstimator, Matrix]:
        return fit_encoder(self.table, np.arange(len(self.table.codes)), self.recipe.encoder)

    @contextmanager
    def in_use(self) -> Iterator[None]:
        # One thread always: sums taken in another order would change results.
        with (
            self._threads.limit(limits=1),
            self._memory.in_use(),
            warnings.catch_warnings(record=True) as caught,
        ):
            # Many classes with few labels each look like a regression to scikit-learn.
            warnings.filterwarnings("ignore", "The number of unique classes")
            yield
        warned = [first_line(warning.message) for warning in caught]
        self.notices = list(dict.fromkeys(self.notices + warned))
