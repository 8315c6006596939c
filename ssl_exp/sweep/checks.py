"""What can be found wrong with a recipe before any work."""

import inspect

from ssl_exp.arrays import UNLABELED
from ssl_exp.components import bind, build
from ssl_exp.data.table import Table
from ssl_exp.errors import InputError
from ssl_exp.evaluation.splits import Partition
from ssl_exp.learning.classify import with_solver
from ssl_exp.learning.outliers import check_dbscan, is_dbscan
from ssl_exp.learning.strategies import budget_in_rows
from ssl_exp.settings import Settings
from ssl_exp.tuning.space import distribution, with_values

COMPONENTS = ("dataset", "encoder", "outlier", "query", "ssl_method", "classifier", "metric")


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


def check_budget(table: Table, rows: Partition, budget: float) -> None:
    budget_in_rows(budget, int((table.codes[rows.train] != UNLABELED).sum()) - len(rows.observed))
