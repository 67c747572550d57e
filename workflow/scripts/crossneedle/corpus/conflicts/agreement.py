"""Check that the rows of one fact agree across its languages. Each fault starts with its row's place."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from difflib import SequenceMatcher
from functools import lru_cache
from itertools import product

from anyascii import anyascii

from crossneedle.corpus.checks import copies
from crossneedle.corpus.conflicts.quantities import value_of
from crossneedle.corpus.conflicts.rows import NULL_WORDS, FactRow
from crossneedle.corpus.writing import is_in_script
from crossneedle.domain.conflicts import Kind, Value
from crossneedle.domain.errors import UserError, refuse
from crossneedle.domain.vocabulary import SOURCE_LANGUAGE
from crossneedle.io.languages import english_name, is_in_latin_letters, script

# In characters. A shorter text may be the same as in English, or as in a close language, and yet be right.
_SHORTEST_COPY_OF_ENGLISH = 20
_SHORTEST_COPY = 80
_EITHER_ORDER = re.compile(r"0?([1-9]|1[0-2])/(?!0?\1/)0?([1-9]|1[0-2])/[0-9]{4}")
_ALIKE = 0.7
_CLEARLY_MORE_ALIKE = 0.25
# Shorter words of two languages are too often alike by chance once they have lost their accents or script.
_SHORTEST_TRANSLITERATION = 4
_STAND_INS = (*NULL_WORDS, "NA", "N/A", "n/a", "inf", "-", "–")
_MUST_DIFFER = "Give two that differ. If they are labels, as the versions 3.1 and 3.10 are, set `kind: text`."


def disagreements(rows: Sequence[FactRow]) -> Iterator[str]:
    """Yield the faults that show without reading the values. A row is held against those before it."""
    for column in ("kind", "group", "true"):
        given = [(getattr(row, column), row) for row in rows if getattr(row, column)]
        for label, row in given:
            if label != given[0][0]:
                yield (
                    f"{row.wording.place}: the {column} is '{label}', but '{given[0][0]}' in line "
                    f"{given[0][1].line}. Give all rows of a fact the same."
                )
    yield from _missing_values(rows)
    yield from list(_swap_faults(rows, _has_crossed_letters)) or _shared_spellings(rows)
    yield from _wrong_language_faults(rows)


def values_of(rows: Sequence[FactRow]) -> tuple[Value, Value]:
    """Return the fact's two values, or raise a `UserError` if its rows disagree about them.

    The error names the first row that does not fit `rows[0]`, or else `rows[0]` itself.
    """
    lead, kind = rows[0], next((row.kind for row in rows if row.kind), None)
    both = _values_or_fault(rows, kind)
    if isinstance(both, str):
        for row in rows[1:]:
            if isinstance(fault := _values_or_fault([lead, row], kind), str):
                if not isinstance(
                    _values_or_fault([lead, replace(row, spellings=row.spellings[::-1])], kind), str
                ):
                    raise UserError(_swap_message(row, lead))
                raise UserError(f"{row.wording.place}: {fault}")
        raise UserError(f"{lead.wording.place}: {both}")
    for side, value in enumerate(both):
        # A spreadsheet saves a date in the order of its own country, whatever the row's language.
        alike = len(rows) > 1 and all(row.spellings[side] == (value.id,) for row in rows)
        if alike and value.kind == "date" and _EITHER_ORDER.fullmatch(value.id):
            raise UserError(
                f"{lead.wording.place}: '{value.id}' may have its day or its month first. Write the month's "
                "name, or add the date as a spelling in the form |2019-03-04."
            )
    a, b = both
    if a.quantity and a.quantity == b.quantity and "text" not in (a.kind, b.kind):
        raise UserError(f"{lead.wording.place}: both values are {a.quantity}. {_MUST_DIFFER}")
    # Text such as "12 km" need not have one quantity in all rows, so nothing above has compared its digits.
    if not (a.quantity and b.quantity):
        refuse(_swap_faults(rows, _has_crossed_digits))
    return both


def _values_or_fault(rows: Sequence[FactRow], kind: Kind | None) -> tuple[Value, Value] | str:
    """Return the two values that these rows agree on, or a message that says why there are none."""
    in_order = sorted(rows, key=lambda row: row.language)
    try:
        a, b = (
            value_of(own[0], {row.language: row.spellings[side] for row in in_order}, kind)
            for side, own in enumerate(rows[0].spellings)
        )
    except UserError as error:
        return " ".join(str(error).splitlines())
    return a, b


def _missing_values(rows: Sequence[FactRow]) -> Iterator[str]:
    """Yield a fault for each value such as NaN that marks an empty cell, unless every row has it."""
    for row, (side, column) in product(rows, enumerate(("value_a", "value_b"))):
        word, *others = row.spellings[side]
        if word in _STAND_INS and not others and any(word not in one.spellings[side] for one in rows):
            yield (
                f"{row.wording.place}: {column} is '{word}', which programs write for an empty cell. Fill "
                f"it in, or if that is the value, add |{word} to the other rows."
            )


def _shared_spellings(rows: Sequence[FactRow]) -> Iterator[str]:
    """Yield a fault for each spelling that stands under value_a in one row and under value_b in any."""
    of_a = {one.casefold(): row for row in reversed(rows) for one in row.spellings[0]}
    in_latin = {word: row for row in reversed(rows) for word in _long_words(row.spellings[0])}
    for row in rows:
        own = {one.casefold() for one in row.spellings[0]}
        for spelling in row.spellings[1]:
            other, word = in_latin.get(_in_latin(spelling)), _in_latin(spelling)
            # "Müller" against "Muller" is one row's own affair, and so is a row that also agrees.
            if other and (word in _long_words(row.spellings[0]) or _share_a_side(row, other)):
                other = None
            if spelling.casefold() in own:
                yield f"{row.wording.place}: both values are '{spelling}'. {_MUST_DIFFER}"
            elif other := of_a.get(spelling.casefold(), other):
                yield (
                    f"{row.wording.place}: in '{row.conflict}', '{spelling}' is value_b here and value_a "
                    f"in line {other.line}. Keep the values in the same order in every row, and give a "
                    "spelling to one of them only."
                )


def _share_a_side(row: FactRow, other: FactRow) -> bool:
    """Return whether two rows share a spelling of value_a, or one of value_b, once transliterated."""
    sides = zip(row.spellings, other.spellings, strict=True)
    return any(set(map(_in_latin, own)) & set(map(_in_latin, others)) for own, others in sides)


def _long_words(spellings: Sequence[str]) -> set[str]:
    """Return the transliterated spellings that are too long to be alike by chance."""
    return {word for word in map(_in_latin, spellings) if len(word) >= _SHORTEST_TRANSLITERATION}


@lru_cache(maxsize=1024)
def _in_latin(spelling: str) -> str:
    """Return a spelling in lower-case ASCII, or "" if it has digits, whose likeness tells nothing."""
    return "" if any(map(str.isdigit, spelling)) else anyascii(spelling).lower()


def _swap_faults(rows: Sequence[FactRow], is_crossed: Callable[[FactRow, FactRow], bool]) -> Iterator[str]:
    """Yield a fault for each row that has the values of an earlier, unfaulted row the other way round."""
    sound: list[FactRow] = []
    for row in rows:
        if other := next((one for one in sound if is_crossed(row, one)), None):
            yield _swap_message(row, other)
        else:
            sound.append(row)


def _swap_message(row: FactRow, other: FactRow) -> str:
    """Return the message for a row whose values are those of `other` the other way round."""
    return (
        f"{row.wording.place}: in '{row.conflict}', value_a and value_b seem to be those of line "
        f"{other.line} the other way round. Put them in the same order in every row."
    )


def _has_crossed_digits(row: FactRow, other: FactRow) -> bool:
    """Return whether the digits of one row's values are those of the other's, in reverse order."""
    (a, b), others = ([_digits(own[0]) for own in one.spellings] for one in (row, other))
    return a != b and [b, a] == others


def _digits(spelling: str) -> str:
    """Return the digits of a spelling in ASCII, without leading zeros."""
    return "".join(str(int(one)) for one in spelling if one.isdecimal()).lstrip("0")


def _has_crossed_letters(row: FactRow, other: FactRow) -> bool:
    """Return whether each value of one row resembles the opposite value of the other row.

    This works for names, and for words that are akin.
    """
    (a, b), (others_a, others_b) = row.spellings, other.spellings
    if a[0] == others_b[0] != others_a[0] == b[0]:
        return True
    crossed = _likeness(a[:1], others_b[:1])
    if crossed < _ALIKE or (crossed := min(crossed, _likeness(b[:1], others_a[:1]))) < _ALIKE:
        return False
    straight = max(_likeness(a, others_a), _likeness(b, others_b))
    return crossed == 1 > straight or crossed - straight >= _CLEARLY_MORE_ALIKE


@lru_cache(maxsize=1024)
def _likeness(*spellings: tuple[str, ...]) -> float:
    """Return the highest similarity, from 0 to 1, between two sets of spellings once transliterated."""
    words = (list(filter(None, map(_in_latin, own))) for own in spellings)
    return max((SequenceMatcher(None, one, other).ratio() for one, other in product(*words)), default=0)


def _wrong_language_faults(rows: Sequence[FactRow]) -> Iterator[str]:
    """Yield a fault for each row whose question or text repeats another row's, or has the wrong script."""
    parts = {row.language: _question_and_text(row) for row in rows}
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
    for row in rows:
        others = " ".join(" ".join(own) for language, own in parts.items() if language != row.language)
        if fault := faults.get(row.language) or _wrong_script(parts[row.language], row.language, others):
            yield f"{row.wording.place}: {fault}"


def _question_and_text(row: FactRow) -> tuple[str, str]:
    """Return a row's question, and its first passage without the value."""
    wording = row.wording
    return wording.question, wording.passages[0].replace(wording.written[0], "")


def _wrong_script(parts: tuple[str, str], language: str, others: str) -> str | None:
    """Return the fault if a row is not in its language's script, or None.

    A question may be mostly a foreign name, so one letter of its own is enough if the row as a whole is
    right.
    """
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
