"""task=report: whether the unlabeled rows helped, as a verdict, a page and tables."""

from ssl_exp.config.request import Request
from ssl_exp.console import Console
from ssl_exp.io.output import as_path, output_folder, replacing
from ssl_exp.report.files import WRITTEN, write_report
from ssl_exp.report.report import Report
from ssl_exp.report.terminal import brief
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
    compare = None if config["compare"] is None else str(config["compare"])
    report = Report(store, store.location.experiment, arguments, compare)
    output = DEFAULT_FOLDER if config["output"] is None else config["output"]
    for source in [None, *set(report.runs.plain_table().get("dataset.path", ()))]:
        folder = output_folder(output, WRITTEN, as_path(source))
    console = Console()
    console.say(brief(report))
    with replacing(folder, WRITTEN, "report", console.say):
        page = write_report(report, folder)
    console.say(f"\nThe plots and tables are in {page}")
