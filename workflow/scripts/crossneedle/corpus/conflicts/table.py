"""Read a table with a row for each fact and language: the user's own, or a shipped one."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import ClassVar

from crossneedle.config.conflicts import ConflictSource, UsualPairs
from crossneedle.corpus.conflicts.agreement import disagreements, values_of
from crossneedle.corpus.conflicts.rows import (
    GARBLED,
    RETYPE,
    FactRow,
    checked_row,
    languages_by_conflict,
    languages_in,
    read_rows,
)
from crossneedle.corpus.documents.languages import MOST_FOR_ALL_PAIRS, around_the_leading
from crossneedle.corpus.licences import CHOICES, rights_of
from crossneedle.domain.conflicts import Conflict, ConflictSet, Value
from crossneedle.domain.errors import UserError, refuse
from crossneedle.domain.vocabulary import SOURCE_LANGUAGE
from crossneedle.io.files import RESOURCES
from crossneedle.io.notices import notice
from crossneedle.io.tables import InputTable

STARTER = RESOURCES / "conflicts" / "starter.tsv"


class TableSource(ConflictSource):
    """A user's own table of facts."""

    keys: ClassVar[tuple[str, ...]] = ("path", "limit", "licence")
    needs_path = True
    is_handwritten = True
    is_users_table = True

    @property
    def path(self) -> Path:
        assert self.settings.path
        return self.settings.path

    def files(self, languages: Collection[str]) -> list[Path]:
        """Return the table's path."""
        return [self.path]

    def languages(self) -> list[str]:
        """Return every language in which the table has a row."""
        return languages_in(self.path)

    def languages_by_fact(self) -> dict[str, set[str]]:
        """Return each fact's languages, without the checks of its values, which can take minutes."""
        return languages_by_conflict(read_rows(self.path))

    def read(self, languages: Collection[str], seed: int) -> ConflictSet:
        """Return the table's facts in all of its languages, under the licence that the config gives."""
        return under_licence(read_conflict_table(self.path), self.settings.licence)

    def usual_pairs(self, languages: Collection[str]) -> UsualPairs:
        """Return the pairs that the folder had if the table is a scan's, and otherwise all."""
        if len(languages) > MOST_FOR_ALL_PAIRS and self.has_pages():
            held = Counter(tag for tags in self.languages_by_fact().values() for tag in tags)
            return around_the_leading(languages, held)
        return "all"

    def has_pages(self) -> bool:
        """Tell whether the table is a copy of a scan's."""
        return self._fills("page")

    def has_truth(self) -> bool:
        """Tell whether any row says which value is true."""
        return self._fills("true")

    def _fills(self, column: str) -> bool:
        """Tell whether any row of a user's table fills a column. It is for `read` to report a fault."""
        with suppress(UserError):
            return self.is_users_table and any(row.cells[column] for row in read_rows(self.path).rows)
        return False


class StarterSource(TableSource):
    """The table of fictional facts that Crossneedle ships for a first study."""

    keys = ("limit",)
    needs_path = False
    is_users_table = False

    @property
    def path(self) -> Path:
        return STARTER.with_stem(self.settings.source)

    def languages(self) -> list[str]:
        """Return its five languages, without opening the table."""
        return ["cmn", "deu", "eng", "rus", "tur"]

    def read(self, languages: Collection[str], seed: int) -> ConflictSet:
        """Return its facts in all of their languages."""
        name, facts = self.settings.source, read_conflict_table(self.path)
        credit = f"Crossneedle's {name} set, which is model-written fiction"
        return replace(facts, name=name, credit=credit, licence="CC0", shareable=True)


class PracticeSource(StarterSource):
    """The shipped table to train on, whose passages each hold several facts among other numbers."""

    def languages(self) -> list[str]:
        """Return its three languages, without opening the table."""
        return ["cmn", "eng", "fra"]


def read_conflict_table(path: Path) -> ConflictSet:
    """Return the table's facts in all their languages, or raise a `UserError` that lists its faults.

    Whether its passages hold the right values is checked later, in scoring/leaks.py.
    """
    table = read_rows(path)
    table.mention_unread()
    entries, faults = _read_each_row(table)
    conflicts, values = [], {}
    for name, own in sorted(entries.items()):
        rows = in_checking_order(own.values())
        if found := list(disagreements(rows)):
            faults += found
            continue
        try:
            values[name] = values_of(rows)
        except UserError as error:
            faults.append(str(error))
            continue
        conflicts.append(conflict_of(rows, values[name]))
    refuse(faults)
    for warning in _shared_text_warnings(conflicts):
        notice(f"{path.name}: {warning}")
    _mention_garbled_text(conflicts)
    facts = ConflictSet(path.name, "", "", shareable=False, conflicts=tuple(conflicts), values=values)
    return replace(facts, was_extracted=facts.is_from_pages)


def in_checking_order(rows: Iterable[FactRow]) -> list[FactRow]:
    """Return a fact's rows in their table's order, but English first. The first row names the values."""
    return sorted(rows, key=lambda row: (row.language != SOURCE_LANGUAGE, row.line))


def conflict_of(rows: Sequence[FactRow], values: tuple[Value, Value]) -> Conflict:
    """Return the fact that these rows give, which agree on its `values`."""
    name, (a, b) = rows[0].conflict, values
    return Conflict(
        name,
        (a.id, b.id),
        {row.language: row.wording for row in sorted(rows, key=lambda row: row.language)},
        cluster=next((row.group for row in rows if row.group), name),
        kind=a.kind if a.kind == b.kind else "text",
        page=next((row.page for row in rows if row.page), ""),
        true=next(((a if row.true == "a" else b).id for row in rows if row.true), None),
    )


def under_licence(facts: ConflictSet, licence: str | None) -> ConflictSet:
    """Return a user's facts under the licence that the config gives. With none, they are private."""
    rights = rights_of(licence or "")
    if licence and not rights.known:
        notice(f"conflicts.licence: '{licence}' counts as private. We know {CHOICES}.")
    return replace(facts, licence=licence or "", shareable=rights.shareable)


def _read_each_row(table: InputTable) -> tuple[dict[str, dict[str, FactRow]], list[str]]:
    """Return the valid rows by fact and language, and the faults of the others."""
    entries: dict[str, dict[str, FactRow]] = {}
    faults = []
    for row in table.rows:
        name, place = row.cells["conflict"], f"{table.path.name}, line {row.line}"
        try:
            entry = checked_row(row, place)
        except UserError as error:
            faults.append(f"{place}: {error}")
            continue
        if (first := entries.setdefault(name, {}).setdefault(entry.language, entry)) is not entry:
            faults.append(
                f"{place}: '{name}' already has a row in {entry.language}, in line {first.line}. "
                "Remove one, or correct its `conflict` or `language`."
            )
    return entries, faults


def _mention_garbled_text(conflicts: Sequence[Conflict]) -> None:
    """Print a note about the first question or passage that looks wrongly decoded.

    Unlike in a value, this is no fault: real pages hold such text, and so does XQuAD.
    """
    for wording in (wording for conflict in conflicts for wording in conflict.wordings.values()):
        if found := GARBLED.search(f"{wording.question} {wording.passages[0]}"):
            notice(f"{wording.place}: '{found[0]}' looks like letters in a wrong encoding. {RETYPE}")
            return


def _shared_text_warnings(conflicts: Sequence[Conflict]) -> Iterator[str]:
    """Yield a warning if two facts share a text but no `group`, which would overstate the evidence."""
    first_with: dict[str, Conflict] = {}
    for conflict in conflicts:
        for wording in conflict.wordings.values():
            first = first_with.setdefault(wording.template or wording.passages[0], conflict)
            if first.cluster != conflict.cluster:
                yield (
                    f"'{first.id}' and '{conflict.id}' have the same text, and yet count as independent "
                    "evidence. Give facts that share a text the same `group`."
                )
                return
