"""The look that all plots share."""

import functools
import io
import math
import textwrap
from collections.abc import Callable, Iterable
from typing import Any, ParamSpec

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure

Arguments = ParamSpec("Arguments")

INK, MUTED, LINE, ACCENT, BAD = "#1c2430", "#5d6878", "#e1e5eb", "#1f62b5", "#b23c17"
WIDTH, _PAPER_WIDTH = 9.9, 6.3
_COLORS = (ACCENT, "#e07b1a", "#179c7d", "#c8455d", "#8559c2", "#4fb0dd", "#96702e")
_LETTERS = 140  # across a figure
_MARKERS = "osD^v"
_STYLE: Any = {
    "axes.axisbelow": True,
    "axes.edgecolor": "#aab2be",
    "axes.grid": True,
    "axes.labelcolor": MUTED,
    "axes.spines.right": False,
    "axes.spines.top": False,
    "axes.titlelocation": "left",
    "axes.titlesize": 10,
    "axes.titleweight": "bold",
    "figure.labelsize": 9.5,
    "font.size": 9.5,
    "grid.color": LINE,
    "grid.linewidth": 0.6,
    "legend.frameon": False,
    "lines.linewidth": 1.6,
    "lines.markersize": 4.5,
    "pdf.fonttype": 42,  # publishers refuse matplotlib's usual Type 3 fonts
    "text.color": INK,
    # A user's name with dollar signs in it is no formula.
    "text.parse_math": False,
    "text.usetex": False,
    "xtick.color": MUTED,
    "ytick.color": MUTED,
}


def as_png(draw: Callable[Arguments, Figure]) -> Callable[Arguments, bytes]:
    """Make a function draw its figure in the shared style, and return it as a PNG."""

    @functools.wraps(draw)
    def drawn(*args: Arguments.args, **kwargs: Arguments.kwargs) -> bytes:
        buffer = io.BytesIO()
        with matplotlib.rc_context(_STYLE):
            draw(*args, **kwargs).savefig(buffer, format="png", dpi=150)
        return buffer.getvalue()

    return drawn


def as_files(draw: Callable[..., Figure], *arguments: Any) -> dict[str, bytes]:
    """A figure in the shared style, by file type: "png" for the page and "pdf" for a paper."""
    png, pdf = io.BytesIO(), io.BytesIO()
    with matplotlib.rc_context(_STYLE):
        figure = draw(*arguments)
        figure.savefig(png, format="png", dpi=150)
        if single := len(figure.axes) == 1:  # so that its text is readable at the width of a page
            figure.set_figwidth(min(figure.get_figwidth(), _PAPER_WIDTH))
        else:
            figure.set_layout_engine("none")  # laying the panels out again would double the time
        box = "tight" if single else None  # a long legend may now stick out
        figure.savefig(pdf, format="pdf", bbox_inches=box, metadata={"CreationDate": None})
    return {"png": png.getvalue(), "pdf": pdf.getvalue()}


def panels(
    count: int = 1, height: float = 3.8, width: float = WIDTH, columns: int = 3, **shared: Any
) -> tuple[Figure, list[Axes]]:
    """A figure with `count` axes, in rows of `height` inches."""
    columns = min(columns, count)
    rows = math.ceil(count / columns)
    figure = Figure(figsize=(width, height * rows), layout="constrained")
    axes = list(figure.subplots(rows, columns, squeeze=False, **shared).flat)
    for unused in axes[count:]:
        unused.remove()
    return figure, axes[:count]


def grid(count: int) -> tuple[Figure, list[Axes]]:
    """Panels on common scales, the smaller the more there are."""
    columns = count if count <= 4 else min((5, 4), key=lambda across: -count % across)
    height = 3.8 if count <= 2 else 3.0 if count == columns else 2.2
    figure, axes = panels(count, height, columns=columns, sharex=True, sharey=True)
    for lowest in axes[-columns:]:
        lowest.tick_params(labelbottom=True)
    return figure, axes


def title(axes: Axes, name: str) -> None:
    """A panel's title, in lines short enough for the smallest panels."""
    axes.set_title(textwrap.fill(name, 22, break_long_words=False))


def looks(names: Iterable[str]) -> dict[str, dict[str, Any]]:
    """A color and a marker for each name, so that many lines can be told apart."""
    return {
        name: {"color": _COLORS[i % len(_COLORS)], "marker": _MARKERS[i % len(_MARKERS)]}
        for i, name in enumerate(sorted(set(names)))
    }


def legend(figure: Figure, beside: bool = False) -> None:
    """One legend for all of a figure's axes, above them or beside them."""
    lines = {
        label: handle
        for axes in figure.axes
        for handle, label in zip(*axes.get_legend_handles_labels(), strict=True)
    }
    if not lines:
        return
    if beside:
        columns = math.ceil(len(lines) / 15)
        figure.legend(lines.values(), lines, loc="outside right upper", ncols=columns)
    else:
        widths = [8 + len(label) for label in lines]
        columns = len(lines) if sum(widths) <= _LETTERS else max(1, _LETTERS // max(widths))
        figure.legend(lines.values(), lines, loc="outside upper center", ncols=columns)
