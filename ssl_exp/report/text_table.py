"""A table of text, and its forms for a terminal, Markdown and LaTeX."""

import itertools
import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import NamedTuple

#: The style of a cell that is bold in every form.
BEST = "best"
#: A longer table does not fit on a page of LaTeX.
_MOST_FLOATING_ROWS = 40
#: LaTeX holds back only so many floats.
_FLOATS_AT_A_TIME = 12


class Cell(NamedTuple):
    """Text, with what only the page shows.

    `style` holds CSS classes, and `hint` appears under the pointer. `interval` places the low end,
    the middle, the high end and zero of a drawn interval, in percent of the cell's width.
    """

    text: str
    style: str = ""
    detail: str = ""
    hint: str = ""
    interval: tuple[float, ...] | None = None

    def __str__(self) -> str:
        return f"{self.text} ({self.detail})" if self.detail else self.text


@dataclass(frozen=True)
class TextTable:
    """`aligned` has an "l", "c" or "r" for each column. If `grouped`, the first names groups."""

    title: str
    header: list[str]
    rows: list[list[Cell]]
    aligned: str
    caption: str = ""
    grouped: bool = False

    def trimmed(self, *unwanted: str) -> "TextTable":
        """The table without its empty columns and those with an unwanted header."""
        kept = [
            i
            for i, name in enumerate(self.header)
            if name not in unwanted and any(row[i].text for row in self.rows)
        ]
        return replace(
            self,
            header=[self.header[i] for i in kept],
            rows=[[row[i] for i in kept] for row in self.rows],
            aligned="".join(self.aligned[i] for i in kept),
        )

    def lines(self, escaped: Callable[[str], str] = str, bold: str = "{}") -> list[list[str]]:
        """The header and the rows as text. `bold` is the format of the best cells."""
        return [
            [(bold if cell.style == BEST else "{}").format(escaped(str(cell))) for cell in row]
            for row in [list(map(Cell, self.header)), *self.rows]
        ]


def one_line(text: str) -> str:
    """Text without the line breaks and control characters that would break a layout."""
    return re.sub(r"[\x00-\x1f\x7f-\x9f]+", " ", text)


def as_text(table: TextTable) -> str:
    lines = table.lines(one_line)
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    lines.insert(1, ["-" * width for width in widths])
    formats = [
        f"{'>' if side == 'r' else '<'}{width}"
        for side, width in zip(table.aligned, widths, strict=True)
    ]
    body = ("  " + "  ".join(map(format, line, formats)).rstrip() for line in lines)
    return "\n".join([one_line(table.title), *body, f"  {table.caption}"]).rstrip()


_MARKDOWN = re.compile(r"[\\`*\[\]<>|&~$#]|(?<![^\W_])_|_(?![^\W_])")
_RULES = {"l": ":--", "c": ":-:", "r": "--:"}


def as_markdown(table: TextTable) -> str:
    def escaped(text: str) -> str:
        return _MARKDOWN.sub(r"\\\g<0>", one_line(text))

    lines = table.lines(escaped, "**{}**")
    lines.insert(1, [_RULES[side] for side in table.aligned])
    body = "\n".join(f"| {' | '.join(line)} |" for line in lines)
    return "\n\n".join(filter(None, [f"## {escaped(table.title)}", escaped(table.caption), body]))


_LATEX = str.maketrans(
    {sign: f"\\{sign}" for sign in "&%$#_{}"}
    | {
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        "±": r"$\pm$",
        # At the start of a row, these would be read as options of the line break before it.
        "[": "{[}",
        "]": "{]}",
        "*": "{*}",
    }
)


def as_latex(table: TextTable) -> str:
    """A float that is shrunk to the width of the text if need be, or else a longtable."""

    def escaped(text: str) -> str:
        return re.sub(r"(?<!\S)-(?=\d)", "$-$", one_line(text).translate(_LATEX))

    lines, first = table.lines(escaped, r"\textbf{{{}}}"), int(table.grouped)
    header, rows, aligned = " & ".join(lines[0][first:]) + r" \\", [], table.aligned[first:]
    for above, line in itertools.pairwise(lines):
        if table.grouped and line[0] != above[0]:
            rows.append(rf"\multicolumn{{{len(aligned)}}}{{l}}{{\emph{{{line[0]}}}}} \\")
        rows.append(" & ".join(line[first:]) + r" \\")
    caption = rf"\caption{{{escaped(f'{table.title}. {table.caption}'.strip())}}}"
    body = [r"\toprule", header, r"\midrule", *rows, r"\bottomrule"]
    if len(rows) > _MOST_FLOATING_ROWS:
        body.insert(3, r"\endhead")
        opening = rf"{{\tiny\setlength{{\tabcolsep}}{{2pt}}\begin{{longtable}}{{{aligned}}}"
        first_page = [rf"{caption} \\", *body[:3], r"\endfirsthead"]
        return "\n".join([opening, *first_page, *body, r"\end{longtable}}"])
    fitted = r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%"
    start = [r"\begin{table}[htbp]", r"\centering", caption, r"\medskip", fitted]
    return "\n".join(
        [*start, rf"\begin{{tabular}}{{{aligned}}}", *body, r"\end{tabular}}", r"\end{table}"]
    )


def as_latex_file(tables: list[TextTable]) -> str:
    r"""For `\input`. Without graphicx it still compiles, but wide tables are not shrunk."""
    parts = [
        "% Needs \\usepackage{booktabs,graphicx,longtable}\n\\providecommand{\\resizebox}[3]{#3}"
    ]
    for count, table in enumerate(tables, start=1):
        parts.append(as_latex(table) + "\n\\clearpage" * (count % _FLOATS_AT_A_TIME == 0))
    return "\n\n".join(parts)
