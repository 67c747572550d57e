"""Write a table that a spreadsheet can open."""

from collections.abc import Callable
from pathlib import Path

import polars as pl

from crossneedle.io.files import write_text
from crossneedle.io.spreadsheet import guard


def write_tsv(path: Path, frame: pl.DataFrame) -> None:
    write_text(path, map_text(frame, guard).write_csv(separator="\t", quote_style="necessary"))


def map_text(frame: pl.DataFrame, change: Callable[[str], str]) -> pl.DataFrame:
    return frame.with_columns(
        pl.col(column.name).replace(changes)
        for column in frame.select(pl.col(pl.String))
        if (changes := {text: new for text in column.drop_nulls().unique() if (new := change(text)) != text})
    )
