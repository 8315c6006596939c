"""The report as a folder of files."""

from pathlib import Path

import pandas as pd

from ssl_exp.io.atomic import write_atomically
from ssl_exp.io.spreadsheet import write_csv
from ssl_exp.report import statistics
from ssl_exp.report.names import AXES
from ssl_exp.report.page import TEMPLATES, render
from ssl_exp.report.report import Report
from ssl_exp.report.text_table import as_latex_file, as_markdown

WRITTEN = (
    "report.html",
    "tables.md",
    "tables.tex",
    "results.csv",
    "verdicts.csv",
    "comparisons.csv",
    "replication.csv",
)
_TEST = ["gain", "low", "high", "seeds", "won", "p", "p_holm"]
_VERDICT = ["fraction", "n_labeled", "n_queried", "test_score", "baseline_score", "ceiling_score"]
_VERDICT += [*_TEST, "detectable", "labeled_only_score", "own_gain", "auto_score", "test_f1"]
_VERDICT += ["baseline_f1", "ceiling_f1", "gain_f1", "gain_average_precision", "verdict", "shift"]


def write_report(report: Report, folder: Path) -> Path:
    """Write the page, the tables and the plots, and return the page's path."""
    tables = report.all_tables()
    texts = {
        "report.html": render(TEMPLATES / "report.html", report=report, statistics=statistics),
        "tables.md": "\n\n".join(map(as_markdown, tables)),
        "tables.tex": as_latex_file(tables),
    }
    for name, text in texts.items():
        write_atomically(folder / name, f"{text}\n".encode())
    write_csv(report.runs.plain_table(), folder / "results.csv")
    verdicts = _with_axes(report.summary, _VERDICT)
    names = {"gain": "gain_score", "shift": "threshold_shift"}
    write_csv(verdicts.rename(columns=names), folder / "verdicts.csv")
    if len(comparisons := _comparisons(report)):
        write_csv(comparisons, folder / "comparisons.csv")
    if report.thesis:
        write_csv(report.thesis[1], folder / "replication.csv")
    for section in report.sections:
        for number, figure in enumerate(section.figures, start=1):
            name = section.name if number == 1 else f"{section.name}-{number}"
            for kind, content in figure.files.items():
                write_atomically(folder / "plots" / f"{name}.{kind}", content)
    return folder / "report.html"


def _comparisons(report: Report) -> pd.DataFrame:
    """The chosen method against each rival, and each strategy against random queries."""
    axis, rivals = report.paper.axis, pd.concat(report.paper.tests)
    rivals = rivals.assign(against=f"{axis}=" + rivals[axis], **{axis: report.paper.chosen})
    tests = pd.concat([report.figures.against_random.assign(against="query=random"), rivals])
    tests = tests.drop_duplicates([*AXES, "against"])
    return _with_axes(tests, ["against", "n_labeled", *_TEST]).drop(columns="won")


def _with_axes(rows: pd.DataFrame, columns: list[str]) -> pd.DataFrame:
    axes = [axis for axis in AXES if (rows[axis] != "").any()]
    return rows[[*axes, *columns]].astype({"seeds": "Int64", "won": "Int64"})
