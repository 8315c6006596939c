"""What can be found wrong with a recipe before any work."""

import inspect

import numpy as np
from scipy import sparse
from sklearn.utils import get_tags

from ssl_exp.arrays import UNLABELED
from ssl_exp.components import bind, build
from ssl_exp.config.recipe import NotApplicable, Recipe
from ssl_exp.data.table import Table, fit_encoder
from ssl_exp.errors import InputError
from ssl_exp.evaluation.splits import Partition
from ssl_exp.learning.classify import needs_dense, takes_sparse, with_solver
from ssl_exp.learning.outliers import check_dbscan, is_dbscan
from ssl_exp.learning.strategies import budget_in_rows
from ssl_exp.memo import shared
from ssl_exp.settings import Settings
from ssl_exp.tuning.space import distribution, with_values

COMPONENTS = ("dataset", "encoder", "outlier", "query", "ssl_method", "classifier", "metric")
#: Enough rows to see whether an encoder gives a sparse matrix.
SAMPLE_ROWS = 200


def check_component(group: str, settings: Settings) -> None:
    """That the target can be imported, and takes these settings and values."""
    if not settings:
        return
    try:
        call = bind({k: v for k, v in settings.items() if k != "greater_is_better"}, seed=0)
        inspect.signature(call.func).bind_partial(*call.args, **call.keywords)
        if is_dbscan(settings):
            check_dbscan(**call.keywords)
        if group in ("ssl_method", "classifier"):
            estimator = with_solver(build(settings, seed=0), n_features=1, n_classes=2)
            if not hasattr(estimator, "fit"):
                raise InputError(f"{settings['_target_']} is no estimator: it has no fit method.")
            if hasattr(estimator, "check_params"):
                estimator.check_params()
            elif hasattr(estimator, "_parameter_constraints"):  # scikit-learn has no public check
                estimator._validate_params()
    except (TypeError, ValueError) as error:
        raise InputError(f"{group}: {error}") from error


def check_space(group: str, settings: Settings, space: Settings) -> None:
    """That each range is well formed, and that the component takes a value from it."""
    for name, bounds in space.items():
        if (group, name) == ("outlier", "eps"):  # its bounds may follow from the data
            continue
        distribution(f"{group}.{name}", bounds)
        value = bounds["choices"][0] if "choices" in bounds else bounds["low"]
        check_component(group, with_values(settings, group, {f"{group}.{name}": value}))


def check_options(recipe: Recipe) -> None:
    """That the run has something to learn from, and something to score."""
    if not recipe.ssl_method and not recipe.classifier:
        raise NotApplicable("With ssl_method=none and classifier=none, nothing would be learned.")
    if recipe.sampling.labels == 0 and not recipe.budget:
        raise NotApplicable(
            "labels=0 needs a query to pick the labels, such as query=diverse budget=100."
        )


def check_sizes(table: Table, rows: Partition, budget: float) -> None:
    n_hidden = int((table.codes[rows.train] != UNLABELED).sum()) - len(rows.observed)
    if budget_in_rows(budget, n_hidden) == n_hidden and not len(rows.test):
        raise NotApplicable(
            "A run without test rows is scored on the rows whose label stays hidden, and there "
            "would be none. Keep fewer labels, or give test rows."
        )


def check_fits_table(option: str, settings: Settings, table: Table, encoder: Settings) -> None:
    """That a method or a classifier takes this table's matrix and number of classes."""
    estimator = build(settings, seed=0)
    if not takes_sparse(estimator) and _encodes_to_sparse(table, encoder):
        raise NotApplicable(f"{needs_dense(option)} Choose another, or a dense encoder.")
    tags = get_tags(estimator).classifier_tags if hasattr(estimator, "__sklearn_tags__") else None
    if len(table.classes) > 2 and tags is not None and not tags.multi_class:
        raise NotApplicable(f"{option} takes two classes, and the table has {len(table.classes)}.")


@shared
def _encodes_to_sparse(table: Table, encoder: Settings) -> bool:
    rows = np.arange(0, len(table.codes), 1 + len(table.codes) // SAMPLE_ROWS)
    try:
        return sparse.issparse(fit_encoder(table, rows, encoder)[1].X)
    except ValueError:  # too few rows for this encoder: the run itself will tell
        return False
