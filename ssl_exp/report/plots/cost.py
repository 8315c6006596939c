"""Quality against time."""

import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator, NullFormatter

from ssl_exp.report.names import LABELS_ALONE
from ssl_exp.report.plots.curves import REFERENCE
from ssl_exp.report.plots.style import LINE, legend, looks, panels


def cost_plot(setting: pd.DataFrame, score: str) -> Figure:
    figure, [axes] = panels(height=3.6)
    rows = setting.sort_values("seconds")
    axes.step(rows["seconds"], rows["test_score"].cummax(), where="post", color=LINE, linewidth=3)
    styles = looks(rows["ssl_method"])
    for row in rows.sort_values("test_score", ascending=False).itertuples():
        look = styles[row.ssl_method]
        axes.plot(row.seconds, row.test_score, ls="", markersize=8, label=row.ssl_method, **look)
    if rows["alone"].notna().any():
        axes.axhline(rows["alone"].median(), label=LABELS_ALONE, **REFERENCE)
    axes.set(xlabel="CPU seconds a run", ylabel=f"test {score}")
    axes.margins(0.06, 0.12)
    spread = rows["seconds"].max() / rows["seconds"].min()
    if spread > 10:
        axes.set_xscale("log")
        axes.xaxis.set_major_locator(LogLocator(subs=(1, 2, 5) if spread < 1000 else (1,)))
        axes.xaxis.set_major_formatter("{x:g}")
        axes.xaxis.set_minor_formatter(NullFormatter())
    else:
        axes.set_xlim(0, 1.08 * rows["seconds"].max())
    legend(figure, beside=True)
    return figure
