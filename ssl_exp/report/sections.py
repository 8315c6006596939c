"""The parts of the page that follow the verdicts."""

from dataclasses import dataclass, field

import pandas as pd

from ssl_exp.errors import listed
from ssl_exp.report import replication
from ssl_exp.report.figures import Captioned, Figures
from ssl_exp.report.headline_setting import nearest_slice
from ssl_exp.report.names import counted, describe_slice
from ssl_exp.report.plots.agreement import agreement_plot
from ssl_exp.report.plots.ranks import ranks_plot
from ssl_exp.report.plots.style import as_files
from ssl_exp.report.ranking import rank_methods, scores_by_dataset
from ssl_exp.report.statistics import ALPHA
from ssl_exp.report.text_table import TextTable

_MOST_PLOTS_OF_A_KIND = 8


@dataclass(frozen=True)
class Section:
    """The page shows the first figure and `open_tables` tables, and folds the others."""

    name: str
    title: str
    figures: list[Captioned]
    intro: str = ""
    tables: list[TextTable] = field(default_factory=list)
    open_tables: int = 1


def plot_sections(figures: Figures, leaders: list[pd.DataFrame]) -> list[Section]:
    sections: list[Section] = []
    drawn, left = leaders[:_MOST_PLOTS_OF_A_KIND], leaders[_MOST_PLOTS_OF_A_KIND:]
    intro = f"Plots are drawn for {len(drawn)} of the {len(leaders)} data sets." if left else ""
    for name, title, make in figures.kinds():
        if made := [figure for leader in drawn if (figure := make(leader))]:
            sections.append(Section(name, title, made, "" if sections else intro))
    return sections


def ranking_section(summary: pd.DataFrame, leader: pd.DataFrame) -> Section | None:
    rows = nearest_slice(summary, leader, ["dataset", "ssl_method", "amount"], varied="dataset")
    figures: list[Captioned] = []
    for _, part in reversed(list(rows.groupby("amount", sort=False))):
        scores = scores_by_dataset(part)
        if min(scores.shape) < 2 or len(figures) == _MOST_PLOTS_OF_A_KIND:
            continue
        ranking = rank_methods(scores)
        caption = f"Ranks by mean test {part['score_name'].iloc[0]} on {listed(scores.index)}. "
        if ranking.friedman is not None:
            differ = "the methods differ" if ranking.friedman < ALPHA else "no difference is shown"
            caption += f"Friedman's test gives p = {ranking.friedman:.2g}: {differ}. "
        caption += (
            "A bar joins methods that Wilcoxon's test with Holm's correction cannot tell apart."
        )
        if 2 ** (1 - len(scores)) * len(ranking.pairs) >= ALPHA:
            caption += f" With only {counted(len(scores), 'data set')}, it can tell none apart."
        where = describe_slice(part, "dataset", "ssl_method")
        table = ranking.table(f"Pairs of methods over {len(scores)} data sets: {where}")
        figures.append(Captioned(as_files(ranks_plot, ranking), where, caption, table))
    return Section("ranks", "Over several data sets", figures) if figures else None


def replication_section(rows: pd.DataFrame, published: pd.DataFrame) -> Section:
    """`rows` are those of `thesis_rows`, and `published` those of `beside_published`."""
    distance = published["difference"].abs().dropna()
    intro = (
        f"Of the {len(published):,} figures in Andreea Bocancea's thesis, Supervised "
        "Classification Leveraging Refined Unlabeled Data (2015), these runs measure "
        f"{len(distance):,}, and {(distance <= replication.CLOSE).sum():,} of those are within "
        f"{replication.CLOSE}."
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
    where = describe_slice(rows, "classifier", "outlier", "query", "budget", "amount", "ssl_method")
    figure = Captioned(as_files(agreement_plot, published, replication.CLOSE), where, caption)
    tables = [replication.agreement_table(published), *replication.published_tables(published)]
    return Section("replication", "Beside the thesis", [figure], intro, tables)
