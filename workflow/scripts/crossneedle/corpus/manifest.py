"""Read the manifest of a corpus folder: each article's source and licence, and which ones are hosts.

A host takes a needle: an inserted sentence that answers a question. Other articles are fillers.
"""

import re
from collections.abc import Sequence
from pathlib import Path, PureWindowsPath
from typing import Annotated, Self

from pydantic import BaseModel, BeforeValidator, ValidationInfo, field_validator, model_validator

from crossneedle.domain.errors import UserError, suggestion
from crossneedle.io.numbers import whole_number
from crossneedle.io.tables import InputRow, read_table
from crossneedle.io.validation import validate_row

COLUMNS = ("article", "host", "paragraph", "source", "licence")
MAX_ARTICLES = 20_000
_BLANKS = ("-", "–", "—", "na", "n/a", "none", "null", "nan", "filler")


class ManifestRow(BaseModel):
    """One article of a manifest. The context of validation is the list of the needles' categories."""

    # The manifest's file and line, for messages.
    place: str
    # An article's name, perhaps with its suffix or its folder.
    article: str
    # Such as "editor 2", with the paragraph that the needle follows. A filler has neither.
    host: str | None = None
    paragraph: Annotated[int, BeforeValidator(whole_number)] | None = None
    source: str = ""
    licence: str = ""

    @field_validator("article")
    @classmethod
    def _stays_in_the_folder(cls, article: str) -> str:
        # A Windows path takes either kind of slash.
        path = PureWindowsPath(article)
        if path.anchor or ".." in path.parts:
            raise ValueError(f"'{article}' leaves the corpus folder. Copy the file into it, and name that.")
        return path.as_posix()

    @field_validator("host", "paragraph", mode="before")
    @classmethod
    def _none_if_blank(cls, cell: str) -> str | None:
        return None if cell.casefold() in _BLANKS else cell

    @field_validator("host")
    @classmethod
    def _is_a_known_host(cls, host: str | None, info: ValidationInfo) -> str | None:
        if host is None:
            return None
        categories = info.context or ()
        name = re.sub(r"[\W_]*([0-9]+)$", r" \1", host.casefold())
        if name not in _host_names(categories):
            raise ValueError(
                f"'{host}' is not a host.{suggestion(name, _host_names(categories))} Write a category "
                f"({', '.join(categories)}) and 1 or 2, or leave the cell empty for a filler."
            )
        return name

    @model_validator(mode="after")
    def _has_host_and_paragraph_or_neither(self) -> Self:
        if self.host and self.paragraph is None:
            raise ValueError("a host needs the `paragraph` that its needle follows. Fill it in.")
        if self.paragraph is not None and not self.host:
            raise ValueError(f"'{self.article}' has a `paragraph` but no `host`. Give both or neither.")
        return self


def read_manifest(path: Path, categories: Sequence[str]) -> list[ManifestRow]:
    """Return the manifest's checked rows, which must name two hosts for each of `categories`.

    Without `categories` there are no needles, so every article is a filler and the hosts are not read.
    """
    columns = [column for column in COLUMNS if categories or column not in ("host", "paragraph")]
    table = read_table(path, [columns])
    table.mention_unread(expected=COLUMNS)
    if len(table.rows) > MAX_ARTICLES:
        raise UserError(
            f"{path} lists {len(table.rows):,} articles, and the limit is {MAX_ARTICLES:,}. List fewer."
        )
    rows = [_checked_row(row, f"{path}, line {row.line}", categories) for row in table.rows]
    if not rows and not categories:
        raise UserError(f"{path} lists no article. Add a row for each.")
    hosts: dict[str, ManifestRow] = {}
    for row in rows:
        if row.host and (first := hosts.setdefault(row.host, row)) is not row:
            raise UserError(f"{row.place}: '{first.article}' is already host '{row.host}'. Keep one.")
    if missing := [name for name in _host_names(categories) if name not in hosts]:
        raise UserError(
            f"{path} has no host for: {', '.join(missing)}. Each category needs two. "
            "Write these in the `host` column, beside articles that fit the topic."
        )
    return rows


def _host_names(categories: Sequence[str]) -> list[str]:
    """Return the names that the `host` column may hold, such as "editor 2"."""
    return [f"{category} {number}" for category in categories for number in (1, 2)]


def _checked_row(row: InputRow, place: str, categories: Sequence[str]) -> ManifestRow:
    try:
        return validate_row(ManifestRow, row.cells | {"place": place}, context=categories)
    except UserError as error:
        raise UserError(f"{place}: {error}") from None
