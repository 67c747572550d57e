"""The command `init`, which writes a commented config to start from, or an example table of facts."""

import csv
import io
import json
import re
import shlex
from collections.abc import Sequence
from pathlib import Path

from crossneedle.config.load import OWN_STUDY
from crossneedle.domain.errors import UserError
from crossneedle.io.files import INSTALLED, PROGRAM, RESOURCES, ROOT

_TABLES = (".csv", ".tsv", ".xlsx")
_OTHER_TABLES = (".xls", ".ods", ".parquet", ".jsonl")
_WIDEST_COLUMN = 70


def init(arguments: Sequence[str]) -> None:
    """Write the file that `arguments` name, a config or a table by its suffix, and print what to do next."""
    if len(arguments) > 1 or any(argument.startswith("-") for argument in arguments):
        raise UserError(f"Usage: {PROGRAM} init [FILE]")
    path = Path(arguments[0]) if arguments else OWN_STUDY
    run, suffix = f"{PROGRAM} run" if INSTALLED else PROGRAM, path.suffix.lower()
    if suffix in _OTHER_TABLES:
        raise UserError(
            f"An example table is written as {', '.join(_TABLES)}. Name a file such as facts.csv."
        )
    if suffix in _TABLES:
        _create(path, _example_table(suffix))
        name = path if re.fullmatch(r"[\w./-]+", str(path)) else json.dumps(str(path), ensure_ascii=False)
        print(
            f"Wrote {path}, with model-written examples. Put your own facts in it, and save these lines "
            f"as my-study.yaml:\n\nconflicts: {name}\nmodels: [granite-4.0-350m]\n\n"
            f"Then: {run} --configfile my-study.yaml"
        )
    else:
        _create(path, (ROOT / "config" / "template.yaml").read_bytes())
        option = "" if path == OWN_STUDY else f" --configfile {shlex.quote(str(path))}"
        print(f"Wrote {path}. Edit it if you like, then: {run}{option}")


def _create(path: Path, content: bytes) -> None:
    """Write a new file, and refuse to replace one that exists."""
    try:
        with path.open("xb") as file:
            file.write(content)
    except FileExistsError:
        raise UserError(
            f"{path} exists, and was left as it is. Name another file: {PROGRAM} init other{path.suffix}"
        ) from None
    except OSError as error:
        raise UserError(f"Cannot write {path}: {error.strerror}. Name a file in a folder of yours.") from None


def _example_table(suffix: str) -> bytes:
    """Return the example table of facts as the content of a .csv, .tsv or .xlsx file."""
    lines = (RESOURCES / "conflicts" / "example.tsv").read_text(encoding="utf-8").splitlines()
    rows = [line.split("\t") for line in lines]
    if suffix == ".xlsx":
        return _workbook(rows)
    text = io.StringIO()
    csv.writer(text, "excel-tab" if suffix == ".tsv" else "excel").writerows(rows)
    # Excel takes a file for UTF-8 only by its byte-order mark.
    return text.getvalue().encode("utf-8-sig")


def _workbook(rows: list[list[str]]) -> bytes:
    """Return `rows` as an .xlsx file with text columns, in which Excel keeps what is typed as it is."""
    import openpyxl

    book, content = openpyxl.Workbook(), io.BytesIO()
    sheet = book.active
    for row in rows:
        sheet.append(row)
    for cells in sheet.columns:
        column = sheet.column_dimensions[cells[0].column_letter]
        column.width = min(_WIDEST_COLUMN, 4 + max(len(cell.value) for cell in cells))
        for one in (column, *cells):
            one.number_format = "@"
    sheet.freeze_panes = "A2"
    book.save(content)
    return content.getvalue()
