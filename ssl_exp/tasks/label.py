"""task=label: from a partly labeled file to labels, the next rows to answer, and a model."""

from pathlib import Path

import pandas as pd

from ssl_exp.config.request import Job, Request
from ssl_exp.console import Console
from ssl_exp.data.results import SOURCE
from ssl_exp.io.output import as_path, output_folder
from ssl_exp.labeling import folder as files
from ssl_exp.labeling import summary
from ssl_exp.labeling.results import ABSTAINED, GIVEN, INFERRED
from ssl_exp.labeling.round import Round
from ssl_exp.labeling.session import Session, read_table
from ssl_exp.settings import Settings
from ssl_exp.sweep.params import repeating_overrides
from ssl_exp.tasks.label_output import write_round
from ssl_exp.tasks.label_record import label_params, store_round, studies_of
from ssl_exp.tracking.store import open_store

NOT_KEPT = ("answers=", "dataset.path=", "dataset.target=", "port=", "browser=")


def main(request: Request) -> pd.DataFrame:
    """One row: the round's params, `run_id`, `status` and figures."""
    config, console, job = request.single(), Console(), request.jobs[0]
    output, given = folder_and_answers(config)
    session = Session(read_table(config, request.table), config)
    console.say("\n".join(session.notes))
    remember_settings(session, job)
    params = label_params(job, session.recipe)
    if config["dry_run"]:
        console.say(f"dry_run: nothing was learned, or written to {output}.")
        return pd.DataFrame([params | {"status": "PLANNED"}])

    with files.Folder(output, session) as folder:
        notes = collect_with_notes(folder, given)
        console.notice("\n".join(notes))
        store = open_store(config["tracking"])
        session.workbench.studies = studies_of(store, session.recipe)
        with console.working("Learning"):
            current = session.settled_round()
            batch = current.ask(session.recipe.budget)
            sentences = summary.sentences(current, session.progress.rounds)
        notices = [*current.tuner.notices, *session.workbench.notices, current.explanation]
        for line in (*notices, *sentences):
            console.notice(line)
        run_id, model = store_round(store, job, session, current)
        context = {"choices": job.choices, "notes": notes, "model": model}
        replaced = write_round(folder, current, batch, console.say, **context)

    console.say(_what_was_written(output, current, len(batch), *replaced))
    if model:
        console.say(f"Model: runs:/{run_id}/model. For new rows: task=predict model={run_id}")
    figures = summary.figures(current)
    return pd.DataFrame([params | {"run_id": run_id, "status": "FINISHED"} | figures])


def folder_and_answers(config: Settings) -> tuple[Path, Path | None]:
    """The output folder, known to overwrite no input, and the file that `answers=` names."""
    path, given = as_path(config["dataset"].get("path")), as_path(config["answers"])
    output = output_folder(config["output"], files.WRITTEN, path)
    return output_folder(output, (files.LABELED, files.REPORT), given), given


def remember_settings(session: Session, job: Job) -> None:
    """So that `Labeler.open` can go on with them."""
    overrides = [text for text in repeating_overrides(job) if not text.startswith(NOT_KEPT)]
    session.progress.settings = {"target": session.file.target, "overrides": overrides}


def collect_with_notes(folder: files.Folder, given: Path | None) -> list[str]:
    added, answers = folder.collect(given), folder.session.answers
    notes = []
    if given or answers.by_row or added:
        notes.append(f"Answers: {added:,} new, {len(answers.by_row):,} in all.")
    if answers.corrections:
        notes.append(f"Labels corrected or confirmed in review: {len(answers.corrections):,}.")
    if answers.undecided:
        notes.append(f"Marked as undecided, and not asked again: {len(answers.undecided):,}.")
    if overruled := folder.session.round().taught.overruled:
        listed = ", ".join(str(row + 1) for row in overruled[:20])
        notes.append(f"The table's own label is kept where an answer differs: row {listed}.")
    notes += answers.likely_typos()
    unread = folder.unread_batches(given)
    return notes + [f"{path} was not read; name it with answers=." for path in unread]


def _what_was_written(
    folder: Path, current: Round, n_asked: int, has_new_batch: bool, has_new_review: bool
) -> str:
    counts = current.results[SOURCE].value_counts()
    sources = ", ".join(f"{counts.get(name, 0):,} {name}" for name in (GIVEN, INFERRED, ABSTAINED))
    kept = "was saved while this ran, so it is kept. Run the same command again to use it."
    advice = f" Fill some in, there or in {files.WORKBOOK}, and run the same command again."
    lines = {
        files.LABELED: f"{sources}.",
        files.BATCH: f"{n_asked:,} rows.{advice * bool(n_asked)}" if has_new_batch else kept,
        files.REVIEW: f"{len(current.suspects):,} labels to check." if has_new_review else kept,
        files.REPORT: "how far to trust the labels.",
    }
    return "\n".join(f"{folder / name}: {text}" for name, text in lines.items())
