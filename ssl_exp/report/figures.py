"""Which rows each plot of a data set shows, and what its caption says."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import pandas as pd

from ssl_exp.errors import InputError
from ssl_exp.report.comparisons import contrast
from ssl_exp.report.headline_setting import nearest_slice
from ssl_exp.report.names import AXES, BASELINE, LABELS_ALONE, describe_slice, without
from ssl_exp.report.plots.calibration import calibration_figure
from ssl_exp.report.plots.cost import cost_plot
from ssl_exp.report.plots.curves import CEILING, REFERENCE, curves_plot, labels_plot
from ssl_exp.report.plots.heat import classifiers_plot, outliers_plot
from ssl_exp.report.plots.silhouette import silhouette_plot
from ssl_exp.report.plots.style import as_files, looks
from ssl_exp.report.score_tables import area_table, scores_by_seed
from ssl_exp.report.text_table import TextTable
from ssl_exp.report.verdict_tables import contrast_table, score_name
from ssl_exp.tracking.store import Store

_STAR = "A star marks a difference that passes the test."
_BAND = "Means over the seeds, with one standard deviation."
_ADD_RANDOM = "Add query=random to the sweep to see whether a strategy beats chance."
_OF_QUERIES = ("ssl_method", "query", "budget")


@dataclass(frozen=True)
class Captioned:
    """A plot by file type, with the setting that it shows (`place`) and perhaps a table."""

    files: dict[str, bytes]
    place: str
    caption: str
    table: TextTable | None = None


class Figures:
    """Each method draws one kind of plot near a leading context, or None if no runs suit it."""

    def __init__(self, store: Store, finished: pd.DataFrame, summary: pd.DataFrame) -> None:
        self.store, self.finished, self.summary = store, finished, summary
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
        score, where = score_name(leader), describe_slice(leader, "amount", "ssl_method")
        points = scores_by_seed(self.finished, leader.assign(column=leader["amount"]))
        curves = _means(points, ["line", "column"])
        caption = _BAND if leader["runs"].max() > 1 else "One seed."
        if pd.notna(ceiling := leader["ceiling_score"].where(leader["alone"].notna()).median()):
            ends = curves.drop_duplicates("column")
            curves = pd.concat([curves, ends.assign(line=CEILING, mean=ceiling, deviation=0.0)])
            caption += " The dotted line is the same classifier with every training label."
        table = area_table(points.assign(column=score), "method", where)
        return Captioned(as_files(labels_plot, curves, score), where, caption, table)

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
        return Captioned(as_files(classifiers_plot, rows), describe_slice(rows, *free), caption)

    def queries(self, leader: pd.DataFrame) -> Captioned | None:
        query = self.summary["option.query"]
        wanted = query == "random" if (query == "random").any() else query != "none"
        rows = nearest_slice(_beside(self.summary, wanted), leader, _OF_QUERIES)
        if rows.empty:
            return None
        asked = rows[rows["option.query"] != "none"].assign(line=rows["query"])
        starts = rows[rows["option.query"] == "none"].drop(columns="option.query")
        starts = starts.merge(asked[["ssl_method", "line", "option.query"]].drop_duplicates())
        curves = pd.concat([starts, asked]).rename(columns={"test_score": "mean"})
        files, where = (
            _strategies_plot(curves, score_name(rows)),
            describe_slice(rows, *_OF_QUERIES),
        )
        tests = self.against_random[self.against_random.index.isin(rows.index)]
        if tests.empty:
            return Captioned(files, where, f"{_BAND} {_ADD_RANDOM}")
        title = "Each strategy against random picks of as many rows"
        caption = f"{_BAND} A strategy is worth using where it is above random."
        return Captioned(files, where, caption, contrast_table(tests, _OF_QUERIES, title))

    def rounds(self, leader: pd.DataFrame) -> Captioned | None:
        asked = self.summary[self.summary["option.query"] != "none"]
        if asked.empty:
            return None
        in_rounds = asked.index.isin(self._rounds["config"])
        rows = nearest_slice(_beside(asked, in_rounds), leader, _OF_QUERIES)
        if rows.empty:
            return None
        several = rows["budget"].nunique() > 1
        rows["line"] = rows["query"] + (", budget " + rows["budget"] if several else "")
        names = ["ssl_method", "option.query", "line", "budget"]
        points = self._rounds.join(rows[names], on="config", how="inner")
        is_random = rows["option.query"] == "random"
        at_once = rows[is_random & ~rows.index.isin(points["config"])]
        curves = [_means(points, [*names, "round"]), at_once.rename(columns={"test_score": "mean"})]
        where = describe_slice(rows, *_OF_QUERIES)
        caption = f"The score after each round. {_BAND}" + f" {_ADD_RANDOM}" * (not is_random.any())
        widest = points[points["budget"] == rows.loc[rows["n_queried"].idxmax(), "budget"]]
        column = widest["ssl_method"].replace(BASELINE, LABELS_ALONE)
        table = area_table(widest.assign(column=column), "strategy", where)
        return Captioned(
            _strategies_plot(pd.concat(curves), score_name(rows)), where, caption, table
        )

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
        return Captioned(
            as_files(outliers_plot, tests), describe_slice(tests, *free), caption, table
        )

    def silhouette(self, leader: pd.DataFrame) -> Captioned | None:
        runs = self.finished[self.finished["tags.ssl_exp.silhouette"].notna()]
        runs = runs[runs["dataset"] == leader["dataset"].iloc[0]]
        if runs.empty:
            return None
        run = runs.iloc[-1]
        try:
            found = self.store.read_json(run["run_id"], "silhouette.json")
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
        return Captioned(
            as_files(silhouette_plot, found["clusters"], found["mean"]), where, caption
        )

    def calibration(self, leader: pd.DataFrame) -> Captioned | None:
        rows = self.summary[self.summary["option.classifier"] == "auto"]
        if rows.empty:
            return None
        rows = rows[rows.index.isin(self._calibration_bins["config"])]
        rows = nearest_slice(rows, leader, ["ssl_method"])
        if rows.empty:
            return None
        best = rows.nlargest(1, "test_score")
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
        return Captioned(
            as_files(calibration_figure, confidence, accuracy, count), describe_slice(best), caption
        )

    def time(self, leader: pd.DataFrame) -> Captioned | None:
        rows = nearest_slice(leader[leader["seconds"] > 0], leader, ["ssl_method"], "ssl_method")
        if rows.empty:
            return None
        caption = (
            "The time of a whole run, as if it ran alone. The gray line is the best score to be "
            "had in that time."
        )
        return Captioned(
            as_files(cost_plot, rows, score_name(rows)), describe_slice(rows, "ssl_method"), caption
        )

    @cached_property
    def against_random(self) -> pd.DataFrame:
        return contrast(self.finished, self.summary, "query", "random")

    @cached_property
    def _against_keeping(self) -> pd.DataFrame:
        methods = self.summary[self.summary["ssl_method"] != BASELINE]
        return contrast(self.finished, methods, "outlier", "none")

    @cached_property
    def _rounds(self) -> pd.DataFrame:
        """A row for each round of each run, with its `n_labeled` and `score`."""
        both = pd.concat([self._series("round_test_score"), self._series("round_test_f1")])
        points = both.drop_duplicates(["run_id", "step"]).sort_values("step")  # F1: first release
        runs = self.finished.set_index("run_id")
        at_start = runs["metrics.n_labeled"] - runs["metrics.n_queried"]
        return points.assign(
            # By round, not by step: a share of the rows is a different number for each seed.
            round=points.groupby("run_id").cumcount(),
            n_labeled=points["step"] + points["run_id"].map(at_start),
            score=points["value"],
        )

    @cached_property
    def _calibration_bins(self) -> pd.DataFrame:
        confidence, accuracy, count = (
            self._series(f"calibration_{name}").rename(columns={"value": name})
            for name in ("confidence", "accuracy", "count")
        )
        return confidence.merge(accuracy).merge(count)

    def _series(self, name: str) -> pd.DataFrame:
        points = self.store.series(name)[["run_id", "step", "value"]]
        points = points.astype({"step": int, "value": float})
        return points.merge(self.finished[["run_id", "config", "seed"]])


def _means(points: pd.DataFrame, keys: list[str]) -> pd.DataFrame:
    columns = {"mean": ("score", "mean"), "deviation": ("score", "std")}
    return points.groupby(keys).agg(n_labeled=("n_labeled", "mean"), **columns).reset_index()


def _strategies_plot(curves: pd.DataFrame, score: str) -> dict[str, bytes]:
    by_chance = looks(curves.loc[curves["option.query"] == "random", "line"])
    styles = {name: look | REFERENCE for name, look in by_chance.items()}
    curves = curves.assign(panel=curves["ssl_method"].replace(BASELINE, LABELS_ALONE))
    return as_files(curves_plot, curves, score, styles)


def _beside(rows: pd.DataFrame, chosen: pd.Series) -> pd.DataFrame:
    """The rows that differ from a chosen one in method, query and budget alone."""
    marked = rows.assign(chosen=chosen)
    return rows[marked.groupby(without(AXES, *_OF_QUERIES))["chosen"].transform("max")]
