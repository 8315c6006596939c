"""The command line, from Python."""

from typing import Any

from ssl_exp.cli import parse_arguments
from ssl_exp.sweep.request import Request
from ssl_exp.tasks import perform


def run(*overrides: str) -> Any:
    """Do what `python -m ssl_exp` does with these arguments. A sweep needs no `-m`.

    Returns
    -------
    DataFrame
        A row for each run: its params, `run_id`, `status`, metrics and, if it failed, `error`.

    Examples
    --------
    >>> ssl_exp.run("ssl_method=l2tsvm,labelprop", "seed=range(10)")  # doctest: +SKIP
    """
    arguments = parse_arguments(overrides)
    return perform(
        Request(tuple(arguments.overrides), arguments.multirun or None, arguments.config_dir)
    )
