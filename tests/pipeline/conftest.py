import functools

import pandas as pd
import pytest
from sklearn.datasets import make_classification

from ssl_exp.data.table import Table
from ssl_exp.data.unit_range import UnitRangeEncoder
from ssl_exp.memo import Memory
from ssl_exp.pipeline.prepare import partition
from ssl_exp.pipeline.recipe import read_recipe
from ssl_exp.pipeline.run import run
from ssl_exp.sweep.request import Request


@pytest.fixture(scope="session")
def recipe_of():
    return functools.cache(lambda text="": read_recipe(Request(tuple(text.split())).single()))


@pytest.fixture(scope="session")
def table():
    X, y = make_classification(500, 6, n_informative=4, weights=[0.75], random_state=1)
    return Table(pd.DataFrame(X, columns=list("abcdef")), y, ("no", "yes"), UnitRangeEncoder())


@pytest.fixture
def result_of(recipe_of, table):
    """Run the pipeline on the small table, or on another."""

    def compute(text="", on=table, rows=None, studies=None):
        recipe = recipe_of(text)
        with Memory().in_use():
            return run(on, rows or partition(on, recipe.sampling), recipe, studies)

    return compute
