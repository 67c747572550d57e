"""Read a workbook's cells as the text that they show, which may differ from what they store.

A workbook does not store the marks and month names of its user's country. So a number has a decimal point and
no thousands marks, and a date is in ISO form.
"""

import io
import re
import warnings
import zipfile
from datetime import date, datetime, time, timedelta
from decimal import ROUND_HALF_UP, Context, Decimal
from pathlib import Path
from typing import Any

import fastexcel

from crossneedle.domain.errors import UserError
from crossneedle.io.tables import UnclearCell
from crossneedle.io.text import ZIP

MAX_CELLS = 20_000_000
_FILLED_CELL = re.compile(rb'<c r="([A-Z]{1,3})([0-9]{1,7})"[^<>/]*>')
# The formats 0 and 49 are "General" and text.
_FORMAT_OR_MERGE = re.compile(rb'<(\w+:)?mergeCell |<(\w+:)?xf [^>]*numFmtId="(?!(0|49)")')

# In a format: quoted or escaped text, a currency, padding, a part in brackets, or one character.
_TOKEN = re.compile(r'"([^"]*)"|\\(.)|\[\$([^]-]*)[^]]*]|[_*].|(\[[^]]*]|general|am/pm|.)', re.IGNORECASE)
_DIGITS = re.compile(r"(?P<whole>[#0]+(?:,[#0]+)*)?(?:\.(?P<fraction>0*#*))?")
_LIKE_THOUSANDS = re.compile(r"[1-9][0-9]{0,2}\.[0-9]{3}")
# Excel keeps so many digits.
_PRECISION = 15


def read_workbook(content: bytes, path: Path) -> dict[str, list[list[str]]]:
    """Return the rows of each visible sheet, by its name. Raises a `ValueError` for a damaged file."""
    if content.startswith(ZIP):
        archive = zipfile.ZipFile(io.BytesIO(content))
        _refuse_far_cells(archive, path)
        if _has_formats_or_merged_cells(archive):
            return _sheets_as_shown(content)
    try:
        book = fastexcel.read_excel(content)
        sheets = [
            book.load_sheet(name, header_row=None, skip_rows=0, dtypes="string") for name in book.sheet_names
        ]
        return {
            sheet.name: [[cell or "" for cell in row] for row in sheet.to_polars().iter_rows()]
            for sheet in sheets
            if sheet.visible == "visible"
        }
    except fastexcel.FastExcelError as error:
        raise ValueError(error) from None


def _refuse_far_cells(archive: zipfile.ZipFile, path: Path) -> None:
    """Refuse a stray cell far out, since a sheet is loaded as a full rectangle and would fill the memory."""
    for name in archive.namelist():
        if name.startswith("xl/worksheets/") and (filled := _FILLED_CELL.findall(archive.read(name))):
            column = max({letters.decode() for letters, _ in filled}, key=_column_number)
            row = max(int(number) for _, number in filled)
            if row * _column_number(column) > MAX_CELLS:
                raise UserError(
                    f"{path} has cells as far out as column {column} and row {row}: more than "
                    f"{MAX_CELLS:,} cells, which is the limit. Clear what lies outside the table."
                )


def _column_number(letters: str) -> int:
    """Return the number of a column from its letters: 1 for A, and 27 for AA."""
    return sum((ord(letter) - ord("A") + 1) * 26**place for place, letter in enumerate(reversed(letters)))


def _has_formats_or_merged_cells(archive: zipfile.ZipFile) -> bool:
    """Return whether the workbook needs openpyxl, which sees formats but is ten times slower."""
    parts = (name for name in archive.namelist() if name.startswith(("xl/worksheets/", "xl/styles")))
    return any(_FORMAT_OR_MERGE.search(archive.read(name)) for name in parts)


def _sheets_as_shown(content: bytes) -> dict[str, list[list[str]]]:
    """Return the rows of each visible sheet, with number formats applied."""
    import openpyxl

    # They are about features, such as data validation, that would be lost on saving.
    with warnings.catch_warnings(action="ignore"):
        book = openpyxl.load_workbook(io.BytesIO(content), data_only=True)
    return {sheet.title: _rows_as_shown(sheet) for sheet in book.worksheets if sheet.sheet_state == "visible"}


def _rows_as_shown(sheet: Any) -> list[list[str]]:
    """Return a sheet's rows. A merged cell is repeated in each row that it spans."""
    # `iter_rows` would make every cell up to the last formatted one, which may be a million rows down.
    filled = {at: _cell_text(cell) for at, cell in sheet._cells.items() if cell.value is not None}
    height, width = (max((at[axis] for at in filled), default=0) for axis in (0, 1))
    for merged in sheet.merged_cells.ranges:
        for row in range(merged.min_row + 1, min(merged.max_row, height) + 1):
            filled[row, merged.min_col] = filled.get((merged.min_row, merged.min_col), "")
    return [[filled.get((row + 1, column + 1), "") for column in range(width)] for row in range(height)]


def _cell_text(cell: Any) -> str:
    """Return what the cell shows, or an `UnclearCell` if its format is not understood."""
    try:
        return _apply_format(cell.value, cell.number_format)
    except ValueError:
        return UnclearCell(
            f"what the cell {cell.coordinate} shows cannot be told from its format, {cell.number_format}. "
            "Format the cell as text, and type it again."
        )


def _apply_format(value: object, number_format: str) -> str:
    """Return what the cell shows. Raise a `ValueError` for a format that is not understood."""
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, int | float):
        return _format_number(value, number_format)
    if isinstance(value, date | time | timedelta):
        codes = (token[4] or "" for token in _TOKEN.finditer(number_format.partition(";")[0]))
        return _format_date_or_time(value, "".join(code for code in codes if not _is_a_colour(code)).lower())
    return str(value).replace("_x000D_", "")


def _is_a_colour(code: str) -> bool:
    """Return whether a part of a format only sets a colour, as [Red] does."""
    return bool(re.fullmatch(r"(?i)\[(?![hms]+])[a-z]+[0-9]*]", code)) and "num" not in code.lower()


def _format_number(value: float, number_format: str) -> str:
    """Return a number with the sign, the digits and the text around it that its format gives."""
    # A format may have a section each for positive numbers, negative ones and zero.
    sections = number_format.split(";")
    index = 1 if value < 0 and len(sections) > 1 else 2 if value == 0 and len(sections) > 2 else 0
    before, pattern, after, per_cent = "", "", "", False
    for token in _TOKEN.finditer(sections[index]):
        code, text = token[4] or "", token[1] or token[2] or token[3] or ""
        if code.lower() in ("general", "@", "#", "0", ",", ".") and not after:
            pattern += code.lower()
        elif re.fullmatch(r'[^\w#?/@["]', code) or text:
            per_cent |= code == "%"
            before, after = (before, after + code + text) if pattern else (before + code + text, after)
        elif code and not _is_a_colour(code):
            raise ValueError(number_format)
    number = Context(_PRECISION).create_decimal_from_float(abs(value)).scaleb(2 if per_cent else 0)
    sign = "-" if value < 0 and index == 0 else ""
    return f"{sign}{before}{_format_digits(number, pattern)}{after}".strip()


def _format_digits(number: Decimal, pattern: str) -> str:
    """Return a number rounded and padded as a pattern such as `0.00` says, without thousands marks."""
    if pattern in ("general", "@"):
        return f"{number.normalize():f}"
    if not pattern or not (found := _DIGITS.fullmatch(pattern)):
        raise ValueError(pattern)
    least_whole, places = (found["whole"] or "").count("0"), found["fraction"] or ""
    rounded = number.quantize(Decimal(1).scaleb(-len(places)), ROUND_HALF_UP, Context(prec=400))
    whole, _, fraction = f"{rounded:f}".partition(".")
    fraction = fraction.rstrip("0")
    padded = fraction.ljust(places.count("0"), "0")
    # In a German row, 1.5 padded to 1.500 would be read as fifteen hundred.
    if not _LIKE_THOUSANDS.fullmatch(f"{whole}.{padded}"):
        fraction = padded
    return whole.zfill(least_whole) + (f".{fraction}" if fraction else "")


def _format_date_or_time(value: date | time | timedelta, codes: str) -> str:
    """Return those parts of a date, time or duration that the format's letters, `codes`, show."""
    if isinstance(value, timedelta):
        if "[h" not in codes:
            raise ValueError(codes)
        minutes, seconds = divmod(round(value.total_seconds()), 60)
        clock = f"{minutes // 60:02}:{minutes % 60:02}" if "m" in codes else str(minutes // 60)
        return f"{clock}:{seconds:02}" if "s" in codes else clock
    has_time = "h" in codes or "s" in codes
    parts = []
    if "y" in codes and isinstance(value, date):
        parts.append(value.strftime("%Y-%m-%d" if "d" in codes else "%Y-%m" if "m" in codes else "%Y"))
    elif "d" in codes or not has_time:
        # "4-Mar" stores a year that nobody typed, and shows the month in its user's language.
        raise ValueError(codes)
    if has_time and isinstance(value, datetime | time):
        if ".0" in codes:
            raise ValueError(codes)
        fields = {"h": "%I" if "am/pm" in codes else "%H", "m": "%M", "s": "%S"}
        shown_fields = (field for code, field in fields.items() if code in codes.replace("am/pm", ""))
        clock = value.strftime(":".join(shown_fields))
        parts.append(f"{clock.lstrip('0')} {value:%p}" if "am/pm" in codes else clock)
    return " ".join(parts)
