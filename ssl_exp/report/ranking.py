"""Methods ranked over several data sets: the tests of Friedman, Wilcoxon and Holm."""

import itertools
from dataclasses import dataclass

import pandas as pd

from ssl_exp.report.names import BASELINE, LABELS_ALONE
from ssl_exp.report.statistics import ALPHA, holm
from ssl_exp.report.text_table import Cell, TextTable


@dataclass(frozen=True)
class Ranking:
    """Mean ranks from the best; Friedman's p-value, from three methods up; a row per pair."""

    ranks: pd.Series
    friedman: float | None
    pairs: pd.DataFrame

    def alike(self) -> list[tuple[str, str]]:
        """The first and last method of each longest stretch in which no two differ."""
        names = list(self.ranks.index)
        overall = self.friedman is None or self.friedman < ALPHA
        clear = self.pairs[(self.pairs["p_holm"] < ALPHA) & overall]
        apart = set(zip(clear["better"], clear["worse"], strict=True))
        stretches, reached = [], 0
        for start in range(len(names)):
            end = start
            while end + 1 < len(names) and not any(
                (name, names[end + 1]) in apart for name in names[start : end + 1]
            ):
                end += 1
            if end > max(start, reached):
                stretches.append((names[start], names[end]))
                reached = end
        return stretches

    def table(self, title: str) -> TextTable:
        rows = [
            [Cell(better), Cell(worse), Cell(f"{won}"), Cell(f"{p:.3g}"), Cell(f"{p_holm:.3g}")]
            for better, worse, won, p, p_holm in self.pairs.itertuples(index=False)
        ]
        header = ["higher rank", "lower rank", "data sets won", "Wilcoxon p", "p after Holm"]
        return TextTable(title, header, rows, "llrrr")


def scores_by_dataset(rows: pd.DataFrame) -> pd.DataFrame:
    """Mean scores, with data sets down and the methods that all of them have across.

    Variants of one data set are no independent evidence, so only one of them is kept.
    """
    source = rows["dataset"].str.replace(r"( \(.*\))?( #\w+)?$", "", regex=True)
    rows = rows[rows["dataset"] == rows.groupby(source)["dataset"].transform("first")]
    scores = rows.pivot(index="dataset", columns="ssl_method", values="test_score")
    baseline = rows.sort_values("runs").groupby("dataset")["alone"].last()
    scores[BASELINE] = scores.get(BASELINE, baseline).fillna(baseline)
    return scores.dropna(axis=1).rename(columns={BASELINE: LABELS_ALONE})


def rank_methods(scores: pd.DataFrame) -> Ranking:
    from scipy import stats

    ranks = scores.rank(axis=1, ascending=False).mean().sort_values(kind="stable")
    friedman = None
    if len(ranks) > 2:
        all_tied = (scores.nunique(axis=1) == 1).all()
        friedman = 1.0 if all_tied else stats.friedmanchisquare(*scores.to_numpy().T).pvalue
    rows = []
    for better, worse in itertools.combinations(ranks.index, 2):
        lead = (scores[better] - scores[worse]).to_numpy()
        p = stats.wilcoxon(lead[lead != 0]).pvalue if lead.any() else 1.0
        rows.append((better, worse, (lead > 0).sum(), p))
    pairs = pd.DataFrame(rows, columns=["better", "worse", "won", "p"])
    pairs["p_holm"] = holm(pairs["p"], pd.Series(0, pairs.index))
    return Ranking(ranks, friedman, pairs)
