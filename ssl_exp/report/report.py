"""Everything that the report says about an experiment."""

from collections.abc import Sequence
from functools import cached_property

import pandas as pd

from ssl_exp.report import answer, headline_setting, replication, sections
from ssl_exp.report.commands import seed_commands
from ssl_exp.report.figures import Figures
from ssl_exp.report.missing_runs import missing_run_tables
from ssl_exp.report.names import counted, describe
from ssl_exp.report.runs import select_runs
from ssl_exp.report.source import Source
from ssl_exp.report.statistics import WANTED_SEEDS
from ssl_exp.report.text_table import TextTable
from ssl_exp.report.verdict_tables import tally_table, verdict_grid, verdict_table
from ssl_exp.report.verdicts import summarize

_MOST_DETAILED_ROWS = 16
_MOST_FOLDED_ROWS = 500


class Report:
    """The findings of an experiment. `arguments` are added to the commands that it prints.

    Attributes
    ----------
    summary : DataFrame
        A row per configuration.
    contexts, front, rest : list of DataFrame
        The summary's rows by context: all, those that the answer rests on, and the others.
    """

    def __init__(self, source: Source, experiment: str, arguments: Sequence[str] = ()) -> None:
        self.experiment = experiment
        self.runs = select_runs(source.results())
        self.summary = summarize(self.runs.finished)
        self.contexts = headline_setting.by_prominence(self.summary)
        self.front = headline_setting.up_front(self.contexts)
        self.rest = [rows for rows in self.contexts if all(rows is not own for own in self.front)]
        shown = pd.concat(self.front)
        self.headline = answer.headline(shown)
        self.findings = [(describe(rows.iloc[0]), answer.findings(rows)) for rows in self.front]
        self.elsewhere = answer.elsewhere(self.summary, shown)
        self.cautions = answer.cautions(self.summary)
        self.missing_runs = missing_run_tables(self.runs)
        self.figures = Figures(source, self.runs.finished, self.summary)
        self.queries = answer.about_queries(self.figures.against_random)

        # Unless the answer itself lacks seeds, the commands wait at the end of the page.
        self.seeds_are_urgent = bool((shown["seeds"] < WANTED_SEEDS).any())
        self.commands = seed_commands(self.summary, arguments)
        self.seeds_note = answer.seeds_note(self.summary) if self.commands else ""

    @property
    def size(self) -> str:
        finished = self.runs.finished
        return f"{counted(len(finished), 'run')}, {counted(finished['seed'].nunique(), 'seed')}"

    @cached_property
    def verdict_tables(self) -> list[tuple[TextTable, TextTable | None]]:
        """For each context up front: the table to show, and the full one if that is only brief."""
        return [
            (verdict_grid(rows), verdict_table(rows))
            if rows["verdict"].count() > _MOST_DETAILED_ROWS and rows["amount"].nunique() > 1
            else (verdict_table(rows), None)
            for rows in self.front
        ]

    @cached_property
    def other_tables(self) -> list[TextTable]:
        large = len(self.summary) > _MOST_FOLDED_ROWS
        grids = [
            verdict_grid(rows) if large and rows["verdict"].count() else verdict_table(rows)
            for rows in self.rest
        ]
        return sorted(grids, key=lambda grid: grid.title)

    @cached_property
    def tallies(self) -> list[TextTable]:
        if not self.elsewhere:
            return []
        tested = self.summary.dropna(subset="verdict")
        axes = [axis for axis in ("ssl_method", "classifier") if tested[axis].nunique() > 1]
        return [tally_table(tested, axis) for axis in axes]

    @cached_property
    def thesis(self) -> tuple[pd.DataFrame, pd.DataFrame] | None:
        """The thesis's configurations, and its figures beside ours, if any was measured."""
        rows = replication.thesis_rows(self.summary)
        if rows.empty:
            return None
        figures = replication.beside_published(rows)
        return (rows, figures) if figures["measured"].notna().any() else None

    @cached_property
    def sections(self) -> list[sections.Section]:
        found = [
            sections.ranking_section(self.summary, self.front[0]),
            *sections.plot_sections(self.figures, headline_setting.leaders(self.contexts)),
            sections.replication_section(*self.thesis) if self.thesis else None,
        ]
        return [section for section in found if section]

    def all_tables(self) -> list[TextTable]:
        tables = [table for pair in self.verdict_tables for table in pair]
        for section in self.sections:
            tables += [*(figure.table for figure in section.figures), *section.tables]
        return [
            table
            for table in [*tables, *self.tallies, *self.other_tables, *self.missing_runs]
            if table
        ]
