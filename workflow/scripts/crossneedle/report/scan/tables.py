"""Write the tables of a scan, and count and group what they hold."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import astuple
from pathlib import Path
from typing import NamedTuple

import polars as pl

from crossneedle.corpus.documents.model import Skipped, Statement
from crossneedle.corpus.documents.scan import Scan
from crossneedle.io.tsv import write_tsv

_DISAGREEMENTS = (
    *("page", "language", "value", "text", "other_language", "other_value", "other_text"),
    *("file", "other_file"),
)


class DisputedValue(NamedTuple):
    """A value of a page, with each translation that gives another."""

    page: str
    one: Statement
    others: list[Statement]


def write_disagreements(scan: Scan, path: Path) -> None:
    """Write a row for each two passages that give different values."""
    rows = [
        (
            page,
            one.language,
            one.value,
            one.text,
            other.language,
            other.value,
            other.text,
            one.file,
            other.file,
        )
        for page, one, others in disputed_values(scan)
        for other in others
    ]
    _write(path, _DISAGREEMENTS, rows)


def write_skipped(scan: Scan, path: Path) -> None:
    """Write a row for each file, passage and value that was left out."""
    _write(path, ("file", "reason", "detail"), map(astuple, (*scan.skipped_files, *scan.skipped_texts)))


def disputed_values(scan: Scan) -> list[DisputedValue]:
    """Return the disagreements by page, with those that differ from the same statement as one."""
    others: dict[tuple[str, Statement], list[Statement]] = defaultdict(list)
    for found in sorted(scan.disagreements, key=lambda found: (found.page, found.other.language)):
        others[found.page, found.one].append(found.other)
    return [DisputedValue(*key, own) for key, own in others.items()]


def facts_by_language(scan: Scan) -> Counter[str]:
    """Return how many facts each language has."""
    return Counter(language for conflict in scan.facts.conflicts for language in conflict.wordings)


def by_reason(skipped: Iterable[Skipped]) -> dict[str, list[Skipped]]:
    """Return what was skipped for each reason, the commonest first."""
    groups: dict[str, list[Skipped]] = defaultdict(list)
    for one in skipped:
        groups[one.reason].append(one)
    return dict(sorted(groups.items(), key=lambda group: (-len(group[1]), group[0])))


def _write(path: Path, columns: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    cells = [[cell or None for cell in row] for row in rows]
    write_tsv(path, pl.DataFrame(cells, dict.fromkeys(columns, pl.String), orient="row"))
