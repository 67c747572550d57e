"""Whether the rows of one conflict fit together. A fault starts with the place of its row."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from difflib import SequenceMatcher
from itertools import product

from anyascii import anyascii

from crossneedle.corpus.conflicts.quantities import value_of
from crossneedle.corpus.conflicts.rows import Entry
from crossneedle.corpus.versions import copies
from crossneedle.corpus.writing import is_in_script
from crossneedle.domain.conflicts import Kind, Value
from crossneedle.domain.errors import UserError
from crossneedle.domain.vocabulary import SOURCE_LANGUAGE
from crossneedle.io.languages import english_name, is_in_latin_letters, script

# In characters. A shorter text may be the same as in English, or as in a close language, and yet be right.
_SHORTEST_COPY_OF_ENGLISH = 20
_SHORTEST_COPY = 80
_EITHER_ORDER = re.compile(r"0?([1-9]|1[0-2])/(?!0?\1/)0?([1-9]|1[0-2])/[0-9]{4}")
_ALIKE = 0.7
_CLEARLY_MORE_ALIKE = 0.25


def disagreements(entries: Sequence[Entry]) -> Iterator[str]:
    """The first of `entries` is the one that the others are held against."""
    lead = entries[0]
    for column in ("kind", "group"):
        given = [(getattr(entry, column), entry) for entry in entries if getattr(entry, column)]
        for label, entry in given:
            if label != given[0][0]:
                yield (
                    f"{entry.wording.place}: the {column} is '{label}', but '{given[0][0]}' in line "
                    f"{given[0][1].line}. Give all rows of a conflict the same."
                )
    swaps = [_swapped(entry, lead) for entry in entries[1:] if _is_swapped(entry, lead)]
    yield from swaps or _shared_spellings(entries)
    yield from _in_other_languages(entries)


def values_of(entries: Sequence[Entry]) -> tuple[Value, Value]:
    """A fault is laid to the first row that does not fit the first, or else to that one."""
    lead, kind = entries[0], next((entry.kind for entry in entries if entry.kind), None)
    both = _values(entries, kind)
    if isinstance(both, str):
        for entry in entries[1:]:
            if isinstance(fault := _values([lead, entry], kind), str):
                if not isinstance(
                    _values([lead, replace(entry, spellings=entry.spellings[::-1])], kind), str
                ):
                    raise UserError(_swapped(entry, lead))
                raise UserError(f"{entry.wording.place}: {fault}")
        raise UserError(f"{lead.wording.place}: {both}")
    for side, value in enumerate(both):
        # A spreadsheet saves a date in the order of its own country, whatever the row's language.
        alike = len(entries) > 1 and all(entry.spellings[side] == (value.id,) for entry in entries)
        if alike and value.kind == "date" and _EITHER_ORDER.fullmatch(value.id):
            raise UserError(
                f"{lead.wording.place}: '{value.id}' may have its day or its month first. Write the month's "
                "name, or add the date as a spelling in the form |2019-03-04."
            )
    a, b = both
    if a.quantity and a.quantity == b.quantity and "text" not in (a.kind, b.kind):
        raise UserError(f"{lead.wording.place}: both values are {a.quantity}. Give two that differ.")
    return both


def _values(entries: Sequence[Entry], kind: Kind | None) -> tuple[Value, Value] | str:
    in_order = sorted(entries, key=lambda entry: entry.language)
    try:
        a, b = (
            value_of(own[0], {entry.language: entry.spellings[side] for entry in in_order}, kind)
            for side, own in enumerate(entries[0].spellings)
        )
    except UserError as error:
        return " ".join(str(error).splitlines())
    return a, b


def _shared_spellings(entries: Sequence[Entry]) -> Iterator[str]:
    of_a = {one.casefold(): entry for entry in reversed(entries) for one in entry.spellings[0]}
    for entry in entries:
        own = {one.casefold() for one in entry.spellings[0]}
        for spelling in entry.spellings[1]:
            if spelling.casefold() in own:
                yield f"{entry.wording.place}: both values are '{spelling}'. Give two that differ."
            elif other := of_a.get(spelling.casefold()):
                yield (
                    f"{entry.wording.place}: '{spelling}' is value_b here and value_a in line {other.line}. "
                    "Keep the values in the same order in every row, and give a spelling to one of them only."
                )


def _swapped(entry: Entry, lead: Entry) -> str:
    return (
        f"{entry.wording.place}: value_a and value_b seem to be those of line {lead.line} the other way "
        "round. Put them in the same order in every row."
    )


def _is_swapped(entry: Entry, lead: Entry) -> bool:
    """By their letters, which tells for names and for words that are akin."""
    (a, b), (leads_a, leads_b) = entry.spellings, lead.spellings
    if a[0] == leads_b[0] != leads_a[0] == b[0]:
        return True
    if (crossed := min(_likeness(a[:1], leads_b[:1]), _likeness(b[:1], leads_a[:1]))) < _ALIKE:
        return False
    straight = max(_likeness(a, leads_a), _likeness(b, leads_b))
    return crossed == 1 > straight or crossed - straight >= _CLEARLY_MORE_ALIKE


def _likeness(*spellings: Sequence[str]) -> float:
    words = ([anyascii(one).lower() for one in own if not any(map(str.isdigit, one))] for own in spellings)
    return max((SequenceMatcher(None, one, other).ratio() for one, other in product(*words)), default=0)


def _in_other_languages(entries: Sequence[Entry]) -> Iterator[str]:
    parts = {entry.language: _parts(entry) for entry in entries}
    faults: dict[str, str] = {}
    for index, name in enumerate(("question", "text")):
        texts = {language: own[index] for language, own in parts.items()}
        english = texts.get(SOURCE_LANGUAGE)
        long = {
            language: [text]
            for language, text in texts.items()
            if len(text) >= (_SHORTEST_COPY_OF_ENGLISH if text == english else _SHORTEST_COPY)
        }
        faults |= {tag: f"the {name} {fault}. Translate it." for tag, fault in copies(long).items()}
    for entry in entries:
        others = " ".join(" ".join(own) for language, own in parts.items() if language != entry.language)
        if fault := faults.get(entry.language) or _wrong_script(
            parts[entry.language], entry.language, others
        ):
            yield f"{entry.wording.place}: {fault}"


def _parts(entry: Entry) -> tuple[str, str]:
    wording = entry.wording
    return wording.question, wording.passages[0].replace(wording.written[0], "")


def _wrong_script(parts: tuple[str, str], language: str, others: str) -> str | None:
    """A question may be mostly a foreign name, so one letter of its own is enough if the row is right."""
    own, whole = script(language), " ".join(parts)
    if all(any(is_in_script(one, own, "") for one in part if one.isalpha()) for part in parts) and (
        is_in_script(whole, own, "" if is_in_latin_letters(language) else others)
    ):
        return None
    fix = (
        "Its letters were lost in saving: save the table as .xlsx, or as CSV in UTF-8."
        if "???" in whole
        else "Translate it, or correct the language."
    )
    return f"the question or the text is not in the script of {english_name(language)} ({own}). {fix}"
