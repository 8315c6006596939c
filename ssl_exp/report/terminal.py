"""The report in brief, for a terminal."""

import textwrap
from dataclasses import replace

from ssl_exp.report.report import Report
from ssl_exp.report.statistics import INCONCLUSIVE
from ssl_exp.report.text_table import Cell, TextTable, as_text, one_line

_MOST_TABLES = 4
_MOST_COMMANDS = 3
_MOST_MISSING = 3


def brief(report: Report) -> str:
    blocks = [f"{report.headline}. ({one_line(report.experiment)}: {report.size})"]
    with_tables = len(report.front) <= _MOST_TABLES
    for (place, findings), (table, _) in zip(report.findings, report.verdict_tables, strict=True):
        narrowed = [as_text(_narrowed(table))] if with_tables else []
        blocks.append("\n".join([_said(place, findings), *narrowed]))
    blocks += [_said(*found) for found in report.strategies]
    blocks += [_wrap(text) for text in [report.elsewhere, report.queries, *report.cautions] if text]
    if report.seeds_note and report.seeds_are_urgent:
        commands = _first([f"  {one_line(command)}" for command in report.commands], _MOST_COMMANDS)
        blocks.append("\n".join([_wrap(report.seeds_note), *commands]))
    for missing_runs in report.missing_runs:
        lines = [
            _wrap(": ".join([f"{run}, seed {seeds}", *error]), "  ")
            for run, seeds, *error in missing_runs.lines()[1:]
        ]
        blocks.append("\n".join([f"{missing_runs.title}:", *_first(lines, _MOST_MISSING)]))
    return "\n\n".join(blocks)


def _said(place: str, findings: list[tuple[str, str]]) -> str:
    lines = (_wrap(f"{amount}: {text}", "  ") for amount, text in findings)
    return "\n".join([one_line(place), *lines])


def _narrowed(table: TextTable) -> TextTable:
    """A table without what the findings above it say, and a grid without its commonest word."""
    table = table.trimmed("baseline", "AP gain")
    rows = [[Cell(c.text) if c.detail == INCONCLUSIVE else c for c in row] for row in table.rows]
    caption = f"A gain without a word is {INCONCLUSIVE}." if rows != table.rows else ""
    return replace(table, title="", rows=rows, caption=caption)


def _first(lines: list[str], most: int) -> list[str]:
    more = len(lines) - most
    return [*lines[:most], f"  ... and {more:,} more in the report"] if more > 0 else lines


def _wrap(text: str, indent: str = "") -> str:
    return textwrap.fill(
        one_line(text),
        100,
        initial_indent=indent,
        subsequent_indent=indent * 2,
        break_long_words=False,
        break_on_hyphens=False,
    )
