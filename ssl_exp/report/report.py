"""Everything that the report says about an experiment."""

from collections.abc import Sequence
from functools import cached_property

import pandas as pd

from ssl_exp.report import answer, headline_setting, replication, sections, strategies
from ssl_exp.report.commands import seed_commands
from ssl_exp.report.figures import Figures
from ssl_exp.report.missing_runs import missing_run_tables
from ssl_exp.report.names import counted, describe
from ssl_exp.report.paper import Paper
from ssl_exp.report.runs import select_runs
from ssl_exp.report.text_table import TextTable
from ssl_exp.report.verdict_tables import tally_table, verdict_grid, verdict_table
from ssl_exp.report.verdicts import summarize
from ssl_exp.tracking.store import Store

_MOST_DETAILED_ROWS = 16
_MOST_FOLDED_ROWS = 500


class Report:
    """The findings of an experiment. `arguments` are added to the commands that it prints.

    `compare` names the method that is tested against each rival.

    Attributes
    ----------
    summary : DataFrame
        A row per configuration.
    contexts, front, rest : list of DataFrame
        The summary's rows by context: all, those that the answer rests on, and the others.
    """

    def __init__(
        self,
        store: Store,
        experiment: str,
        arguments: Sequence[str] = (),
        compare: str | None = None,
    ) -> None:
        self.experiment = experiment
        self.runs = select_runs(store.results())
        finished = self.runs.finished
        self.summary = summarize(finished)
        self.contexts = headline_setting.by_prominence(self.summary)
        self.figures = Figures(store, finished, self.summary)
        against_random = self.figures.against_random
        self.strategies = [
            found
            for leader in headline_setting.leaders(self.contexts)
            if (found := strategies.findings(finished, self.summary, against_random, leader))
        ]
        first = headline_setting.up_front(self.contexts)
        shown = pd.concat(first)
        # Where strategies are compared, their verdict says all there is to say of a baseline.
        self.front = [rows for rows in first if rows["verdict"].count() or not self.strategies]
        self.rest = [rows for rows in self.contexts if all(rows is not own for own in self.front)]
        self.headline = (
            answer.headline(shown)
            or strategies.headline(against_random)
            or "No verdict: only the baseline has been run"
        )
        self.findings = [
            (describe(rows.iloc[0]), answer.findings(finished, rows)) for rows in self.front
        ]
        self.elsewhere = answer.elsewhere(self.summary, shown)
        self.cautions = answer.cautions(self.summary)
        self.missing_runs = missing_run_tables(self.runs)
        self.queries = strategies.tally(against_random)
        self.paper = Paper(finished, self.summary, self.contexts[0], compare)

        # Unless the answer itself lacks seeds, the commands wait at the end of the page.
        self.seeds_are_urgent = bool(answer.lacking_runs(shown).any())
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
            sections.Section("scores", "Scores", [], tables=self.paper.tables(), open_tables=2),
            sections.ranking_section(self.summary, self.contexts[0]),
            *sections.plot_sections(self.figures, headline_setting.leaders(self.contexts)),
            sections.replication_section(*self.thesis) if self.thesis else None,
        ]
        return [section for section in found if section]

    def all_tables(self) -> list[TextTable]:
        """The scores first, since a paper is likeliest to want them."""
        tables: list[TextTable | None] = []
        for section in self.sections:
            tables += [*(figure.table for figure in section.figures), *section.tables]
        tables += [table for pair in self.verdict_tables for table in pair]
        return [*filter(None, tables), *self.tallies, *self.other_tables, *self.missing_runs]
