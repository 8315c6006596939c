"""task=annotate: answer rows in a browser, while the model learns."""

import functools
import os
import threading
import time
import webbrowser
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress

from ssl_exp.annotate.desk import Desk
from ssl_exp.annotate.ledger import Ledger
from ssl_exp.annotate.refits import Refits
from ssl_exp.annotate.server import listen, page_app, serving
from ssl_exp.config.request import Job, Request
from ssl_exp.console import Console
from ssl_exp.data.file import UserFile
from ssl_exp.encoding.options import WORDS
from ssl_exp.labeling import folder as files
from ssl_exp.labeling.session import Session, read_table
from ssl_exp.settings import Settings, check_flag, whole_number
from ssl_exp.sweep.worker_setup import follow_parent
from ssl_exp.tasks.label import collect_with_notes, folder_and_answers, remember_settings
from ssl_exp.tasks.label_output import write_round
from ssl_exp.tasks.label_record import store_round, studies_of
from ssl_exp.tracking.store import open_store


def main(request: Request) -> None:
    config, console = request.single(), Console()
    check_flag("browser", config["browser"])
    with labeling_page(request, console) as link, suppress(KeyboardInterrupt):
        print(f"Label at {link}\nEvery answer is saved at once. Ctrl-C stops the page.", flush=True)
        if config["browser"]:  # some browsers keep the call until they are closed
            threading.Thread(target=webbrowser.open, args=(link,), daemon=True).start()
        while True:
            time.sleep(0.5)
    console.say(
        f"The answers are kept in {config['output']}. The same command goes on; with task=label, "
        f"it writes {files.LABELED}, the report and the model."
    )


@contextmanager
def labeling_page(request: Request, console: Console) -> Iterator[str]:
    """The link to the page, which is served within the block."""
    config, job = request.single(), request.jobs[0]
    port = None if config["port"] is None else whole_number("port", config["port"], 1)
    output, given = folder_and_answers(config)

    # This process never learns, so it need not wait for the text model's download.
    file = read_table(config, request.table)
    session = Session(file, config | {"encoder": {"_target_": WORDS}})
    for note in session.notes:
        console.notice(note)
    remember_settings(session, job)

    with files.Folder(output, session) as folder, listen(port) as listener:
        console.notice("\n".join(collect_with_notes(folder, given)))
        desk = Desk(Ledger(folder, console.say))
        open_session = functools.partial(_trainers_session, file, config, os.getpid())
        refits = Refits(desk, open_session, functools.partial(_write, job, config), console.notice)
        with closing(desk.ledger), serving(page_app(desk, refits), listener) as link, refits:
            yield link


def _trainers_session(file: UserFile, config: Settings, parent: int) -> Session:
    follow_parent(parent)
    session = Session(file, config)
    session.workbench.studies = studies_of(open_store(config["tracking"]), session.recipe)
    return session


def _write(job: Job, config: Settings, folder: files.Folder) -> list[str]:
    session = folder.session
    current, lines = session.settled_round(), list[str]()
    run_id, model = store_round(open_store(config["tracking"]), job, session, current)
    batch = current.ask(session.recipe.budget)
    write_round(folder, current, batch, lines.append, choices=job.choices, model=model)
    lines += [
        f"{folder.path / files.LABELED}: every row, with its label.",
        f"{folder.path / files.REPORT}: how far to trust the labels.",
    ]
    if model:
        return [*lines, f"The model, for new rows: task=predict model={run_id}"]
    return [*lines, "There is no model until two classes have a label."]
