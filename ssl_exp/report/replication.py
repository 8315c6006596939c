"""The thesis's published figures beside the measured ones."""

from pathlib import Path

import pandas as pd

from ssl_exp.report.text_table import Cell, TextTable

CLOSE = 0.03
PUBLISHED_DATASET = "bank"
_PUBLISHED = Path(__file__).parent / "published" / "thesis_tables.csv"
_OPTIONS = ["outlier", "query", "ssl_method", "classifier"]
_KEYS = ["outlier", "query", "budget", "ssl_method", "classifier", "fraction"]
_TITLES = {
    "1": "the observed labels alone",
    "2": "test F1 after each method",
    "3": "test F1 with every label",
    "4": "F1 of the training labels, with and without outliers",
    "5": "test F1 after outlier removal",
    "7": "test F1 after informative queries",
    "8": "test F1 after representative queries",
    "9": "test F1 after hybrid queries",
    "A": "F1 of the training labels after queries",
}


def thesis_rows(summary: pd.DataFrame) -> pd.DataFrame:
    """The configurations of `experiment=thesis`, on one data set and one version of the code."""
    rows = summary[summary["experiment"] == "thesis"]
    if rows.empty:
        return rows

    def merit(part: pd.DataFrame) -> tuple[bool, bool, bool, int, int]:
        first = part.iloc[0]
        published = first["option.dataset"] == PUBLISHED_DATASET
        as_designed = (published, not first["fixed_test"], first["tune"] == "none")
        return (*as_designed, len(part), part["latest"].max())

    return max((part for _, part in rows.groupby(["dataset", "tune", "other", "code"])), key=merit)


def beside_published(rows: pd.DataFrame) -> pd.DataFrame:
    """A row per published figure, with `measured` (a mean over `seeds`) where it was run.

    Where several configurations give a figure, as every classifier does for the training labels,
    it comes from the one with the fewest overridden settings, and then the most seeds.
    """
    published = pd.read_csv(_PUBLISHED, dtype={"table": str, "budget": float})
    published = published.rename(columns={"value": "published"})
    ours = rows.assign(
        **{axis: rows[f"option.{axis}"] for axis in _OPTIONS},
        budget=rows["budget"].astype(float),
        changed=rows["overrides"].fillna("").str.count(r'"\+*\w+\.[\w.]+='),
        seeds=rows["runs"],
    ).sort_values(["changed", "seeds"], ascending=[True, False], kind="stable")
    parts = []
    for (table, metric), part in published.groupby(["table", "metric"], sort=False):
        keys = [key for key in _KEYS if part[key].notna().all()]
        if table == "3":
            metric, keys = "ceiling_f1", ["outlier", "query", "classifier"]
        found = ours.dropna(subset=metric).drop_duplicates(keys)[[*keys, metric, "seeds"]]
        parts.append(part.merge(found.rename(columns={metric: "measured"}), how="left", on=keys))
    figures = pd.concat(parts, ignore_index=True)
    return figures.assign(difference=figures["measured"] - figures["published"])


def agreement_table(figures: pd.DataFrame) -> TextTable:
    rows = []
    for table, part in figures.groupby("table"):
        distance = part["difference"].abs().dropna()
        cells = [f"Table {table}: {_TITLES[table]}", f"{len(distance)} of {len(part)}", "", "", ""]
        if len(distance):
            close = (distance <= CLOSE).mean()
            cells[2:] = f"{close:.0%}", f"{distance.median():.3f}", f"{distance.max():.3f}"
        rows.append([Cell(text) for text in cells])
    header = ["table", "figures measured", f"within {CLOSE}", "median distance", "largest"]
    return TextTable("Agreement with the thesis", header, rows, "lrrrr")


def published_tables(figures: pd.DataFrame) -> list[TextTable]:
    """The thesis's tables, without the rows of which nothing was measured."""
    tables = []
    for table, part in figures.groupby("table"):
        down = [key for key in [*_KEYS[:-1], "metric"] if part[key].nunique() > 1]
        fractions = sorted(part["fraction"].unique())
        lines: dict[tuple[str, ...], dict[float, Cell]] = {}
        for row in part[part.groupby(down)["measured"].transform("count") > 0].to_dict("records"):
            line = lines.setdefault(tuple(str(row[key]) for key in down), {})
            line[row["fraction"]] = _cell(row["measured"], row["published"])
        rows = [
            [*map(Cell, names), *(line.get(fraction, Cell("")) for fraction in fractions)]
            for names, line in lines.items()
        ]
        if rows:
            header = [*down, *(f"{fraction:.0%} hidden" for fraction in fractions)]
            aligned = "l" * len(down) + "c" * len(fractions)
            caption = "Measured, with the published figure in parentheses."
            tables.append(
                TextTable(f"Table {table}: {_TITLES[table]}", header, rows, aligned, caption)
            )
    return tables


def _cell(measured: float, published: float) -> Cell:
    if pd.isna(measured):
        return Cell(f"not run ({published:.2f})", "muted")
    side = "above" if measured > published else "below"
    return Cell(
        f"{measured:.2f} ({published:.2f})", side if abs(measured - published) > CLOSE else ""
    )
