"""The manifest of a corpus folder: each article's source and licence, and which ones are hosts."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path, PureWindowsPath

from crossneedle.domain.errors import UserError, suggestion
from crossneedle.io.numbers import whole_number
from crossneedle.io.tables import InputRow, read_table

COLUMNS = ("article", "host", "paragraph", "source", "licence")
MAX_ARTICLES = 20_000


@dataclass(frozen=True)
class ManifestRow:
    # The manifest's file and line, for messages.
    place: str
    # An article's name, perhaps with its suffix or its folder.
    article: str
    # Such as "editor 2", with the needle's paragraph. A filler has neither.
    role: str | None
    paragraph: int | None
    source: str
    licence: str


def read_manifest(path: Path, categories: Sequence[str]) -> list[ManifestRow]:
    """Without `categories` there are no needles, so every article is a filler and the hosts are not read."""
    columns = [column for column in COLUMNS if categories or column not in ("host", "paragraph")]
    table = read_table(path, [columns])
    table.mention_unread(expected=COLUMNS)
    rows = table.rows
    if len(rows) > MAX_ARTICLES:
        raise UserError(
            f"{path} lists {len(rows):,} articles, and the limit is {MAX_ARTICLES:,}. List fewer."
        )
    entries = [_entry(row, f"{path}, line {row.line}", categories) for row in rows]
    if not entries and not categories:
        raise UserError(f"{path} lists no article. Add a row for each.")
    hosts: dict[str, ManifestRow] = {}
    for entry in entries:
        if entry.role and (first := hosts.setdefault(entry.role, entry)) is not entry:
            raise UserError(f"{entry.place}: '{first.article}' is already host '{entry.role}'. Keep one.")
    if missing := [role for role in _roles(categories) if role not in hosts]:
        raise UserError(
            f"{path} has no host for: {', '.join(missing)}. Each category needs two. "
            "Write these in the `host` column, beside articles that fit the topic."
        )
    return entries


def _roles(categories: Sequence[str]) -> list[str]:
    return [f"{category} {number}" for category in categories for number in (1, 2)]


def _entry(row: InputRow, place: str, categories: Sequence[str]) -> ManifestRow:
    article, host, paragraph, source, licence = (row.cells.get(column, "") for column in COLUMNS)
    if not article:
        raise UserError(f"{place}: the `article` cell is empty. Name a file, or remove the row.")
    # A Windows path takes either kind of slash.
    as_path = PureWindowsPath(article)
    if as_path.anchor or ".." in as_path.parts:
        raise UserError(
            f"{place}: the path '{article}' leaves the corpus folder. Copy the file into it, and name that."
        )
    name = as_path.as_posix()
    if _is_blank(host):
        if not _is_blank(paragraph):
            raise UserError(f"{place}: '{article}' has a `paragraph` but no `host`. Give both or neither.")
        return ManifestRow(place, name, None, None, source, licence)
    try:
        number = whole_number(paragraph)
    except ValueError as error:
        raise UserError(f"{place}: {error}. A host needs the `paragraph` that its needle follows.") from None
    return ManifestRow(place, name, _role(host, place, categories), number, source, licence)


def _is_blank(cell: str) -> bool:
    return cell.casefold() in ("", "-", "–", "—", "na", "n/a", "none", "null", "nan", "filler")


def _role(host: str, place: str, categories: Sequence[str]) -> str:
    role = re.sub(r"[\W_]*([0-9]+)$", r" \1", host.casefold())
    if role not in _roles(categories):
        raise UserError(
            f"{place}: '{host}' is not a host.{suggestion(role, _roles(categories))} Write a category "
            f"({', '.join(categories)}) and 1 or 2, or leave the cell empty for a filler."
        )
    return role
