"""A table with a row for each conflict and language: the user's own, or the starter set."""

from collections.abc import Iterator, Sequence

from crossneedle.config.conflict_table import read_rows
from crossneedle.config.conflicts import ConflictSettings
from crossneedle.corpus.conflicts.agreement import disagreements, values_of
from crossneedle.corpus.conflicts.rows import GARBLED, RETYPE, FactRow, read_row
from crossneedle.corpus.licences import CHOICES, rights_of
from crossneedle.domain.conflicts import Conflict, ConflictSet
from crossneedle.domain.errors import UserError, refuse
from crossneedle.domain.vocabulary import SOURCE_LANGUAGE
from crossneedle.io.notices import notice
from crossneedle.io.tables import InputTable


def read_conflict_table(settings: ConflictSettings) -> ConflictSet:
    """In all of its languages. Whether its texts hold the right values is for scoring/leaks.py to tell."""
    path = settings.table
    assert path
    table = read_rows(path)
    table.mention_unread()
    entries, faults = _entries(table)
    conflicts, values = [], {}
    for name, own in sorted(entries.items()):
        rows = sorted(own.values(), key=lambda entry: (entry.language != SOURCE_LANGUAGE, entry.line))
        if found := list(disagreements(rows)):
            faults += found
            continue
        try:
            a, b = values[name] = values_of(rows)
        except UserError as error:
            faults.append(str(error))
            continue
        group = next((row.group for row in rows if row.group), name)
        wordings = {language: own[language].wording for language in sorted(own)}
        conflicts.append(
            Conflict(name, (a.id, b.id), wordings, group, a.kind if a.kind == b.kind else "text")
        )
    refuse(faults)
    for doubt in _doubts(conflicts):
        notice(f"{path.name}: {doubt}")
    _mention_garbled_text(conflicts)
    if settings.source == "starter":
        credit = "Crossneedle's starter set, which is model-written fiction"
        return ConflictSet("starter", credit, "CC0", True, tuple(conflicts), values)
    rights = rights_of(settings.licence or "")
    if settings.licence and not rights.known:
        notice(f"conflicts.licence: '{settings.licence}' counts as private. We know {CHOICES}.")
    return ConflictSet(path.name, "", settings.licence or "", rights.shareable, tuple(conflicts), values)


def _entries(table: InputTable) -> tuple[dict[str, dict[str, FactRow]], list[str]]:
    """The sound rows by conflict and language, and the faults of the others."""
    entries: dict[str, dict[str, FactRow]] = {}
    faults = []
    for row in table.rows:
        name, place = row.cells["conflict"], f"{table.path.name}, line {row.line}"
        entry = read_row(row, place)
        if isinstance(entry, list):
            faults += [f"{place}: {fault}" for fault in entry]
        elif (first := entries.setdefault(name, {}).setdefault(entry.language, entry)) is not entry:
            faults.append(
                f"{place}: '{name}' already has a row in {entry.language}, in line {first.line}. "
                "Remove one, or correct its conflict or language."
            )
    return entries, faults


def _mention_garbled_text(conflicts: Sequence[Conflict]) -> None:
    """This is no fault, as it is in a value: real pages hold such text, and so does XQuAD."""
    for wording in (wording for conflict in conflicts for wording in conflict.wordings.values()):
        if found := GARBLED.search(f"{wording.question} {wording.passages[0]}"):
            notice(f"{wording.place}: '{found[0]}' looks like letters in a wrong encoding. {RETYPE}")
            return


def _doubts(conflicts: Sequence[Conflict]) -> Iterator[str]:
    """Conflicts that wrongly count as independent make a claim too easy."""
    first_with: dict[str, Conflict] = {}
    for conflict in conflicts:
        for wording in conflict.wordings.values():
            first = first_with.setdefault(wording.template or wording.passages[0], conflict)
            if first.cluster != conflict.cluster:
                yield (
                    f"'{first.id}' and '{conflict.id}' have the same text, and yet count as independent "
                    "evidence. Give conflicts that share a text the same `group`."
                )
                return
