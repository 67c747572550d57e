"""Parse a table's file into rows of text. Its first bytes tell its format, and its name does not."""

import gzip
import io
import json
import re
import zipfile
import zlib
from collections.abc import Callable, Collection, Iterable, Iterator
from pathlib import Path

import polars as pl
import pyzstd

from crossneedle.domain.errors import UserError
from crossneedle.io.tables import MAX_TABLE_BYTES, NumberedRow
from crossneedle.io.text import (
    MEGABYTE,
    OLD_OFFICE,
    ZIP,
    decode,
    plain_text,
    read_bytes,
    with_line_feeds,
    without_code_fence,
)

_DELIMITERS = "\t,;|"
_GZIP, _ZSTD, _PARQUET = b"\x1f\x8b", b"\x28\xb5\x2f\xfd", b"PAR1"
_DAMAGE = (
    *(pl.exceptions.PolarsError, pl.exceptions.PanicException),
    *(pyzstd.ZstdError, zipfile.BadZipFile, zlib.error, OSError, EOFError, RuntimeError),
    # From the readers of workbooks.
    *(KeyError, TypeError, ValueError, SyntaxError),
)


def read_sheets(
    path: Path, header_share: Callable[[Iterable[NumberedRow]], float], texts: Collection[str]
) -> dict[str, list[NumberedRow]]:
    """Return the rows of each sheet, by its name. A file that is no workbook has one sheet, named "".

    A text file is split at the delimiter under which `header_share` finds most of the header: `csv.Sniffer`
    is misled by titles and stray lines. Cells of the columns `texts` may span lines.
    """
    try:
        content = _decompressed(read_bytes(path, MAX_TABLE_BYTES), path)
        if content.startswith((ZIP, OLD_OFFICE)):
            from crossneedle.io.workbooks import read_workbook

            sheets = read_workbook(content, path)
            return {name: list(enumerate(rows, start=1)) for name, rows in sheets.items()}
        if content.startswith(_PARQUET):
            frame = pl.read_parquet(content).fill_nan(None)
            # Python would widen 3.7 to 3.700000047683716.
            frame = frame.cast({pl.Float32: pl.String})
            return {"": [(1, frame.columns), *enumerate(_rows_as_text(frame), start=1)]}
        text = without_code_fence(with_line_feeds(decode(content, path)))
        if re.match(r'\s*((#|//).*\s*|\[\s*)?\{\s*"', text):
            return {"": _read_json_lines(text, path, texts)}
        text = plain_text(text, path)
        lines = text.split("\n")
        delimiter = max(
            _DELIMITERS, key=lambda mark: header_share(enumerate(line.split(mark) for line in lines))
        )
        return {"": list(_read_delimited(text, delimiter, path, bool(texts)))}
    except _DAMAGE as error:
        cause = str(error).partition("\n")[0][:120]
        raise UserError(
            f"{path} is not a table that can be read ({cause}). Save it again as CSV, Parquet, JSON with "
            "one object to a line, or .xlsx without a password."
        ) from None


def _decompressed(content: bytes, path: Path) -> bytes:
    """Return `content`, unpacked if it is gzip or zstd."""
    if content.startswith((_GZIP, _ZSTD)):
        content = (
            (gzip if content.startswith(_GZIP) else pyzstd)
            .open(io.BytesIO(content))
            .read(MAX_TABLE_BYTES + 1)
        )
    if len(content) > MAX_TABLE_BYTES:
        raise UserError(
            f"{path} unpacks to more than {MAX_TABLE_BYTES // MEGABYTE} MB, which is the limit. Split it."
        )
    return content


def _rows_as_text(frame: pl.DataFrame) -> Iterator[list[str]]:
    return (list(map(_as_text, row)) for row in frame.iter_rows())


def _as_text(cell: object) -> str:
    """Return a cell as text: JSON for a list, a mapping or a boolean, and "" for a missing one."""
    if isinstance(cell, list | dict | bool):
        return json.dumps(cell, ensure_ascii=False, default=str)
    if isinstance(cell, bytes):
        return cell.decode()
    return "" if cell is None else str(cell)


def _read_json_lines(text: str, path: Path, texts: Collection[str]) -> list[NumberedRow]:
    """Return a header of all the keys, and then a row for each line's object.

    Polars would give each column one type, and so turn 1500 into 1500.0 or mangle a list.
    """
    records = {}
    for number, line in enumerate(text.split("\n"), start=1):
        if not line.strip():
            continue
        try:
            # A value of 3.10 keeps its spelling, and NaN is how pandas writes a missing cell.
            record = json.loads(
                line, parse_float=str, parse_constant=lambda _: None, object_pairs_hook=_refuse_repeated_keys
            )
            # Within a reply that is an object or a list, though, a number stays a number.
            for key, cell in record.items():
                if key.casefold() in texts and isinstance(cell, list | dict):
                    record[key] = json.loads(line)[key]
            records[number] = {key: _as_text(cell) for key, cell in record.items()}
            # An escape may be half of a character, which no file could hold later.
            "".join(records[number].values()).encode()
        except (ValueError, AttributeError) as error:
            cause = getattr(error, "msg", error) if isinstance(error, ValueError) else "it is no object"
            raise UserError(
                f"{path}, line {number}: this cannot be read ({cause}). Write one JSON object to a line."
            ) from None
    columns = list(dict.fromkeys(key for record in records.values() for key in record))
    rows = ((number, [record.get(key, "") for key in columns]) for number, record in records.items())
    return [(1, columns), *rows]


def _refuse_repeated_keys(pairs: list[tuple[str, object]]) -> dict[str, object]:
    if len(record := dict(pairs)) < len(pairs):
        raise ValueError("a key stands twice")
    return record


def _read_delimited(text: str, delimiter: str, path: Path, long_texts: bool) -> Iterator[NumberedRow]:
    """Yield the rows of a CSV or TSV text, each with its line number.

    Unless `long_texts`, refuse a quoted cell that seems to hold whole rows, as after a stray quote.
    """
    inner = f"[^{delimiter}\n]"
    with_quotes = re.compile(
        f'(?<!{inner})(?: *("(?:[^"]++|"")*+") *(?!{inner})|[^{delimiter}\n"]*+"{inner}*)'
    )

    def strictly_quoted(cell: re.Match[str]) -> str:
        """Return the cell quoted as polars needs it. People type `"Quoted" title` and `5" disk`."""
        if not cell[1] and cell[0].lstrip().startswith('"') and cell[0].count('"') % 2:
            line = text.count("\n", 0, cell.start()) + 1
            raise UserError(f'{path}, line {line}: a quote is not closed. Check the quotes (").')
        return cell[1] or '"' + cell[0].replace('"', '""') + '"'

    widths = [record.count(delimiter) + 1 for record in with_quotes.sub("", text).split("\n")]
    frame = pl.read_csv(
        (with_quotes.sub(strictly_quoted, text) + "\n").encode(),
        has_header=False,
        separator=delimiter,
        schema=dict.fromkeys(map(str, range(max(widths))), pl.String),
        missing_columns="insert",
    )
    line = 1
    for cells, width in zip(_rows_as_text(frame), widths, strict=True):
        if not long_texts and any(
            "\n" in cell and cell.count(delimiter) >= max(width - 1, 1) for cell in cells
        ):
            raise UserError(
                f'{path}, line {line}: a quote here takes in the rows below. Check the quotes (").'
            )
        yield line, cells
        line += 1 + sum(cell.count("\n") for cell in cells)
