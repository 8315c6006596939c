"""The error rates of verdicts on real tables.

A large table is cut into disjoint parts, and each part is one researcher's whole table, with ten
seeds. A setting's true gain is the mean over the other parts, which share no row with it.
"""

import itertools
import os
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from ssl_exp.config.recipe import read_recipe
from ssl_exp.config.request import Request
from ssl_exp.data.file import load_file
from ssl_exp.data.table import Table
from ssl_exp.encoding.unit_range import UnitRangeEncoder
from ssl_exp.evaluation.run import run
from ssl_exp.evaluation.splits import partition
from ssl_exp.memo import Memory
from ssl_exp.tuning.study import Studies
from ssl_exp.tuning.tuner import Tuner

#: The file, its target, and the rows in a part.
TABLES = [
    ("adult.data", 14, 1500),
    ("bank-additional.zip", "y", 2000),
    ("online_shoppers_intention.csv", "Revenue", 1200),
    ("pendigits.tra", 16, 740),
]
MOST_PARTS = 10
METHODS = ("l2tsvm", "labelspread")
#: The split, and the number of labels.
DESIGNS = [("random", 30), ("random", 100), ("random", 400), ("transductive", 50), ("ordered", 50)]
SETTING = ["table", "split", "labels", "ssl_method"]


def parts_of(name: str, target: str | int, size: int) -> Iterator[Table]:
    inner = {"table": "bank-additional-full.csv"} if name.endswith(".zip") else {}
    table = load_file(Path(os.environ["SSL_EXP_DATA"]) / name, target, **inner)
    # Encoded once, since that would take longer than the runs.
    features = pd.DataFrame(table.encoder.fit_transform(table.features)).rename(columns=str)
    order = np.random.default_rng(0).permutation(len(table.codes))
    for part in range(min(MOST_PARTS, len(order) // size)):
        rows = order[part * size : (part + 1) * size]
        yield Table(features.iloc[rows], table.codes[rows], table.classes, UnitRangeEncoder())


def runs() -> pd.DataFrame:
    recipes = {
        (split, labels, method): read_recipe(
            Request((f"dataset.split={split}", f"labels={labels}", f"ssl_method={method}")).single()
        )
        for (split, labels), method in itertools.product(DESIGNS, METHODS)
    }
    rows = []
    for name, target, size in TABLES:
        for part, table in enumerate(parts_of(name, target, size)):
            with threadpool_limits(1), Memory().in_use():
                for seed, (key, recipe) in itertools.product(range(10), recipes.items()):
                    recipe = replace(recipe, sampling=replace(recipe.sampling, seed=seed))
                    tuner = Tuner(recipe, Studies())
                    result = run(table, partition(table, recipe.sampling), recipe, tuner)
                    rows.append(dict(zip(SETTING, (name, *key), strict=True), part=part))
                    rows[-1] |= result.metrics | result.tags
    return pd.DataFrame(rows)
