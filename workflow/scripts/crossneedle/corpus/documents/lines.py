"""Make facts of articles whose translations are aligned line by line, so that no model need pair them.

English alone decides a line's number and its false values, so another language changes no prompt.
"""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

from crossneedle.corpus.conflicts.false_values import NUMERAL, quantity, true_and_false
from crossneedle.corpus.conflicts.quantities import plain_number
from crossneedle.corpus.documents.comparison import Occurrence
from crossneedle.corpus.documents.model import PagePassage, Statement
from crossneedle.corpus.documents.planting import Slot, Unusable, planted_values
from crossneedle.corpus.documents.requests import blank_question
from crossneedle.corpus.documents.stated_values import StatedValue, stated_values
from crossneedle.corpus.model import Article
from crossneedle.domain.conflicts import BLANK, VALUE, Conflict, Value, Wording
from crossneedle.domain.hashing import draw
from crossneedle.domain.vocabulary import SOURCE_LANGUAGE
from crossneedle.io.notices import with_progress


class _Planted(NamedTuple):
    """A number of an English line, and the two false ones that can take its place."""

    slot: Slot
    quantities: tuple[str, str]


def facts_in_lines(
    articles: Sequence[Article], seed: int, *, keeps_truth: bool
) -> tuple[tuple[Conflict, ...], dict[str, tuple[Value, Value]]]:
    """Return a fact for each line that has a number to replace, sorted by id, and their values by id.

    The facts of one article are one group. With `keeps_truth`, one of the two values is the line's own.
    """
    conflicts, values, seen = [], {}, set()
    for article in with_progress(articles, "Finding numbers", "articles"):
        for index, english in enumerate(article.paragraphs[SOURCE_LANGUAGE]):
            if not (planted := _planted(english, seed)) or planted.slot.occurrence.without_value in seen:
                continue
            seen.add(planted.slot.occurrence.without_value)
            name, true = f"{article.id}-{index + 1}", planted.slot.quantity
            ids = true_and_false(true, planted.quantities, seed, name) if keeps_truth else planted.quantities
            wordings = {
                language: wording
                for language, lines in sorted(article.paragraphs.items())
                if lines[index] != english or language[:3] == SOURCE_LANGUAGE
                if (wording := _wording(lines[index], language, true, ids, name))
            }
            own = true if keeps_truth else None
            conflicts.append(Conflict(name, ids, wordings, cluster=article.id, kind="number", true=own))
            values[name] = conflicts[-1].numeric_values()
    return tuple(sorted(conflicts, key=lambda conflict: conflict.id)), values


def _planted(english: str, seed: int) -> _Planted | None:
    """Return the number that a line's fact is about: by chance, but first one whose meaning is clear."""
    options = []
    for value in stated_values(PagePassage(english), SOURCE_LANGUAGE):
        with suppress(Unusable):
            if value.form == "number":
                slot = Slot.of(_occurrence(value, english, SOURCE_LANGUAGE))
                quantities = planted_values(slot, seed)
                if all(map(slot.written, quantities)):
                    options.append(_Planted(slot, quantities))

    def rank(option: _Planted) -> tuple[bool, int]:
        occurrence = option.slot.occurrence
        return not (occurrence.value.unit or occurrence.is_year), draw(seed, "line", option.slot.quantity)

    return min(options, key=rank, default=None)


def _wording(line: str, language: str, true: str, quantities: Sequence[str], name: str) -> Wording | None:
    """Return a line with each of `quantities` in place of the number `true`, or None if they do not fit."""
    if BLANK in line or VALUE in line:
        return None
    for value in _places_of(true, line, language):
        try:
            slot = Slot.of(_occurrence(value, line, language))
            written = tuple(map(slot.written, quantities))
        except Unusable:
            continue
        if not all(map(slot.keeps_its_grammar, quantities)):
            return None
        before, after = line[: value.span[0]], line[value.span[1] :]
        question = blank_question(before + BLANK + after, language, asks_for_date=False)
        passages = tuple(before + one + after for one in written)
        return Wording(question, passages, written, before + VALUE + after, f"NTREX, {name}", written)
    return None


def _places_of(true: str, line: str, language: str) -> Iterator[StatedValue]:
    """Yield the values of a line that can mean the number `true`, each with that reading alone.

    Many languages join a prefix or an ending to a number, which then looks like a name such as "UTF-8". Its
    digits are still the English line's, in whatever script.
    """
    for value in stated_values(PagePassage(line), language):
        if value.form == "number" and true in value.readings:
            yield StatedValue(value.span, "number", {true: value.readings[true]}, value.unit)
    for numeral in NUMERAL.finditer(line):
        if plain_number(quantity(numeral)) == true:
            yield StatedValue(numeral.span(), "number", {true: numeral.span()})


def _occurrence(value: StatedValue, line: str, language: str) -> Occurrence:
    """Return a value with its line, which counts as one sentence."""
    return Occurrence(value, Statement(language, "", line, value.span, (0, len(line))), 0, 0)
