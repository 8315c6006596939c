"""The tables that a paper wants: methods by data sets, and one method against each rival."""

import pandas as pd

from ssl_exp.errors import InputError, did_you_mean
from ssl_exp.report.comparisons import against_one
from ssl_exp.report.headline_setting import nearest_slice
from ssl_exp.report.names import BASELINE, LABELS_ALONE, describe_slice
from ssl_exp.report.score_tables import NOT_RUN, best_first, mean_table, scores_by_seed
from ssl_exp.report.statistics import ALPHA
from ssl_exp.report.text_table import Cell, TextTable
from ssl_exp.report.verdict_tables import number, score_name


class Paper:
    """The tables of the setting that leads. If it has one method, they compare its strategies.

    Attributes
    ----------
    axis : {"ssl_method", "query"}
    chosen : str
        The name on that axis which is tested against each rival.
    tests : list of DataFrame
        For each table, a row for each rival in each column; `gain` is the chosen one's lead.
    """

    def __init__(
        self, finished: pd.DataFrame, summary: pd.DataFrame, leader: pd.DataFrame, typed: str | None
    ) -> None:
        self._finished, self.axis, self._across = finished, "ssl_method", ["amount"]
        rows = nearest_slice(summary, leader, ["dataset", "ssl_method", "amount"])
        if rows["ssl_method"].nunique() == 1 and rows["option.query"].iloc[0] != "none":
            self.axis, self._across = "query", ["amount", "budget"]
            asked = summary[summary["option.query"] != "none"]
            rows = nearest_slice(asked, leader, ["dataset", "query", *self._across])
        self.chosen, self._parts = self._choose(rows, typed), self._with_columns(rows)
        self.tests = [
            tests.assign(gain=-tests["gain"], low=-tests["high"], high=-tests["low"])
            for tests in (
                against_one(finished, part, self.axis, self.chosen) for part in self._parts
            )
        ]

    def tables(self) -> list[TextTable]:
        what, tables = "strategy" if self.axis == "query" else "method", []
        for rows, tests in zip(self._parts, self.tests, strict=True):
            varied = [axis for axis in ("dataset", *self._across) if rows[axis].nunique() > 1]
            place = f"{describe_slice(rows, self.axis, *varied)}."
            scores = scores_by_seed(self._finished, rows, self.axis)
            tables.append(
                mean_table(scores, what, f"Test {score_name(rows)} of each {what}", place)
            )
            tables += [self._rival_table(tests, place)] if len(tests) else []
        return tables

    def _choose(self, rows: pd.DataFrame, typed: str | None) -> str:
        """The one that `compare=` names; by default, the one with the best mean rank."""
        names = list(rows[self.axis].unique())
        if typed is None:
            columns = ["dataset", *self._across]
            means = rows.pivot(index=self.axis, columns=columns, values="test_score")
            return min(best_first(means), key=lambda name: name == BASELINE)
        variants = rows.loc[rows[f"option.{self.axis}"] == typed, self.axis].unique()
        if typed in names or len(variants) == 1:
            return typed if typed in names else variants[0]
        raise InputError(
            f"compare must be a line of the report's table of scores ({', '.join(names)}), "
            f"not {typed!r}.{did_you_mean(typed, names)}"
        )

    def _with_columns(self, rows: pd.DataFrame) -> list[pd.DataFrame]:
        """The rows of each table, with the `column` that each belongs to.

        Data sets go across, in a table for each amount of labels. With one data set, amounts do.
        """
        amounts = rows.groupby(self._across, sort=False)
        if rows["dataset"].nunique() == 1:
            names = amounts["label_counts"].transform("first")
            if names.nunique() < amounts.ngroups:  # such as budgets that round to as many rows
                names += ", " + rows[self._across].agg(", ".join, axis=1)
            return [rows.assign(column=names).sort_values("n_labeled", kind="stable")]
        if len(rows[["dataset", *self._across]].drop_duplicates()) == rows["dataset"].nunique():
            return [rows.assign(column=rows["dataset"])]
        return [part.assign(column=part["dataset"]) for _, part in amounts][::-1]

    def _rival_table(self, tests: pd.DataFrame, place: str) -> TextTable:
        clear = tests["p_holm"] < ALPHA
        tests = tests.assign(won=clear & (tests["gain"] > 0), lost=clear & (tests["gain"] < 0))
        columns, body = list(tests["column"].unique()), []
        for rival in tests.groupby(self.axis)["gain"].mean().sort_values().index:
            own = tests[tests[self.axis] == rival]
            cells = {
                row.column: Cell(
                    number(row.gain, "+") + "*" * (row.won or row.lost),
                    "good" * row.won + "bad" * row.lost,
                    f"p = {row.p_holm:.2g}" if len(columns) <= 3 and pd.notna(row.p_holm) else "",
                )
                for row in own.itertuples()
            }
            won, lost = own["won"].sum(), own["lost"].sum()
            counts = Cell(f"{won} / {len(own) - won - lost} / {lost}")
            name = Cell(LABELS_ALONE if rival == BASELINE else rival)
            body.append([name, *(cells.get(column, NOT_RUN) for column in columns), counts])
        caption = (
            f"{place} The lead of {self.chosen} in {score_name(tests)}, paired by seed. A star "
            f"marks p < {ALPHA} after Holm's correction within the column."
        )
        header, aligned = ["rival", *columns, "won / tied / lost"], "l" + "r" * (len(columns) + 1)
        return TextTable(f"{self.chosen} against each rival", header, body, aligned, caption)
