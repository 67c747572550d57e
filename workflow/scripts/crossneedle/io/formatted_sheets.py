"""A workbook whose cells show something other than they store: merged ones, per cents and months."""

import io
import re
import warnings
import zipfile
from datetime import datetime
from typing import Any

_SIGNS = re.compile(
    rb'<mergeCell |<xf [^>]*numFmtId="(?:9|10|17)"|formatCode="[^"]*(?:%|my|m[ ./\\-]+y|ym|y[ ./\\-]+m)'
)


def is_formatted(archive: zipfile.ZipFile) -> bool:
    """Such a workbook needs a library that is ten times slower."""
    parts = (name for name in archive.namelist() if name.startswith(("xl/worksheets/", "xl/styles")))
    return any(_SIGNS.search(archive.read(name)) for name in parts)


def sheets_as_shown(content: bytes) -> dict[str, list[list[str]]]:
    import openpyxl

    # They are about features, such as data validation, that would be lost on saving.
    with warnings.catch_warnings(action="ignore"):
        book = openpyxl.load_workbook(io.BytesIO(content), data_only=True)
    return {sheet.title: _rows(sheet) for sheet in book.worksheets if sheet.sheet_state == "visible"}


def _rows(sheet: Any) -> list[list[str]]:
    # `iter_rows` would make every cell up to the last formatted one, which may be a million rows down.
    filled = {
        at: _shown(cell.value, cell.number_format)
        for at, cell in sheet._cells.items()
        if cell.value is not None
    }
    height, width = (max((at[axis] for at in filled), default=0) for axis in (0, 1))
    for merged in sheet.merged_cells.ranges:
        for row in range(merged.min_row + 1, min(merged.max_row, height) + 1):
            filled[row, merged.min_col] = filled.get((merged.min_row, merged.min_col), "")
    return [[filled.get((row + 1, column + 1), "") for column in range(width)] for row in range(height)]


def _shown(value: object, number_format: str) -> str:
    form = re.sub(r'"[^"]*"|\[[^]]*]|\\.', "", number_format).lower()
    if isinstance(value, datetime) and "d" not in form and "y" in form:
        return value.strftime("%Y-%m")
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, int | float):
        return f"{value * 100:.15g}%" if "%" in form else f"{value:.15g}"
    return str(value).replace("_x000D_", "")
