"""A batch as an Excel workbook, with a drop-down list of the classes."""

import io
from collections.abc import Sequence

import pandas as pd

from ssl_exp.labeling.answers import CANNOT_TELL

ANSWER_POSITION = 1
NARROWEST, WIDEST = 8, 60


def batch_workbook(batch: pd.DataFrame, classes: Sequence[str]) -> bytes:
    """Every cell is text, so that nothing runs as a formula or turns into a date."""
    import xlsxwriter

    content = io.BytesIO()
    with xlsxwriter.Workbook(content, {"in_memory": True}) as book:
        sheet, choices = book.add_worksheet("to label"), book.add_worksheet("classes")
        bold, text = book.add_format({"bold": True}), book.add_format({"num_format": "@"})
        answer = book.add_format({"num_format": "@", "bg_color": "#FDF5DC"})
        for position, (name, column) in enumerate(batch.astype(str).items()):
            cells, is_answer = column.tolist(), position == ANSWER_POSITION
            longest = max(map(len, [str(name), *cells[:50], *(classes if is_answer else ())]))
            sheet.set_column(position, position, min(max(longest + 2, NARROWEST), WIDEST))
            sheet.write_string(0, position, str(name), bold)
            for line, cell in enumerate(cells, 1):
                sheet.write_string(line, position, cell, answer if is_answer else text)
        for line, name in enumerate([*classes, CANNOT_TELL]):
            choices.write_string(line, 0, name)
        choices.hide()
        sheet.freeze_panes(1, ANSWER_POSITION + 1)
        # No error box: a person may type a new class.
        rule = {"validate": "list", "source": f"=classes!$A$1:$A${len(classes) + 1}"}
        cells_to_fill = (1, ANSWER_POSITION, max(len(batch), 1), ANSWER_POSITION)
        sheet.data_validation(*cells_to_fill, rule | {"show_error": False})
    return content.getvalue()
