"""The report as a folder of files."""

from pathlib import Path

import pandas as pd

from ssl_exp.io.atomic import write_atomically
from ssl_exp.io.spreadsheet import write_csv
from ssl_exp.report import statistics
from ssl_exp.report.names import AXES
from ssl_exp.report.page import TEMPLATES, render
from ssl_exp.report.report import Report
from ssl_exp.report.text_table import as_latex, as_markdown

WRITTEN = (
    "report.html",
    "tables.md",
    "tables.tex",
    "results.csv",
    "verdicts.csv",
    "replication.csv",
)
_FIGURES = ["n_labeled", "test_f1", "baseline_f1", "ceiling_f1", "gain", "low", "high", "seeds"]
_FIGURES += ["won", "p", "p_holm", "detectable", "gain_average_precision", "verdict", "shift"]


def write_report(report: Report, folder: Path) -> Path:
    """Write the page, the tables and the plots, and return the page's path."""
    tables = report.all_tables()
    texts = {
        "report.html": render(TEMPLATES / "report.html", report=report, statistics=statistics),
        "tables.md": "\n\n".join(map(as_markdown, tables)),
        "tables.tex": "\n\n".join(
            [r"% Needs \usepackage{booktabs,longtable}", *map(as_latex, tables)]
        ),
    }
    for name, text in texts.items():
        write_atomically(folder / name, f"{text}\n".encode())
    write_csv(report.runs.plain_table(), folder / "results.csv")
    write_csv(_verdicts(report.summary), folder / "verdicts.csv")
    if report.thesis:
        write_csv(report.thesis[1], folder / "replication.csv")
    for section in report.sections:
        for number, figure in enumerate(section.figures, start=1):
            name = section.name if number == 1 else f"{section.name}-{number}"
            write_atomically(folder / "plots" / f"{name}.png", figure.png)
    return folder / "report.html"


def _verdicts(summary: pd.DataFrame) -> pd.DataFrame:
    axes = [axis for axis in AXES if (summary[axis] != "").any()]
    table = summary[[*axes, "fraction", *_FIGURES]].astype({"seeds": "Int64", "won": "Int64"})
    return table.rename(columns={"gain": "gain_f1", "shift": "threshold_shift"})
