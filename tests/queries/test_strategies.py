import inspect
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import yaml
from hydra.utils import get_method
from scipy import sparse
from sklearn.datasets import make_blobs
from sklearn.linear_model import LogisticRegression

from ssl_exp.errors import InputError
from ssl_exp.learning.loop import AUDIT
from ssl_exp.queries.diverse import diverse
from ssl_exp.queries.hybrid import hybrid
from ssl_exp.queries.informative import informative
from ssl_exp.queries.representative import representative

OPTIONS = sorted((Path(__file__).parents[2] / "conf" / "query").glob("*.yaml"))
TARGETS = [yaml.safe_load(option.read_text())["_target_"] for option in OPTIONS]
POOLS = {
    "plain": np.random.default_rng(0).normal(size=(60, 4)),
    "all_copies": np.ones((60, 4)),
    "three_kinds": np.tile(np.eye(3), (20, 1)),
    "nearly_copies": 1 + 1e-15 * np.random.default_rng(0).normal(size=(60, 2)),
    "narrow_sparse": sparse.random_array((60, 20), density=0.1, rng=0, format="csr"),
    "wide_sparse": sparse.csr_matrix(sparse.random_array((60, 900), density=0.002, rng=0)),
}


# An audit is no strategy: the loop draws it itself, and it also returns its probabilities.
@pytest.fixture(params=[target for target in TARGETS if target not in (None, AUDIT)])
def ask(request):
    """Each strategy that has an option, called as the pipeline calls it."""
    strategy = get_method(request.param)
    parameters = inspect.signature(strategy).parameters

    def call(X, count, seed, uncertainty):
        half = np.minimum(uncertainty, 1) / 2
        offers = {
            "seed": seed,
            "uncertainty": uncertainty,
            "probabilities": np.column_stack([half, 1 - half]),
            "X_labeled": X[:2],
            "y_labeled": np.arange(2),
        }
        if "model" in parameters:
            offers["model"] = LogisticRegression().fit(X[:2], [0, 1])
        return strategy(X, count, **{name: offers[name] for name in offers if name in parameters})

    return call


@pytest.mark.parametrize("pool", POOLS)
def test_spends_exactly_the_budget_and_repeats_for_a_seed(ask, pool):
    for uncertainty in (np.zeros(60), np.resize([0, 0.3, 1, 2], 60)):
        for count in (0, 1, 7, 59, 60):
            rows = ask(POOLS[pool], count, 5, uncertainty)
            assert rows.dtype == np.intp
            assert len(rows) == len(set(rows) & set(range(60))) == count
            np.testing.assert_array_equal(rows, ask(POOLS[pool], count, 5, uncertainty))


def test_a_data_frame_with_any_index_gives_the_positions_that_its_array_does(ask):
    X, uncertainty = POOLS["plain"], np.linspace(0, 1, 60)
    frame = pd.DataFrame(X, columns=list("abcd"), index=np.arange(60)[::-1] * 2)
    rows = ask(frame, 7, 0, pd.Series(uncertainty, frame.index))
    np.testing.assert_array_equal(rows, ask(X, 7, 0, uncertainty))


def test_a_strategy_that_measures_distances_names_text_as_the_cause():
    with pytest.raises(InputError, match="finite numbers"):
        representative(pd.DataFrame({"job": ["cook", "clerk"]}), 1, seed=0)


def test_ties_are_broken_from_the_seed(ask):
    batches = {frozenset(ask(POOLS["all_copies"], 6, seed, np.ones(60))) for seed in range(4)}
    assert len(batches) == 4


def test_a_budget_above_the_pool_is_an_error(ask):
    with pytest.raises(InputError, match="61 of 60"):
        ask(POOLS["plain"], 61, 0, np.ones(60))


def test_informative_takes_abstentions_and_then_the_least_sure():
    rows = informative(np.eye(5), 3, seed=0, uncertainty=np.array([0.1, 0.9, 0, 2, 1]))
    assert rows.tolist() == [3, 4, 1]


def test_representative_takes_the_middle_of_each_group():
    X, group = make_blobs(200, 5, centers=8, cluster_std=0.2, random_state=0)
    means = [X[group == index].mean(axis=0) for index in range(8)]
    expected = {np.linalg.norm(X - mean, axis=1).argmin() for mean in means}
    assert set(representative(X, 8, seed=0)) == expected


def test_hybrid_gives_the_odd_row_to_informative_and_takes_no_row_twice():
    X, uncertainty = POOLS["plain"], np.linspace(0, 0.9, 60)
    central = representative(X, 3, seed=0)
    uncertainty[central[0]] = 1
    others = [row for row in range(59, 0, -1) if row not in central][:4]
    assert hybrid(X, 7, seed=0, uncertainty=uncertainty).tolist() == [*central, *others]


@pytest.mark.parametrize(("copies", "jitter"), [(20, 0), (500, 0), (20, 1e-4), (500, 1e-4)])
def test_diverse_pays_once_for_copies_of_a_boundary_row(copies, jitter):
    rng = np.random.default_rng(0)
    X = np.vstack([jitter * rng.normal(size=(copies, 2)), rng.normal(size=(1000, 2))])
    uncertainty = np.exp(-np.abs(X[:, 0]))
    rows = diverse(X, 10, seed=0, uncertainty=uncertainty)
    assert np.count_nonzero(rows < copies) == 1
    assert uncertainty[rows].min() > 0.75
