"""Gather facts into the passages that hold them, and write a passage with any values in their places."""

import unicodedata
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from random import Random

from crossneedle.corpus.conflicts.false_values import NUMERAL, digits_of
from crossneedle.domain.conflicts import VALUE, Conflict, Wording
from crossneedle.domain.trials import BLANK_LINE, Document

# One value of a fact, as each language writes it.
Written = Mapping[str, str]
# A fresh number lies within so many steps of the table's. A step is the place of its last digit that counts.
_FEWEST_STEPS, _MOST_STEPS = 5, 25
_LONGEST_NUMBER = 18


@dataclass(frozen=True)
class SharedPassage:
    """A text in several languages, with the facts that it states. Each has its own place in the text."""

    facts: tuple[Conflict, ...]
    languages: tuple[str, ...]

    @property
    def cluster(self) -> str:
        """Return the id of its group of related facts."""
        return self.facts[0].cluster

    def document(self, language: str, values: Sequence[Written]) -> Document:
        """Return the passage in one language, with a value for each of its facts."""
        wordings = [fact.wordings[language] for fact in self.facts]
        first = wordings[0]
        if (written := values[0][language]) in first.written and len(wordings) == 1:
            text = first.passages[first.written.index(written)]
        else:
            text = first.passages[0]
            places = [(_place(one), value[language]) for one, value in zip(wordings, values, strict=True)]
            for place, written in sorted(places, key=lambda one: -one[0].start):
                text = text[: place.start] + written + text[place.stop :]
        return Document(self.facts[0].id, language, len(text.split()), text + BLANK_LINE)

    def drawn_values(self, chance: Random) -> list[tuple[Written, Written]]:
        """Return two values for each fact, in random order.

        Numbers are drawn afresh, so that a model can learn to read them and not to remember them.
        """
        wordings = [fact.wordings[language] for fact in self.facts for language in self.languages]
        texts = " ".join(f"{one.passages[0]} {one.question}" for one in wordings)
        taken = {digits_of(numeral[0]) for numeral in NUMERAL.finditer(texts)}
        pairs = []
        for fact in self.facts:
            own = {language: fact.wordings[language] for language in self.languages}
            values: list[Written] = [{tag: one.written[side] for tag, one in own.items()} for side in (0, 1)]
            free = [one for one in _numbers_like(fact, own.values()) if one not in taken]
            if len(free) > 1:
                taken.update(drawn := chance.sample(free, 2))
                values = [{tag: _with_digits(text, one) for tag, text in values[0].items()} for one in drawn]
            chance.shuffle(values)
            pairs.append((values[0], values[1]))
        return pairs


def passages_of(facts: Iterable[Conflict], languages: Collection[str]) -> list[SharedPassage]:
    """Return the passages of the facts that have two or more of `languages`.

    Facts share a passage if their texts are the same with the first value of each.
    """
    alike: dict[object, list[list[Conflict]]] = {}
    for fact in facts:
        own = {tag: one for tag, one in sorted(fact.wordings.items()) if tag in languages}
        if len(own) < 2:
            continue
        texts = tuple((tag, one.passages[0]) for tag, one in own.items())
        sets = alike.setdefault(texts if all(map(_place, own.values())) else fact.id, [])
        if home := next((one for one in sets if _stands_apart(own, one)), None):
            home.append(fact)
        else:
            sets.append([fact])
    return [
        SharedPassage(tuple(one), tuple(sorted(one[0].wordings.keys() & set(languages))))
        for sets in alike.values()
        for one in sets
    ]


def _place(wording: Wording) -> range:
    """Return where the first value stands in its passage. It is empty unless there is one such place."""
    before, *after = (wording.template or "").split(VALUE)
    if len(after) != 1 or wording.passages[0] != before + wording.written[0] + after[0]:
        return range(0)
    return range(len(before), len(before) + len(wording.written[0]))


def _stands_apart(wordings: Mapping[str, Wording], others: Iterable[Conflict]) -> bool:
    """Tell whether a fact's value overlaps that of none of the `others`, in any language."""
    return all(
        set(_place(wording)).isdisjoint(_place(other.wordings[language]))
        for other in others
        for language, wording in wordings.items()
    )


def _numbers_like(fact: Conflict, wordings: Collection[Wording]) -> list[str]:
    """Return the digits of the numbers that could take the place of a fact's: near, as long and as round.

    There are none unless every language writes both values in the same digits.
    """
    digits = [{digits_of(one.written[side]) for one in wordings} for side in (0, 1)]
    if fact.kind != "number" or not all(map(_place, wordings)) or any(len(one) > 1 for one in digits):
        return []
    first, second = (min(one) for one in digits)
    if not (first and second) or len(first) > _LONGEST_NUMBER:
        return []
    step = 10 ** min(len(one) - len(one.rstrip("0")) for one in (first, second))
    reach = min(max(int(first) // step // 2, _FEWEST_STEPS), _MOST_STEPS)
    near = (int(first) + step * steps for steps in range(-reach, reach + 1))
    # After a 1, the noun would need another form.
    return [str(number) for number in near if number > 1 and len(str(number)) == len(first)]


def _with_digits(text: str, digits: str) -> str:
    """Return a written number with other digits, in its own script and between its own marks."""
    left = iter(digits)
    return "".join(
        chr(ord(sign) - unicodedata.decimal(sign) + int(next(left))) if sign.isdecimal() else sign
        for sign in text
    )
