"""The cells of a spreadsheet file, as text."""

import io
import re
import unicodedata
import zipfile
import zlib
from pathlib import Path

from crossneedle.core.errors import UserError
from crossneedle.inputs.text import MEGABYTE

_ZIP = b"PK\x03\x04"
WORKBOOK_STARTS = (_ZIP, b"\xd0\xcf\x11\xe0")
MAX_UNPACKED_BYTES = 200 * MEGABYTE
MAX_CELLS = 20_000_000
_FILLED_CELL = re.compile(rb'<c r="([A-Z]{1,3})([0-9]{1,7})"[^<>/]*>')


def read_sheets(content: bytes, path: Path) -> dict[str, list[list[str]]]:
    """The rows of each visible sheet, from its first row on."""
    import fastexcel

    try:
        if content.startswith(_ZIP):
            _check_size(content, path)
        workbook = fastexcel.read_excel(content)
        sheets = [
            workbook.load_sheet(name, header_row=None, skip_rows=0, dtypes="string")
            for name in workbook.sheet_names
        ]
        return {
            sheet.name: [
                [unicodedata.normalize("NFC", cell or "") for cell in row] for row in sheet.to_polars().rows()
            ]
            for sheet in sheets
            if sheet.visible == "visible"
        }
    except (fastexcel.FastExcelError, zipfile.BadZipFile, zlib.error, RuntimeError):
        raise UserError(
            f"{path} is not a workbook that can be read. Save it as .xlsx without a password, or as CSV."
        ) from None


def _check_size(content: bytes, path: Path) -> None:
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        if sum(member.file_size for member in archive.infolist()) > MAX_UNPACKED_BYTES:
            raise UserError(
                f"{path} unpacks to more than {MAX_UNPACKED_BYTES // MEGABYTE} MB, which is the limit. "
                "Save the table alone, as CSV."
            )
        # A sheet is loaded as a full rectangle, so one stray cell far out would take all the memory.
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
    return sum((ord(letter) - ord("A") + 1) * 26**place for place, letter in enumerate(reversed(letters)))
