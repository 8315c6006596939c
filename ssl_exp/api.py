"""The command line, from Python."""

from typing import Any

from ssl_exp.config.arguments import request_of
from ssl_exp.tasks import perform


def run(*overrides: str, table: Any = None) -> Any:
    """Do what `python -m ssl_exp` does with these arguments. A sweep needs no `-m`.

    Parameters
    ----------
    *overrides : str
    table : DataFrame, optional
        Raw rows, in place of `dataset=file dataset.path=...`. It is not changed.

    Returns
    -------
    DataFrame
        A row for each run: its params, `run_id`, `status`, metrics and, if it failed, `error`.

    Examples
    --------
    >>> ssl_exp.run("ssl_method=l2tsvm,labelprop", "seed=range(10)")  # doctest: +SKIP
    """
    return perform(request_of(overrides, table))
