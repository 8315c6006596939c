import zlib
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from ssl_exp.arrays import rounded_up
from ssl_exp.config.recipe import Sampling
from ssl_exp.data.table import Table
from ssl_exp.errors import InputError
from ssl_exp.evaluation.splits import labeling_order, partition, split_rows


def table_of(codes):
    features = pd.DataFrame({"flag": np.arange(len(codes)) % 2, "age": np.arange(len(codes))})
    return Table(features, np.asarray(codes), ("a", "b", "c"), None)


@pytest.mark.parametrize("seed", range(10))
def test_the_split_is_stratified_and_never_tests_a_blank_row(seed):
    rng = np.random.default_rng(seed)
    codes = rng.choice([-1, 0, 1, 2], rng.integers(100, 900), p=[0.2, 0.6, 0.15, 0.05])
    train, test = split_rows(codes, "random", rng)
    assert sorted([*train, *test]) == list(range(len(codes)))
    assert len(test) == rounded_up(0.3 * (codes >= 0).sum())
    assert (codes[test] >= 0).all()
    for code in range(3):
        assert abs((codes[test] == code).sum() - 0.3 * (codes == code).sum()) < 1.5


def test_a_class_of_one_row_is_trained_on():
    train, _ = split_rows(np.array([0] * 20 + [1] * 20 + [2]), "random", np.random.default_rng(0))
    assert 40 in train


def test_an_ordered_split_tests_the_last_labeled_rows():
    _, test = split_rows(np.array([0, 1] * 5 + [-1]), "ordered", np.random.default_rng(0))
    assert test.tolist() == [7, 8, 9]


def kept(how, seed, along=None):
    table = table_of([0] * 800 + [1] * 200)
    return labeling_order(table, np.arange(1000), how, along, np.random.default_rng(seed))[:100]


def test_only_stratified_hiding_gives_the_class_share_away():
    assert {(kept("stratified", seed) >= 800).sum() for seed in range(20)} == {20}
    positives = [(kept("random", seed) >= 800).sum() for seed in range(20)]
    assert np.std(positives) > 2
    assert np.mean(positives) == pytest.approx(20, abs=3)


def test_biased_hiding_keeps_labels_at_the_high_end_of_the_column():
    assert kept("biased", 0, "age").mean() > 700
    assert (kept("biased", 0, "flag") % 2).mean() > 0.75
    assert (kept("biased", 0) == kept("biased", 0, "age")).all()
    with pytest.raises(InputError, match="Did you mean 'age'"):
        kept("biased", 0, "Age")


@pytest.mark.parametrize("how", ["random", "ordered"])
@pytest.mark.parametrize("seed", range(5))
def test_a_group_stays_on_one_side(how, seed):
    rng = np.random.default_rng(seed)
    codes, groups = rng.choice([-1, 0, 1], 600), rng.integers(0, 80, 600)
    train, test = split_rows(codes, how, rng, 0.3, groups)
    assert not set(groups[train]) & set(groups[test])
    assert set(np.flatnonzero(codes >= 0)) <= {*train, *test}
    assert (codes[test] >= 0).all()
    assert len(test) == pytest.approx(0.3 * (codes >= 0).sum(), abs=6)


@pytest.mark.parametrize("seed", range(5))
def test_a_few_copies_move_only_a_few_rows(seed):
    codes, groups = np.arange(1000) % 2, np.arange(1000)
    plain, alone = (
        split_rows(codes, "random", np.random.default_rng(seed), 0.3, given)[1]
        for given in (None, groups)
    )
    assert plain.tolist() == alone.tolist()
    groups[990:] = groups[:10]
    paired = split_rows(codes, "random", np.random.default_rng(seed), 0.3, groups)[1]
    assert len(set(plain) ^ set(paired)) <= 2 * 10


def test_the_thesis_splits_row_by_row(recipe_of, table):
    grouped = replace(table, groups=np.arange(500) // 5)
    thesis, usual = (recipe_of(text).sampling for text in ("experiment=thesis", ""))
    assert partition(grouped, thesis).test.tolist() == partition(table, usual).test.tolist()
    assert (np.bincount(grouped.groups[partition(grouped, usual).test]) % 5 == 0).all()


@pytest.mark.parametrize(
    ("seed", "split", "hide", "checksum"),
    [
        (0, "random", "stratified", 828255703),
        (7, "random", "random", 4136696122),
        (1, "ordered", "biased", 2302785228),
    ],
)
def test_a_seed_gives_the_rows_that_it_gave_in_the_first_release(seed, split, hide, checksum):
    features = pd.DataFrame({"a": np.arange(200) * 37 % 101})
    table = Table(features, np.arange(200) ** 2 % 7 % 4 - 1, ("a", "b", "c"), None)
    rows = partition(table, Sampling(seed, split, hide, None, 0.85, None))
    text = str([rows.train.tolist(), rows.test.tolist(), rows.observed.tolist()])
    assert zlib.crc32(text.encode()) == checksum
