"""Copies, groups and leaks in a user's table."""

import numpy as np
import pandas as pd
import pytest

from ssl_exp.data.file import load_file
from ssl_exp.learning.folds import assign_folds

N = 1000


@pytest.fixture
def rows():
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.normal(size=(N, 4)).round(3), columns=list("abcd"))
    truth = np.where(table["a"] + rng.normal(size=N) > 1, "yes", "no")
    return table.assign(city=rng.integers(30, size=N).astype(str).astype(object) + "ton", y=truth)


def read(table, n_labels=200, **settings):
    return load_file(table.assign(y=table["y"].where(table.index < n_labels)), "y", **settings)


def test_independent_rows_have_no_groups_and_lose_no_column(rows):
    table = read(rows.assign(store_id=np.arange(N) * 7 % 40))
    assert table.groups is None and len(table.features.columns) == 6


def test_copies_are_a_group_whatever_their_ids(rows):
    copies = rows.iloc[np.arange(N) // 5].reset_index(drop=True).assign(id=np.arange(N))
    table = read(copies)
    np.testing.assert_array_equal(table.groups, np.arange(N) // 5)
    assert list(table.features) == [*"abcd", "city"]


def test_repeats_are_natural_among_few_distinct_rows(rows):
    assert read(rows.drop(columns="city").assign(**(rows[list("abcd")] > 0))).groups is None


@pytest.mark.parametrize(("name", "settings"), [("who", {}), ("lot", {"group": "lot"})])
def test_a_column_of_groups_is_found_or_named_and_is_no_feature(rows, name, settings):
    visits = rows.iloc[np.arange(N) // 4].reset_index(drop=True) if not settings else rows
    visits = visits.assign(b=rows["b"], **{name: [f"P{row // 4}" for row in range(N)]})
    table = read(visits, **settings)
    np.testing.assert_array_equal(table.groups, np.arange(N) // 4)
    assert name not in table.features and f"each {name!r} (250 groups)" in " ".join(table.notes)


@pytest.mark.parametrize(
    "leak",
    [
        lambda yes, known: np.where(yes & known, "moved", ""),
        lambda yes, known: np.where(yes & known, 1, 0),
        lambda yes, known: np.where(yes & known & (np.arange(N) % 2 > 0), np.arange(N) / 7, np.nan),
        lambda yes, known: np.where(known, np.where(yes, "lost", "won"), "open"),
        lambda yes, known: np.arange(N) % 9 / 10 + (yes & known),
    ],
)
def test_a_column_that_tells_the_class_only_on_labeled_rows_is_left_out(rows, leak):
    table = rows.assign(hint=leak(rows["y"] == "yes", rows.index < 200))
    assert "hint" not in read(table).features and "'hint': tells" in " ".join(read(table).notes)
    assert "hint" in read(table, keep="hint").features


@pytest.mark.parametrize("n_labels", [200, N])
def test_a_column_that_predicts_everywhere_is_named_and_kept(rows, n_labels):
    table = read(rows.assign(hint=rows["b"] / 10 + (rows["y"] == "yes")), n_labels)
    assert "hint" in table.features
    assert "'hint': predicts the labels nearly perfectly" in " ".join(table.notes)


@pytest.mark.parametrize("seed", range(20))
def test_folds_keep_groups_whole_and_every_class_in_training(seed):
    rng = np.random.default_rng(seed)
    y, groups = rng.choice([-1, 0, 1, 2], 60, p=[0.3, 0.4, 0.25, 0.05]), rng.integers(25, size=60)
    folds = assign_folds(y, rng.random(60) < 0.2, 5, seed, groups)
    assert len(folds) == 5 and len(np.concatenate(folds)) == len(set(np.concatenate(folds)))
    for fold in folds:
        rest = np.setdiff1d(np.flatnonzero(y >= 0), fold)
        assert set(groups[fold]).isdisjoint(groups[rest]) and set(y[rest]) == set(y[y >= 0])
