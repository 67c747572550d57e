"""The cells of a spreadsheet file, as text."""

import io
import unicodedata
import zipfile
from pathlib import Path

from crossneedle.core.errors import UserError
from crossneedle.inputs.text import MEGABYTE

_ZIP = b"PK\x03\x04"
WORKBOOK_STARTS = (_ZIP, b"\xd0\xcf\x11\xe0")
MAX_UNPACKED_BYTES = 200 * MEGABYTE


def read_sheets(content: bytes, path: Path) -> dict[str, list[list[str]]]:
    """The rows of each visible sheet, from its first row on."""
    import fastexcel

    try:
        if content.startswith(_ZIP):
            _check_unpacked_size(content, path)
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
    except (fastexcel.FastExcelError, zipfile.BadZipFile):
        raise UserError(
            f"{path} is not a workbook that can be read. Save it again as .xlsx without a password, or as CSV."
        ) from None


def _check_unpacked_size(content: bytes, path: Path) -> None:
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        if sum(member.file_size for member in archive.infolist()) > MAX_UNPACKED_BYTES:
            raise UserError(
                f"{path} unpacks to more than {MAX_UNPACKED_BYTES // MEGABYTE} MB, which is the limit. "
                "Save the table alone, as CSV."
            )
