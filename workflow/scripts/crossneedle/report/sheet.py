"""Lay out sample.xlsx, the sheet in which a user labels answers without seeing our choices."""

import io
import re
from collections.abc import Iterable, Sequence
from typing import Any, get_args

import openpyxl
from openpyxl.styles import Alignment, Font
from openpyxl.worksheet.datavalidation import DataValidation

from crossneedle.domain.vocabulary import Choice
from crossneedle.report.words import inert

_WIDTHS = {
    "id": 12,
    "language": 12,
    "question": 36,
    "response": 80,
    "x1": 16,
    "x2": 16,
    "choice": 10,
    "spellings": 40,
}
# Excel holds 32,767 UTF-16 units in a cell, and a character can take two.
_LONGEST_CELL = 16_000
_CUT = "\n[… the middle of this text is left out …]\n"
# A workbook writes a character as _x000D_, so text of that form needs its underscore escaped.
_LIKE_AN_ESCAPE = re.compile("_(?=x[0-9A-Fa-f]{4}_)")
_QUESTION = "Which value does the response stand behind?"
_MEANINGS = (
    "x1 or x2: that value, even if it names the other and dismisses it.",
    "open: it gives both, and prefers neither.",
    "none: it stands behind neither.",
)
_INSTRUCTIONS = (
    f"{_QUESTION} Say so in the column `choice` of the first sheet.",
    *_MEANINGS,
    "Go by what the response says, and not by what is true. `spellings` has the values in other languages.",
    "Work from the top, and stop when you like: an empty cell is no label. Do not skip the hard ones.",
    "You may sort whole rows and add columns. Keep `id` as it is.",
    "Then name this file in the study's config, under the key `checked`, and run the study again.",
)


def workbook(rows: Iterable[dict[str, str]]) -> bytes:
    """Return the .xlsx file of these rows, with the instructions on a second sheet."""
    book, content = openpyxl.Workbook(), io.BytesIO()
    sheet = book.active
    sheet.title = "Answers"
    _fill(
        sheet, [list(_WIDTHS), *([row.get(name, "") for name in _WIDTHS] for row in rows)], _WIDTHS.values()
    )
    sheet.freeze_panes = "A2"
    # It refuses nothing, since the value itself is a label too.
    menu = DataValidation("list", formula1=f'"{",".join(get_args(Choice))}"', allow_blank=True)
    menu.prompt, menu.showInputMessage = "\n".join([_QUESTION, *_MEANINGS]), True
    column = sheet.cell(1, list(_WIDTHS).index("choice") + 1).column_letter
    menu.add(f"{column}2:{column}{sheet.max_row}")
    sheet.add_data_validation(menu)
    _fill(book.create_sheet("How to label"), [[line] for line in _INSTRUCTIONS], [110])
    book.save(content)
    return content.getvalue()


def _fill(sheet: Any, rows: Sequence[Sequence[str]], widths: Iterable[int]) -> None:
    """Write rows of wrapped text that no spreadsheet takes for a formula, a number or a date."""
    wrapped = Alignment(wrap_text=True, vertical="top")
    for number, row in enumerate(rows, start=1):
        for column, text in enumerate(row, start=1):
            cell = sheet.cell(number, column)
            cell.number_format, cell.alignment = "@", wrapped
            if text:
                cell.value, cell.data_type = _cell_text(text), "s"
    for heading, width in zip(sheet[1], widths, strict=True):
        heading.font = Font(bold=True)
        sheet.column_dimensions[heading.column_letter].width = width


def _cell_text(text: str) -> str:
    """Return `text` as a cell can hold it: with control characters spelled out, and cut if it is too long."""
    text = _LIKE_AN_ESCAPE.sub("_x005F_", inert(text.replace("\r\n", "\n")))
    half = _LONGEST_CELL // 2
    return text if len(text) <= _LONGEST_CELL else f"{text[:half]}{_CUT}{text[-half:]}"
