"""A table of text, and its forms for a terminal, Markdown and LaTeX."""

import re
from dataclasses import dataclass, replace
from typing import NamedTuple


class Cell(NamedTuple):
    """Text, with what only the page shows.

    `style` holds CSS classes, and `hint` appears under the pointer. `interval` places the low end,
    the middle, the high end and zero of a drawn interval, in percent of the cell's width.
    """

    text: str
    style: str = ""
    detail: str = ""
    hint: str = ""
    interval: tuple[float, float, float, float] | None = None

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

    def lines(self) -> list[list[str]]:
        return [self.header, *([str(cell) for cell in row] for row in self.rows)]


def one_line(text: str) -> str:
    """Text without the line breaks and control characters that would break a layout."""
    return re.sub(r"[\x00-\x1f\x7f-\x9f]+", " ", text)


def as_text(table: TextTable) -> str:
    lines = [[one_line(text) for text in line] for line in table.lines()]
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

    lines = [[escaped(text) for text in line] for line in table.lines()]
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
        # At the start of a row, these would be read as options of the line break before it.
        "[": "{[}",
        "]": "{]}",
        "*": "{*}",
    }
)


def as_latex(table: TextTable) -> str:
    """A table for the packages longtable and booktabs."""

    def escaped(text: str) -> str:
        return one_line(text).translate(_LATEX)

    header, *rows = (" & ".join(map(escaped, line)) + r" \\" for line in table.lines())
    caption = escaped(f"{table.title}. {table.caption}".strip())
    return "\n".join(
        [
            rf"\begin{{longtable}}{{{table.aligned}}}",
            rf"\caption{{{caption}}} \\",
            r"\toprule",
            header,
            r"\midrule",
            *rows,
            r"\bottomrule",
            r"\end{longtable}",
        ]
    )
