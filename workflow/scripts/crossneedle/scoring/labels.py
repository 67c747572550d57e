"""Read the labels that a user gave to the rows of the sheet that the target `sample` writes."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from crossneedle.domain.errors import UserError
from crossneedle.domain.vocabulary import Choice
from crossneedle.io.tables import InputRow, read_table
from crossneedle.io.text import normalized
from crossneedle.io.tsv import unguard

_WORDS: dict[str, Choice] = {
    "x1": "x1",
    "x2": "x2",
    "open": "open",
    "both": "open",
    "none": "none",
    "neither": "none",
}
_TEXTS = ("question", "response")
_LONGEST_QUOTE = 60


@dataclass(frozen=True)
class SheetKey:
    """What a study knows of the rows that its sheets can have."""

    # By the part of an id before its hyphen: the spellings of x1, and those of x2.
    values: Mapping[str, tuple[Sequence[str], Sequence[str]]]
    # By id: the question and the answer.
    texts: Mapping[str, tuple[str, str]]


def labelled_rows(path: Path) -> list[InputRow]:
    """Return the rows of a sheet whose `choice` is filled in."""
    table = read_table(path, [("id", "choice")], _TEXTS, texts=_TEXTS)
    return [row for row in table.rows if row.cells["choice"]]


def read_labels(path: Path, key: SheetKey) -> dict[str, Choice]:
    """Return the label of each id in the file, or raise a `UserError` that names a faulty row."""
    labels: dict[str, Choice] = {}
    lines: dict[str, int] = {}
    shown = {name: tuple(map(_folded, texts)) for name, texts in key.texts.items()}
    every_text = set(shown.values())
    for row in labelled_rows(path):
        name, place = row.cells["id"].lower(), f"{path}, line {row.line}"
        values = key.values.get(name.partition("-")[0]) if "-" in name else None
        if values is None:
            raise UserError(f"{place}: {_unknown_id(row.cells['id'])}")
        texts = tuple(_folded(row.cells.get(column, "")) for column in _TEXTS)
        if texts in every_text and not _could_show(shown.get(name, texts), texts):
            raise UserError(
                f"{place}: the id {name} belongs to another answer than the one beside it. That happens when "
                "only some columns are sorted. Undo that, or copy your labels into a new sheet."
            )
        label = _label(row.cells["choice"], values, place)
        if labels.setdefault(name, label) != label:
            raise UserError(
                f"{place}: this answer is labelled {label} here, and {labels[name]} on line {lines[name]}. "
                "Keep one."
            )
        lines.setdefault(name, row.line)
    return labels


def _could_show(own: Sequence[str], cells: Sequence[str]) -> bool:
    """Tell whether a row's cells could be its own question and answer, as a spreadsheet or pandas saved them.

    Those turn `14.` into `14` and `N/A` into nothing, which may be another row's answer.
    """
    question, response = cells
    return question == own[0] and (response == own[1] or not any(map(str.isalpha, response)))


def _unknown_id(name: str) -> str:
    """Return the message for a row whose id the study does not have."""
    if not name:
        return "the row has a `choice` and no `id`. Copy its id from the sheet, or delete the row."
    return (
        f"the id {name[:_LONGEST_QUOTE]!r} belongs to no question of this study. The row is from another "
        "study, or its question, values or language have since been changed or left out. Delete the row, or "
        "name this study's own sheet under `checked`."
    )


def _label(cell: str, values: Sequence[Sequence[str]], place: str) -> Choice:
    """Return the choice that a cell stands for: one of our words, or a spelling of one of the two values."""
    typed = {_folded(cell), _folded(unguard(cell))}
    sides: tuple[Choice, Choice] = ("x1", "x2")
    meanings = {_WORDS[word] for word in typed if word in _WORDS}
    meanings |= {side for side, one in zip(sides, values, strict=True) if typed & set(map(_folded, one))}
    if len(meanings) == 1:
        return meanings.pop()
    quoted, (first, second) = repr(cell[:_LONGEST_QUOTE]), (one[0] for one in values)
    if meanings:
        raise UserError(
            f"{place}: the choice {quoted} can mean two things here. Write x1 for {first!r}, x2 for "
            f"{second!r}, `both` if it is open, or `neither`."
        )
    raise UserError(
        f"{place}: {quoted} is no choice. Write x1 for {first!r}, x2 for {second!r}, open or none, or leave "
        "the cell empty."
    )


def _folded(text: str) -> str:
    """Return `text` without the differences of case and spacing that typing and saving bring."""
    return " ".join(normalized(text).casefold().split())
