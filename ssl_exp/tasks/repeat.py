"""task=repeat: a stored run once more, with the settings in its record."""

import json
import math
from contextlib import suppress
from dataclasses import replace
from typing import TYPE_CHECKING

from ssl_exp.components import targets_in
from ssl_exp.config.overrides import key_of
from ssl_exp.config.pinning import pinned, spelled
from ssl_exp.config.request import Request
from ssl_exp.console import Console
from ssl_exp.errors import InputError
from ssl_exp.settings import Settings
from ssl_exp.sweep.params import GROUPS, OPERATIONAL
from ssl_exp.tasks import perform
from ssl_exp.tracking import record as tags
from ssl_exp.tracking.location import locate_store
from ssl_exp.tracking.saved_names import TRUST_VARIABLE, is_trusted
from ssl_exp.tracking.stored_run import StoredRun, read_config, read_run

if TYPE_CHECKING:
    import pandas as pd

NOT_REPEATED = (*OPERATIONAL, "answers", "model", "hints")
#: What release 0.1.0 did where it had no setting yet, and today's default does something else.
FORMERLY: dict[str, Settings] = {
    "dataset": {"grouped": False},
    "query": {"random_share": 0},
    "ssl_method": {"decay": 0},
}


def main(request: Request) -> "pd.DataFrame":
    """The new run's row, as its own task gives it."""
    config, console = request.single(), Console()
    if config["run"] is None:
        raise InputError("Name the run to repeat: run=<run id>, as task=ui shows it.")
    location = locate_store(config["tracking"])
    original = read_run(location, str(config["run"]))
    if original.tags.get(tags.KIND) not in ("run", "label"):
        parent = original.tags.get(tags.PARENT)
        advice = f" It is a trial of run={parent}." if parent else ""
        raise InputError(f"Only a run of task=run or task=label can be repeated.{advice}")
    results = perform(_request_for(original, read_config(location, original.run_id), request))
    if results["status"].item() == "FINISHED" and not config["dry_run"]:
        console.say(_comparison(original, read_run(location, results["run_id"].item())))
    return results


def _request_for(original: StoredRun, stored: Settings, request: Request) -> Request:
    """The run's options, then its values where today's differ, then what this command adds."""
    given = [text for text in request.overrides if key_of(text) not in ("task", "run")]
    given_keys = {key_of(text) for text in given}
    if request.table is not None:
        given_keys.add("dataset.path")
    is_first_release = "encoder" not in original.params
    choices = {"encoder": "words"} | original.params
    options = [f"task={original.tags[tags.KIND]}", "hydra.mode=RUN", "rerun=true"]
    options += [f"tracking.experiment={spelled(original.experiment)}"]
    options += [
        f"{group}={choices[group]}" for group in ("experiment", *GROUPS) if group in choices
    ]
    try:
        today = Request(tuple(options), config_dir=request.config_dir).single()
    except InputError as error:
        advice = "If the run used your own config folder, name it with --config-dir."
        raise InputError(f"{error} {advice}") from error
    stored = {name: section for name, section in stored.items() if name not in NOT_REPEATED}
    if is_first_release and original.tags[tags.KIND] == "run":
        for group, former in FORMERLY.items():
            stored[group] = {k: v for k, v in former.items() if k in today[group]} | stored[group]

    values = []
    for key, value, override in pinned(today, stored, _typed(original)):
        if key in given_keys or (key.partition(".")[0] in given_keys):
            continue
        if override:
            _check_trust({key.rpartition(".")[2]: value}, today)
            values.append(override)
        else:
            Console().notice(f"The run had {key}={value}, a setting that no longer exists.")
    return replace(request, overrides=(*options, *values, *given), multirun=False)


def _typed(run: StoredRun) -> list[str]:
    with suppress(KeyError, ValueError):  # MLflow cuts a long tag short
        return json.loads(run.tags[tags.OVERRIDES])
    return []


def _check_trust(setting: Settings, today: Settings) -> None:
    """A record may be someone else's, so it alone cannot choose which code runs."""
    named = set(targets_in(setting)) - set(targets_in(today))
    if foreign := sorted(name for name in named if not is_trusted(name)):
        raise InputError(
            "The run used code that none of your config files names. If you trust it, set "
            f"{TRUST_VARIABLE}={','.join(foreign)}"
        )


def _comparison(original: StoredRun, repeat: StoredRun) -> str:
    before, after = original.metrics, repeat.metrics
    shared = [name for name in before if name in after and name != "seconds"]
    changed = [name for name in shared if not math.isclose(before[name], after[name], abs_tol=1e-9)]
    if not shared:
        return f"Run {original.run_id} has no metrics to compare with."
    if not changed:
        return f"All {len(shared)} metrics are the same as in run {original.run_id}."
    changed.sort(key=lambda name: not name.startswith(("test_", "expected_")))
    listed = "; ".join(
        f"{name} was {before[name]:.4g}, is {after[name]:.4g}" for name in changed[:3]
    )
    cause = ""
    if original.tags.get(tags.PACKAGE_HASH) != repeat.tags[tags.PACKAGE_HASH]:
        cause = " That run was made with another version of ssl_exp or of its libraries."
    elif original.tags[tags.DATA_HASH] != repeat.tags[tags.DATA_HASH]:
        cause = " That run had other data."
    elif original.tags.get(tags.CODE_HASH) != repeat.tags.get(tags.CODE_HASH):
        cause = " Your own code has changed since."
    count = f"{len(changed)} of {len(shared)} metrics differ from run {original.run_id}"
    return f"{count}: {listed}.{cause}"
