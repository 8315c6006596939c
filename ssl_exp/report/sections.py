"""The parts of the page that follow the verdicts."""

from dataclasses import dataclass, field

import pandas as pd

from ssl_exp.report import replication
from ssl_exp.report.exhibits import Exhibit, Exhibits, place
from ssl_exp.report.focus import nearest_slice
from ssl_exp.report.names import counted, listed
from ssl_exp.report.plots.agreement import agreement_plot
from ssl_exp.report.plots.ranks import ranks_plot
from ssl_exp.report.ranking import rank_methods, scores_by_dataset
from ssl_exp.report.statistics import ALPHA
from ssl_exp.report.table import Table

_MOST_PLOTS_OF_A_KIND = 8


@dataclass(frozen=True)
class Section:
    """The page shows the first exhibit and the first table, and folds the others."""

    name: str
    title: str
    exhibits: list[Exhibit]
    intro: str = ""
    tables: list[Table] = field(default_factory=list)


def plot_sections(exhibits: Exhibits, leaders: list[pd.DataFrame]) -> list[Section]:
    sections: list[Section] = []
    drawn, left = leaders[:_MOST_PLOTS_OF_A_KIND], leaders[_MOST_PLOTS_OF_A_KIND:]
    intro = f"Plots are drawn for {len(drawn)} of the {len(leaders)} data sets." if left else ""
    for name, title, make in exhibits.kinds():
        if made := [exhibit for leader in drawn if (exhibit := make(leader))]:
            sections.append(Section(name, title, made, "" if sections else intro))
    return sections


def ranking_section(summary: pd.DataFrame, leader: pd.DataFrame) -> Section | None:
    rows = nearest_slice(summary, leader, ["dataset", "ssl_method", "amount"], varied="dataset")
    exhibits: list[Exhibit] = []
    for _, part in reversed(list(rows.groupby("amount", sort=False))):
        scores = scores_by_dataset(part)
        if min(scores.shape) < 2 or len(exhibits) == _MOST_PLOTS_OF_A_KIND:
            continue
        ranking = rank_methods(scores)
        caption = f"Ranks by mean test F1 on {listed(scores.index)}. "
        if ranking.friedman is not None:
            differ = "the methods differ" if ranking.friedman < ALPHA else "no difference is shown"
            caption += f"Friedman's test gives p = {ranking.friedman:.2g}: {differ}. "
        caption += (
            "A bar joins methods that Wilcoxon's test with Holm's correction cannot tell apart."
        )
        if 2 ** (1 - len(scores)) * len(ranking.pairs) >= ALPHA:
            caption += f" With only {counted(len(scores), 'data set')}, it can tell none apart."
        where = place(part, "dataset", "ssl_method")
        table = ranking.table(f"Pairs of methods over {len(scores)} data sets: {where}")
        exhibits.append(Exhibit(ranks_plot(ranking), where, caption, table))
    return Section("ranks", "Over several data sets", exhibits) if exhibits else None


def replication_section(rows: pd.DataFrame, figures: pd.DataFrame) -> Section:
    """`rows` are those of `thesis_rows`, and `figures` those of `beside_published`."""
    distance = figures["difference"].abs().dropna()
    intro = (
        f"Of the {len(figures):,} figures in Andreea Bocancea's thesis, Supervised Classification "
        f"Leveraging Refined Unlabeled Data (2015), these runs measure {len(distance):,}, and "
        f"{(distance <= replication.CLOSE).sum():,} of those are within {replication.CLOSE}."
    )
    first = rows.iloc[0]
    if first["option.dataset"] != replication.PUBLISHED_DATASET:
        intro += (
            f" This is no replication: the thesis used dataset={replication.PUBLISHED_DATASET}, "
            f"and these runs used {first['dataset']}."
        )
    caption = (
        f"A point for each figure; the band is {replication.CLOSE} either way. In the tables, "
        "blue is above the band and orange below it."
    )
    where = place(rows, "classifier", "outlier", "query", "budget", "amount", "ssl_method")
    exhibit = Exhibit(agreement_plot(figures, replication.CLOSE), where, caption)
    tables = [replication.agreement_table(figures), *replication.published_tables(figures)]
    return Section("replication", "Beside the thesis", [exhibit], intro, tables)
