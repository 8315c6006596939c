"""From a run's outcome to what is stored of it."""

import json
from pathlib import PureWindowsPath
from typing import Any

import numpy as np
import yaml
from cachetools import LRUCache, cached

from ssl_exp import __version__
from ssl_exp.config.request import Job
from ssl_exp.data.table import Table
from ssl_exp.settings import Settings
from ssl_exp.sweep.code import package_hash
from ssl_exp.sweep.params import repeating_overrides, run_name
from ssl_exp.sweep.plan import Run
from ssl_exp.sweep.worker import Outcome
from ssl_exp.tracking import record as tags
from ssl_exp.tracking.location import without_password
from ssl_exp.tracking.record import Dataset, Record
from ssl_exp.tuning.study import Search


def new_record(kind: str, name: str, job: Job, table: Table, params: Settings) -> Record:
    """What every run holds: where it came from, and what it takes to repeat it."""
    path = job.config["dataset"].get("path")
    path = None if path is None else str(path)
    data_name = PureWindowsPath(path).name if path else str(params["dataset"])  # with either slash
    return Record(
        name,
        params=dict(params),
        files={tags.CONFIG_FILE: config_yaml(job.config)},
        dataset=Dataset(data_name, table.key, path),
        tags={
            tags.KIND: kind,
            tags.DATA_HASH: table.key,
            tags.PACKAGE_HASH: package_hash(),
            tags.VERSION: __version__,
            tags.OVERRIDES: json.dumps(repeating_overrides(job)),
            tags.SOURCE: f"ssl-exp task={job.config['task']}",
        },
    )


def record_of(run: Run, outcome: Outcome) -> Record:
    record = new_record("run", run_name(run.params), run.job, run.table, run.params)
    record.metrics, record.series = outcome.metrics, outcome.series
    record.tags |= {tags.IDENTITY: run.identity, tags.CODE_HASH: run.code} | outcome.tags
    if outcome.error is not None:
        record.status, record.tags[tags.ERROR] = "FAILED", outcome.error
    if outcome.traceback:
        record.files["traceback.txt"] = outcome.traceback.encode()
    if outcome.explanation:
        record.tags[tags.NOTE] = outcome.explanation
    if outcome.silhouette:
        record.tags[tags.SILHOUETTE] = "silhouette.json"
        record.files["silhouette.json"] = json.dumps(outcome.silhouette).encode()
    if outcome.result is not None:
        from ssl_exp.sweep.details import add_model_and_plot

        add_model_and_plot(record, run, outcome.result)
    add_searches(record, outcome.searches)
    return record


def config_yaml(config: Settings) -> bytes:
    return "".join(_section_yaml(*item) for item in config.items()).encode()


@cached(LRUCache(1024), key=lambda name, section: (name, repr(section)))
def _section_yaml(name: str, section: Any) -> str:
    return without_password(yaml.safe_dump({name: section}, sort_keys=False, allow_unicode=True))


def add_searches(record: Record, searches: list[Search]) -> None:
    """The best values and the plots go to the run, and each trial becomes a child of it."""
    for search in searches:
        record.tags[f"ssl_exp.study.{search.kind}"] = search.name
        if search.best is not None:
            prefix = "best.baseline." if search.kind == "baseline" else "best."
            record.params |= {prefix + name: value for name, value in search.best.params.items()}
            record.files |= {
                f"tuning/{search.kind}_{name}": png for name, png in _plots(search).items()
            }
        for number, trial in enumerate(search.trials):
            value = {} if trial.value is None else {search.objective: trial.value}
            labels = {tags.KIND: "trial", "ssl_exp.feasible": str(trial.value is not None).lower()}
            name = f"{search.kind} trial {number}"
            record.children.append(Record(name, trial.params, trial.figures | value, labels))


@cached(LRUCache(64), key=lambda search: (search.name, len(search.trials)))
def _plots(search: Search) -> dict[str, bytes]:
    from ssl_exp.report.run_plots import contour_png, history_png

    values = np.array([trial.value for trial in search.trials], float)
    # The contour plot needs a value from every trial.
    space = {k: v for k, v in search.space.items() if all(k in t.params for t in search.trials)}
    tried = {name: [trial.params[name] for trial in search.trials] for name in space}
    return {
        "history.png": history_png(values, search.objective),
        "contour.png": contour_png(tried, space, values, search.objective),
    }
