"""task=report: whether the unlabeled rows helped, as a verdict, a page and tables."""

from pathlib import Path

from ssl_exp.console import Console
from ssl_exp.errors import InputError
from ssl_exp.report.files import write_report
from ssl_exp.report.report import Report
from ssl_exp.report.terminal import brief
from ssl_exp.sweep.request import Request
from ssl_exp.tracking.location import without_password
from ssl_exp.tracking.store import open_store

DEFAULT_FOLDER = "report"


def main(request: Request) -> None:
    config = request.single()
    store = open_store(config["tracking"], create=False)
    arguments = [
        without_password(text)
        for text in request.overrides
        if text.lstrip("+").startswith("tracking")
    ]
    if request.config_dir:
        arguments.append(f"--config-dir={request.config_dir}")
    report = Report(store, store.location.experiment, arguments)
    console = Console()
    console.say(brief(report))
    folder = Path(
        str(DEFAULT_FOLDER if config["output"] is None else config["output"])
    ).expanduser()
    try:
        page = write_report(report, folder)
    except OSError as error:
        raise InputError(
            f"The report cannot be written to {folder}: {error.strerror}. Name another folder "
            "with output=<folder>."
        ) from error
    console.say(f"\nThe plots and tables are in {page}")
