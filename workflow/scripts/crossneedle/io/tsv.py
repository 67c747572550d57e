"""Write tables that a spreadsheet can open without running their text as formulas."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from crossneedle.io.files import write_text

if TYPE_CHECKING:
    import polars as pl

# The apostrophe guards itself, so that reading can always tell a guard from the text.
_GUARDED = ("=", "+", "-", "@", "'")


def guard(text: str) -> str:
    """Return `text` with an apostrophe in front, if a spreadsheet would take it for a formula."""
    return f"'{text}" if text.lstrip().startswith(_GUARDED) else text


def unguard(text: str) -> str:
    """Return `text` without the apostrophe that `guard` added, if it has one."""
    return text[1:] if text.startswith("'") and text[1:].lstrip().startswith(_GUARDED) else text


def write_tsv(path: Path, frame: "pl.DataFrame") -> None:
    """Write `frame` as a TSV file, with every text cell guarded."""
    write_text(path, map_text(frame, guard).write_csv(separator="\t", quote_style="necessary"))


def map_text(frame: "pl.DataFrame", change: Callable[[str], str]) -> "pl.DataFrame":
    """Return `frame` with `change` applied to every text cell."""
    import polars as pl  # Slow to import, and the Snakefile needs only `unguard`.

    return frame.with_columns(
        pl.col(column.name).replace(changes)
        for column in frame.select(pl.col(pl.String))
        if (changes := {text: new for text in column.drop_nulls().unique() if (new := change(text)) != text})
    )
