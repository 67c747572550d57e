"""One row of a table of conflicts: what it says, or what is wrong with it."""

import ast
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import get_args

from crossneedle.config.conflict_table import ALWAYS
from crossneedle.domain.conflicts import VALUE, Kind, Wording
from crossneedle.domain.errors import UserError, suggestion
from crossneedle.io.languages import canonical
from crossneedle.io.notices import notice
from crossneedle.io.tables import InputRow
from crossneedle.io.text import CONTROL, normalized

_SIDES = ("a", "b")
_KINDS: dict[str, Kind] = {kind: kind for kind in get_args(Kind)}
# A word in braces, which may have been translated, or "value" in any brackets.
_LIKE_A_PLACEHOLDER = re.compile(r"[{｛]+ *\w* *[}｝]+|(?i:[\[<(]+ *value\w* *[\]>)]+)")
# How spreadsheets and databases save a day, and Excel a time of day.
_DAY = re.compile(r"([0-9]{4}-[0-9]{2}-[0-9]{2})[ T]00:00(?::00(?:\.0+)?)?(?:Z|\+00:00)?")
_TIME = re.compile(r"1899-12-3[01] ([0-9]{2}:[0-9]{2}(?::(?!00)[0-9]{2})?)(?::00)?")
_SHORTENED = re.compile(r"-?[0-9]([.,][0-9]+)?[eE][+-][0-9]{2}")
# What is left of letters that a program could not read, or read in the wrong encoding, before it saved them.
GARBLED = re.compile("\ufffd|[ÃÄÅ][\xa1-\xba\xbcŸ]|â€")
_LOST_LETTER = re.compile(r"[\w ?]*\?\w[\w ?]*|[? ]*\?\?[? ]*")
RETYPE = "Type them again, and save the table as .xlsx or as CSV in UTF-8."
_COUNT_OF_DAYS = re.compile(r"[0-9]{5}(\.0)?")


@dataclass(frozen=True)
class FactRow:
    conflict: str
    line: int
    language: str
    kind: Kind | None
    group: str
    # Of each value.
    spellings: tuple[tuple[str, ...], ...]
    wording: Wording


def read_row(row: InputRow, place: str) -> FactRow | list[str]:
    """The row, or its faults."""
    cells, kind = row.cells, _KINDS.get(row.cells["kind"].lower())
    spellings = [_spellings(cells[f"value_{side}"]) for side in _SIDES]
    given = cells | {f"value_{side}": "".join(one) for side, one in zip(_SIDES, spellings, strict=True)}
    faults = [f"{name} is empty. Fill it in." for name in ALWAYS if not given[name]]
    try:
        language = cells["language"] and canonical(cells["language"])
    except UserError as error:
        faults.append(str(error))
    if cells["kind"] and not kind:
        faults.append(
            f"'{cells['kind']}' is not a kind.{suggestion(cells['kind'], _KINDS)} "
            f"Write one of {', '.join(_KINDS)}, or nothing."
        )
    faults += _faults_of_texts(cells)
    faults += [
        f"letters of '{one}' were lost through a wrong encoding. {RETYPE}"
        for one in sum(spellings, ())
        if GARBLED.search(one) or _LOST_LETTER.fullmatch(one)
    ]
    if kind in (None, "number"):
        spellings = _whole_numbers(spellings)
    mangled = {"date": _COUNT_OF_DAYS, "number": _SHORTENED}.get(kind or "number")
    for first in (one[0] for one in spellings if one and mangled and mangled.fullmatch(one[0])):
        faults.append(
            f"a spreadsheet has made '{first}' of a value. Format the cell as text, and type it again."
        )
    if faults:
        return faults
    wording = _wording(cells, spellings, place)
    return FactRow(cells["conflict"], row.line, language, kind, cells["group"], tuple(spellings), wording)


def _faults_of_texts(cells: dict[str, str]) -> Iterator[str]:
    text, finished = cells["text"], [side for side in _SIDES if cells[f"text_{side}"]]
    if text and finished:
        yield f"there is both a text and a text_{finished[0]}. Keep either text, or text_a and text_b."
    elif not text and len(finished) < 2:
        empty = f"text_{'b' if 'a' in finished else 'a'}" if finished else "text"
        yield f"{empty} is empty. Give a text with {VALUE} in it, or both text_a and text_b."
    elif "{" + VALUE + "}" in text or (text and VALUE not in text):
        near = max(_LIKE_A_PLACEHOLDER.findall(text), key=lambda one: "value" in one.lower(), default="")
        fix = f"in the place of {near}" if near else "where the fact stands"
        yield f"the text lacks {VALUE}. Write exactly {VALUE} {fix}."
    for name, cell in cells.items():
        if control := CONTROL.search(cell):
            yield f"{name} holds the control character U+{ord(control[0]):04X}. Remove it."
    if VALUE in cells["question"]:
        yield f"the question holds {VALUE}, which belongs in the text alone. Ask for the value instead."


def _spellings(cell: str) -> tuple[str, ...]:
    # JSON lines and Parquet may hold a list, which pandas saves to other formats in Python's notation.
    if cell.startswith("[") and cell.endswith("]"):
        with suppress(ValueError, SyntaxError, TypeError):
            cell = "|".join(map(str, ast.literal_eval(cell)))
    parts = (part.strip() for part in re.split("[|｜]", cell))
    saved = ((_DAY.fullmatch(part) or _TIME.fullmatch(part), part) for part in parts if part)
    return tuple(dict.fromkeys(match[1] if match else part for match, part in saved))


def _whole_numbers(spellings: list[tuple[str, ...]]) -> list[tuple[str, ...]]:
    """1962.0 is 1962, as programs save it. Beside 2.5, though, 2.0 is meant."""
    if not all(one and re.fullmatch(r"-?[0-9]+(\.0)?", one[0]) for one in spellings):
        return spellings
    if any(one[0].endswith(".0") for one in spellings):
        notice("Values such as 2.0 stand in their passages as 2. To keep the .0, give them `kind: text`.")
    return [(first.removesuffix(".0"), *others) for first, *others in spellings]


def _wording(cells: dict[str, str], spellings: list[tuple[str, ...]], place: str) -> Wording:
    passages, written = [], []
    for side, own in zip(_SIDES, spellings, strict=True):
        text = _passage(cells["text"] or cells[f"text_{side}"])
        passages.append(normalized(text.replace(VALUE, own[0])))
        written.append(next((one for one in own if one in passages[-1]), own[0]))
    template = _passage(cells["text"]) or None
    return Wording(cells["question"], tuple(passages), tuple(written), template, place, sum(spellings, ()))


def _passage(text: str) -> str:
    """A blank line would end it, as it does an article."""
    return "\n".join(filter(None, map(str.strip, text.split("\n"))))
