"""The one writer and reader of result tables. Text comes back exactly as it went in."""

from collections.abc import Callable, Iterable, Mapping
from pathlib import Path

import polars as pl

from crossneedle.core.files import write_text
from crossneedle.tables.schemas import COLUMNS, PAPER_TABLES, TYPES
from crossneedle.tables.spreadsheet import guard, unguard


def schema(columns: Iterable[str]) -> pl.Schema:
    return pl.Schema({name: TYPES[name] for name in columns})


def from_rows(rows: Iterable[Mapping[str, object]], columns: Iterable[str]) -> pl.DataFrame:
    """A frame of these columns, empty where a row lacks one."""
    return pl.DataFrame(list(rows), schema=schema(columns))


def write_tsv(path: Path, frame: pl.DataFrame) -> None:
    write_text(path, _map_text(frame, guard).write_csv(separator="\t", quote_style="necessary"))


def read_tsv(path: Path) -> pl.DataFrame:
    """A table whose columns are among those of the result tables. Any other column is read as text."""
    content = path.read_bytes()
    header = content.partition(b"\n")[0].decode().split("\t")
    types = pl.Schema({name: TYPES.get(name, str) for name in header})
    return _map_text(pl.read_csv(content, separator="\t", schema=types), unguard)


def write_result(results: Path, table: str, frame: pl.DataFrame) -> None:
    write_tsv(results / table, frame.select(COLUMNS[table]).cast(schema(COLUMNS[table])))


def read_result(results: Path, table: str) -> pl.DataFrame:
    """A table such as "tables/wins.tsv". One that was left out has no rows."""
    empty = from_rows([], COLUMNS[table])
    return read_tsv(results / table) if (results / table).is_file() else empty


def write_index(
    results: Path, folder: str, frames: Mapping[str, pl.DataFrame], reasons: Mapping[str, str | None]
) -> None:
    rows = [
        {
            "table": table,
            "paper_tables": PAPER_TABLES.get(table),
            "written": not frame.is_empty(),
            "reason": reasons.get(table),
        }
        for table, frame in frames.items()
    ]
    index = f"{folder}/index.tsv"
    write_result(results, index, from_rows(rows, COLUMNS[index]))


def _map_text(frame: pl.DataFrame, change: Callable[[str], str]) -> pl.DataFrame:
    return frame.with_columns(
        pl.col(column.name).replace(changes)
        for column in frame.select(pl.col(pl.String))
        if (changes := {text: new for text in column.drop_nulls().unique() if (new := change(text)) != text})
    )
