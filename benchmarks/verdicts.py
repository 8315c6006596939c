"""The error rates of verdicts on real tables.

A large table is cut into disjoint parts, and each part is one researcher's whole table, with ten
seeds. A setting's true gain is the mean over the parts. With that subtracted, there is no effect.
"""

import itertools
import os
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from benchmarks.harness import Row
from ssl_exp.config.recipe import TEST_SHARE, read_recipe
from ssl_exp.config.request import Request
from ssl_exp.data.file import load_file
from ssl_exp.data.table import Table
from ssl_exp.encoding.unit_range import UnitRangeEncoder
from ssl_exp.evaluation.jackknife import TAG
from ssl_exp.evaluation.run import run
from ssl_exp.evaluation.splits import partition
from ssl_exp.memo import Memory
from ssl_exp.report.comparisons import columns_of, lead_tests
from ssl_exp.report.statistics import MARGIN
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


def error_rates(found: pd.DataFrame) -> pd.DataFrame:
    """A row for each part and setting, with the outcomes of our test and of Nadeau and Bengio's."""
    config = found.groupby([*SETTING, "part"]).ngroup()
    runs = found.rename(columns=lambda c: f"tags.{c}" if c.startswith(TAG) else f"metrics.{c}")
    labeled_share = found["n_labeled"] / found["n_known"]
    runs = runs.assign(config=config, labeled_share=labeled_share, test_share=TEST_SHARE)
    family = pd.Series(config.unique(), config.unique())
    cases = found.groupby(config)[SETTING].first()
    cases = cases.join(lead_tests(runs, runs[columns_of("baseline")], family))

    parts = cases.groupby(SETTING)["gain"]
    mean, count = parts.transform("mean"), parts.transform("size")
    # A part's distance from the mean of all parts is a little less than that from the truth.
    error = (cases["gain"] - mean) * np.sqrt(count / (count - 1))
    overlap = (cases["split"] != "ordered") * TEST_SHARE / (1 - TEST_SHARE)
    spread = found.groupby(config)["gain_score"].std()
    reach, theirs = cases["high"] - cases["gain"], 2.262 * spread * np.sqrt(1 / 10 + overlap)
    is_gain = mean - 2 * parts.transform("sem") > MARGIN
    return cases.assign(
        covered=error.abs() <= reach,
        false_help=error > reach,
        missed=(cases["gain"] <= reach).astype(float).where(is_gain),
        they_missed=(cases["gain"] <= theirs).astype(float).where(is_gain),
    )


def measure() -> Iterator[Row]:
    cases = error_rates(runs())
    for name, rows in [("all", cases), *cases.groupby(["split", "labels"])]:
        what = name if name == "all" else "{} split, {} labels".format(*name)
        wrong, covered = rows["false_help"].mean(), rows["covered"].mean()
        measured = f"{wrong:.1%} of {len(rows)}; the interval holds in {covered:.1%}"
        yield Row(f"no effect is said to help: {what}", "", measured, "5%", wrong <= 0.05)
    gains = cases[cases["split"] != "ordered"].dropna(subset="missed")
    ours, theirs = gains["missed"].mean(), gains["they_missed"].mean()
    measured = f"{ours:.0%} of {len(gains)}, against {theirs:.0%}"
    yield Row("a true gain is missed", "Nadeau and Bengio", measured, "half", ours <= theirs / 2)
