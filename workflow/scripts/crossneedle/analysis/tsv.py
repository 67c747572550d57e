"""Write and read the result tables. Text comes back exactly as it went in."""

from collections.abc import Iterable, Mapping
from pathlib import Path

import polars as pl

from crossneedle.analysis.early_stop import EarlyStop, without_inference
from crossneedle.analysis.schemas import COLUMNS, PAPER_TABLES, TYPES
from crossneedle.domain.errors import UserError, suggestion
from crossneedle.io.files import expanded
from crossneedle.io.tsv import map_text, unguard, write_tsv


def schema(columns: Iterable[str]) -> pl.Schema:
    """Return the polars schema for these columns of the result tables."""
    return pl.Schema({name: TYPES[name] for name in columns})


def from_rows(rows: Iterable[Mapping[str, object]], columns: Iterable[str]) -> pl.DataFrame:
    """Return a frame of these columns, with null where a row lacks one."""
    return pl.DataFrame(list(rows), schema=schema(columns))


def read_tsv(path: Path) -> pl.DataFrame:
    """Return a TSV file that Crossneedle wrote. A column that no result table has is read as text."""
    content = path.read_bytes()
    header = content.partition(b"\n")[0].decode().split("\t")
    types = pl.Schema({name: TYPES.get(name, str) for name in header})
    return map_text(pl.read_csv(content, separator="\t", schema=types), unguard)


def write_result(results: Path, table: str, frame: pl.DataFrame) -> None:
    """Write `frame` as the result table `table`, with that table's columns and types.

    A study that its gate stopped early gets no test, interval or claim that the stopping spoils.
    """
    rows = frame.select(COLUMNS[table]).cast(schema(COLUMNS[table]))
    write_tsv(results / table, without_inference(table, rows) if EarlyStop.load(results) else rows)


def read_result(results: str | Path, table: str) -> pl.DataFrame:
    """Return a table such as "tables/wins.tsv" from a study's folder. One that was left out has no rows."""
    folder = expanded(results)
    if table not in COLUMNS:
        raise UserError(f"There is no result table '{table}'.{suggestion(str(table), COLUMNS)}")
    if (folder / table).is_file():
        return read_tsv(folder / table)
    if not any((folder / other).is_file() for other in COLUMNS):
        raise UserError(f"{folder} holds no results. Name a study's folder, such as results/my-study.")
    return from_rows([], COLUMNS[table])


def write_index(
    results: Path, folder: str, frames: Mapping[str, pl.DataFrame], reasons: Mapping[str, str | None]
) -> None:
    """Write `folder`/index.tsv, which says of each table whether it has rows, and if not, why."""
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


def read_observations(answers_file: Path) -> pl.DataFrame:
    """Read answers.parquet without the answers' text, which is most of the file."""
    return pl.scan_parquet(answers_file, glob=False).drop("response").collect()
