"""The commands that add the seeds and controls which the verdicts lack."""

import json
import shlex
from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import pandas as pd

from ssl_exp.report.statistics import WANTED_SEEDS

Sweep = frozenset[tuple[str, tuple[str, ...]]]


def seed_commands(summary: pd.DataFrame, arguments: Sequence[str] = ()) -> list[str]:
    """Few sweeps that give each row, and no other configuration, its seeds and its controls.

    `arguments` are for every command, such as those that lead to the store.
    """
    recorded = summary.dropna(subset="overrides").sort_values("latest")
    recorded["unchecked"] = recorded["lacks"] != ""
    n_seeds = max([WANTED_SEEDS, *recorded.loc[recorded["unchecked"], "runs"]])
    newest: dict[Sweep, bool] = {}
    order: dict[str, None] = {}
    for row in recorded.to_dict("records"):
        overrides = _overrides(row)
        order.update(dict.fromkeys(overrides))
        sweep = frozenset((key, (value,)) for key, value in overrides.items())
        newest[sweep] = row["runs"] < WANTED_SEEDS or row["unchecked"]
    sweeps = [sweep for sweep, is_lacking in newest.items() if is_lacking]
    for key in order:
        sweeps = _joined_on(key, sweeps)
    commands = (_command(dict(sweep), list(order), arguments) for sweep in sweeps)
    return [f'{command} "seed=range({n_seeds})"' for command in commands]


def _overrides(row: dict[str, Any]) -> dict[str, str]:
    typed = dict(item.partition("=")[::2] for item in json.loads(row["overrides"]))
    overrides = {key: value for key, value in typed.items() if key.lstrip("+") != "seed"}
    if row["experiment"]:
        # With -m, an overlay may sweep whatever the command leaves open.
        held = {
            axis: row[f"option.{axis}"] for axis in ("outlier", "query", "ssl_method", "classifier")
        }
        if "labels" not in overrides and pd.notna(row["fraction"]):
            held["fraction"] = str(row["fraction"])
        if held["query"] != "none":
            held["budget"] = row["budget"]
        overrides |= {key: value for key, value in held.items() if key not in overrides}
    return overrides


def _joined_on(key: str, sweeps: list[Sweep]) -> list[Sweep]:
    """Join the sweeps that differ in one key alone."""
    values: dict[Sweep, set[str]] = defaultdict(set)
    joined = []
    for sweep in sweeps:
        if own := dict(sweep).get(key):
            values[sweep - {(key, own)}].update(own)
        else:
            joined.append(sweep)
    return joined + [rest | {(key, tuple(sorted(own)))} for rest, own in values.items()]


def _command(sweep: dict[str, tuple[str, ...]], order: list[str], arguments: Sequence[str]) -> str:
    overrides = [
        f"{key}={','.join(sweep[key])}".removesuffix("=" if key.startswith("~") else "")
        for key in order
        if key in sweep
    ]
    return shlex.join(["ssl-exp", "-m", *arguments, *overrides])
