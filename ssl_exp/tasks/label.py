"""task=label: from a partly labeled file to labels, the next rows to annotate, and a model."""

from pathlib import Path
from typing import Any

import pandas as pd

from ssl_exp.components import targets_in
from ssl_exp.config.recipe import read_recipe
from ssl_exp.config.request import Request
from ssl_exp.console import Console
from ssl_exp.data.file import UserFile, as_list, read_file
from ssl_exp.errors import InputError
from ssl_exp.io.atomic import write_atomically
from ssl_exp.io.output import as_path, output_folder, replacing
from ssl_exp.io.spreadsheet import write_csv
from ssl_exp.labeling import folder as files
from ssl_exp.labeling.answers import Answers
from ssl_exp.labeling.outcome import ABSTAINED, GIVEN, INFERRED, Outcome, learn
from ssl_exp.labeling.summary import expectation, figures
from ssl_exp.labeling.table_rows import TableRows, with_results
from ssl_exp.learning.labels import Labels
from ssl_exp.report.label_page import label_page
from ssl_exp.sweep.checks import COMPONENTS, check_component
from ssl_exp.sweep.code import code_hash, foreign
from ssl_exp.tasks.label_record import label_params, store_round
from ssl_exp.tracking.store import open_store
from ssl_exp.tuning.study import Studies
from ssl_exp.tuning.tuner import Tuner


def main(request: Request) -> pd.DataFrame:
    """One row: the round's params, `run_id`, `status` and figures."""
    config, console = request.single(), Console()
    job, recipe = request.jobs[0], read_recipe(config)
    settings = file_settings(config)
    for group in COMPONENTS:
        check_component(group, getattr(recipe, group))
    path, given = as_path(settings["path"]), as_path(config["answers"])
    folder = output_folder(config["output"], files.WRITTEN, path)
    output_folder(folder, (files.LABELED, files.REPORT), given)

    file = read_file(**settings)
    console.say("\n".join(file.table.notes))
    params = label_params(job, recipe)
    if config["dry_run"]:
        console.say(f"dry_run: nothing was learned, or written to {folder}.")
        return pd.DataFrame([params | {"status": "PLANNED"}])

    rows = TableRows(file)
    markers = as_list(settings["unlabeled"])
    answers = Answers(file.table.classes, as_list(config["new_classes"]), markers)
    with files.Rounds(folder, rows, answers) as rounds:
        labels, notes = _gather_labels(rounds, given, file)
        console.notice("\n".join(notes))
        store = open_store(config["tracking"])
        code = code_hash(foreign(set(targets_in([getattr(recipe, g) for g in COMPONENTS]))))
        tuner = Tuner(recipe, Studies(str(store.location.folder / "studies"), code))
        outcome = learn(file.table, labels, answers.classes, tuner, list(answers.undecided))
        for line in (*outcome.notices, outcome.explanation, expectation(outcome)):
            console.notice(line)

        run_id, has_model = store_round(store, job, recipe, file.table, outcome, tuner.searches)
        page = label_page(
            outcome,
            file=Path(str(path)).name,
            target=file.target,
            notes=[*file.table.notes, *notes],
            params=params,
            model=run_id if has_model else None,
        )
        with replacing(folder, (files.LABELED, files.REPORT), "label", console.say):
            labeled = with_results(file.sheet.cells, outcome.results, file.target)
            write_csv(labeled, folder / files.LABELED)
            write_atomically(folder / files.REPORT, page.encode())
        replaced = rounds.replace_batch(rows.batch(outcome.batch, outcome.picked))

    console.say(_what_was_written(folder, outcome, replaced))
    if has_model:
        console.say(f"Model: runs:/{run_id}/model. For new rows: task=predict model={run_id}")
    return pd.DataFrame([params | {"run_id": run_id, "status": "FINISHED"} | figures(outcome)])


def file_settings(config: dict[str, Any]) -> dict[str, Any]:
    dataset = read_recipe(config).dataset
    if dataset["_target_"] != "ssl_exp.data.file.load_file":
        raise InputError(f"task={config['task']} reads your own file: use dataset=file.")
    return {name: value for name, value in dataset.items() if name != "_target_"}


def _gather_labels(
    rounds: files.Rounds, given: Path | None, file: UserFile
) -> tuple[Labels, list[str]]:
    added, answers = rounds.collect(given), rounds.answers
    labels, overruled = answers.labels(file.table)
    notes = []
    if given or answers.by_row:
        notes.append(f"Answers: {added:,} new, {len(answers.by_row):,} in all.")
    if answers.undecided:
        notes.append(f"Marked as undecided, and not asked again: {len(answers.undecided):,}.")
    if overruled:
        listed = ", ".join(str(row + 1) for row in overruled[:20])
        notes.append(f"The table's own label is kept where an answer differs: row {listed}.")
    notes += [
        f"{path} was not read; name it with answers=." for path in rounds.unread_batches(given)
    ]
    return labels, notes


def _what_was_written(folder: Path, outcome: Outcome, replaced: bool) -> str:
    counts = ", ".join(f"{outcome.count(name):,} {name}" for name in (GIVEN, INFERRED, ABSTAINED))
    if not replaced:
        batch = "was saved while this ran, so it is kept. Run the same command again to use it."
    elif len(outcome.batch):
        batch = f"{len(outcome.batch):,} rows. Fill some in, and run the same command again."
    else:
        batch = "no rows."
    return (
        f"{folder / files.LABELED}: {counts}.\n{folder / files.BATCH}: {batch}\n"
        f"{folder / files.REPORT}: how far to trust the labels."
    )
