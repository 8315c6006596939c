"""Which rows each plot of a data set shows, and what its caption says."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import pandas as pd

from ssl_exp.errors import InputError
from ssl_exp.report.headline_setting import nearest_slice
from ssl_exp.report.names import AXES, BASELINE, describe, without
from ssl_exp.report.plots.calibration import calibration_plot
from ssl_exp.report.plots.cost import cost_plot
from ssl_exp.report.plots.heat import classifiers_plot, outliers_plot
from ssl_exp.report.plots.labels import labels_plot
from ssl_exp.report.plots.queries import queries_plot
from ssl_exp.report.plots.silhouette import silhouette_plot
from ssl_exp.report.source import Source
from ssl_exp.report.text_table import TextTable
from ssl_exp.report.verdict_tables import contrast_table, score_name
from ssl_exp.report.verdicts import contrast

_STAR = "A star marks a difference that passes the test."


@dataclass(frozen=True)
class Captioned:
    """A plot, with the setting that it shows (`place`) and perhaps a table of its figures."""

    png: bytes
    place: str
    caption: str
    table: TextTable | None = None


def place(rows: pd.DataFrame, *free: str) -> str:
    return describe(rows.iloc[0], without(AXES, *free))


class Figures:
    """Each method draws one kind of plot near a leading context, or None if no runs suit it."""

    def __init__(self, source: Source, finished: pd.DataFrame, summary: pd.DataFrame) -> None:
        self.source, self.finished, self.summary = source, finished, summary
        self.notices: list[str] = []

    def kinds(self) -> list[tuple[str, str, Callable[[pd.DataFrame], Captioned | None]]]:
        """The name, the heading and the maker of each kind of plot."""
        return [
            ("labels", "What more labels would bring", self.labels),
            ("classifiers", "Method by classifier", self.classifiers),
            ("queries", "Which rows to label", self.queries),
            ("rounds", "Querying in rounds", self.rounds),
            ("outliers", "Removing outliers", self.outliers),
            ("silhouette", "The clusters", self.silhouette),
            ("calibration", "What a confidence means", self.calibration),
            ("time", "Quality against time", self.time),
        ]

    def labels(self, leader: pd.DataFrame) -> Captioned | None:
        several = leader["runs"].max() > 1
        caption = "Means over the seeds, with one standard deviation." if several else "One seed."
        caption += " The ceiling is the same classifier with every training label."
        png = labels_plot(leader, score_name(leader))
        return Captioned(png, place(leader, "amount", "ssl_method"), caption)

    def classifiers(self, leader: pd.DataFrame) -> Captioned | None:
        free = ("ssl_method", "classifier")
        rows = nearest_slice(self.summary, leader, free, varied="classifier")
        if rows.empty:
            return None
        caption = (
            f"Mean test {score_name(rows)}; green where a method gains on the labels alone, and "
            f"red where it loses. {_STAR} A gain over a weak classifier may still fall short of "
            "a strong one on the labels alone."
        )
        return Captioned(classifiers_plot(rows), place(rows, *free), caption)

    def queries(self, leader: pd.DataFrame) -> Captioned | None:
        free = ("ssl_method", "query", "budget")
        rows = nearest_slice(self._near_queries, leader, free)
        if rows.empty:
            return None
        asked = rows[rows["option.query"] != "none"].assign(line=rows["query"])
        starts = rows[rows["option.query"] == "none"].drop(columns="option.query")
        starts = starts.merge(asked[["ssl_method", "line", "option.query"]].drop_duplicates())
        png = queries_plot(pd.concat([starts.assign(n_queried=0), asked]), score_name(rows))
        tests = self.against_random[self.against_random.index.isin(rows.index)]
        if tests.empty:
            caption = "Add query=random to the sweep to see whether a strategy beats chance."
            return Captioned(png, place(rows, *free), f"Means over the seeds. {caption}")
        table = contrast_table(tests, free, "Each strategy against random picks of as many rows")
        caption = "Means over the seeds. A strategy is worth using where it is above random."
        return Captioned(png, place(rows, *free), caption, table)

    def rounds(self, leader: pd.DataFrame) -> Captioned | None:
        free = ("ssl_method", "query", "budget")
        asked = self.summary[self.summary["option.query"] != "none"]
        if asked.empty:
            return None
        curves = self._round_curves
        rows = nearest_slice(_beside(asked, asked.index.isin(curves.index), free), leader, free)
        if rows.empty:
            return None
        several = rows["budget"].nunique() > 1
        rows["line"] = rows["query"] + (", budget " + rows["budget"] if several else "")
        points = rows[["ssl_method", "option.query", "line"]].join(curves, how="inner")
        at_once = rows[~rows.index.isin(curves.index) & (rows["option.query"] == "random")]
        png = queries_plot(pd.concat([points, at_once]), score_name(rows))
        caption = "The score after each round, as a mean over the seeds."
        if not (rows["option.query"] == "random").any():
            caption += " Add query=random to the sweep to see whether a strategy beats chance."
        return Captioned(png, place(rows, *free), caption)

    def outliers(self, leader: pd.DataFrame) -> Captioned | None:
        free = ("ssl_method", "amount")
        tests = nearest_slice(self._against_keeping, leader, free)
        if tests.empty:
            return None
        caption = (
            f"The change in test {score_name(tests)} when unlabeled outliers are dropped, paired "
            f"by seed. {_STAR}"
        )
        table = contrast_table(tests, free, "Dropping outliers against keeping them")
        return Captioned(outliers_plot(tests), place(tests, *free), caption, table)

    def silhouette(self, leader: pd.DataFrame) -> Captioned | None:
        runs = self.finished[self.finished["tags.ssl_exp.silhouette"].notna()]
        runs = runs[runs["dataset"] == leader["dataset"].iloc[0]]
        if runs.empty:
            return None
        run = runs.iloc[-1]
        try:
            found = self.source.read_json(run["run_id"], "silhouette.json")
        except InputError:
            self.notices.append(
                f"The silhouette plot is left out: the files of run {run['run_id']} cannot be read."
            )
            return None
        caption = (
            f"{len(found['clusters']):,} clusters are drawn; {found['noise_share']:.1%} of the "
            "rows are noise. A row near 1 lies well inside its cluster, and one below 0 is "
            "nearer to another."
        )
        where = f"{run['dataset']}, seed {run['seed']}: {found['clustering']}"
        return Captioned(silhouette_plot(found["clusters"], found["mean"]), where, caption)

    def calibration(self, leader: pd.DataFrame) -> Captioned | None:
        rows = self.summary[self.summary["option.classifier"] == "auto"]
        if rows.empty:
            return None
        rows = rows[rows.index.isin(self._calibration_bins["config"])]
        rows = nearest_slice(rows, leader, ["ssl_method"])
        if rows.empty:
            return None
        best = rows.nlargest(1, "test_f1")
        bins = self._calibration_bins[self._calibration_bins["config"] == best.index[0]]
        count = bins.groupby("step")["count"].sum()
        confidence, accuracy = (
            (bins[name] * bins["count"]).groupby(bins["step"]).sum() / count
            for name in ("confidence", "accuracy")
        )
        caption = (
            "The test rows of all seeds. On the dashed line, nine in ten of the rows that were "
            "given 0.9 are right."
        )
        return Captioned(calibration_plot(confidence, accuracy, count), place(best), caption)

    def time(self, leader: pd.DataFrame) -> Captioned | None:
        rows = nearest_slice(leader[leader["seconds"] > 0], leader, ["ssl_method"], "ssl_method")
        if rows.empty:
            return None
        caption = (
            "The time of a whole run, as if it ran alone. The gray line is the best score to be "
            "had in that time."
        )
        return Captioned(cost_plot(rows, score_name(rows)), place(rows, "ssl_method"), caption)

    @cached_property
    def _near_queries(self) -> pd.DataFrame:
        """The settings that have queries; if any has the random control, only those."""
        asked, control = (
            self.summary["option.query"].ne("none"),
            self.summary["option.query"].eq("random"),
        )
        return _beside(
            self.summary, control if control.any() else asked, ("ssl_method", "query", "budget")
        )

    @cached_property
    def against_random(self) -> pd.DataFrame:
        return contrast(self.finished, self.summary, "query", "random")

    @cached_property
    def _against_keeping(self) -> pd.DataFrame:
        methods = self.summary[self.summary["ssl_method"] != BASELINE]
        return contrast(self.finished, methods, "outlier", "none")

    @cached_property
    def _round_curves(self) -> pd.DataFrame:
        """Means by round, not by step: a share of the rows is a different number for each seed."""
        points = self._series("round_test_f1").sort_values("step")
        rounds = points.groupby(["config", points.groupby("run_id").cumcount()])
        return rounds.agg(n_queried=("step", "mean"), test_f1=("value", "mean")).droplevel(1)

    @cached_property
    def _calibration_bins(self) -> pd.DataFrame:
        confidence, accuracy, count = (
            self._series(f"calibration_{name}").rename(columns={"value": name})
            for name in ("confidence", "accuracy", "count")
        )
        return confidence.merge(accuracy).merge(count)

    def _series(self, name: str) -> pd.DataFrame:
        points = self.source.series(name)[["run_id", "step", "value"]]
        return points.merge(self.finished[["run_id", "config"]])


def _beside(rows: pd.DataFrame, chosen: pd.Series, free: tuple[str, ...]) -> pd.DataFrame:
    """The rows that differ from a chosen one on the free axes alone."""
    marked = rows.assign(chosen=chosen)
    return rows[marked.groupby(without(AXES, *free))["chosen"].transform("max")]
