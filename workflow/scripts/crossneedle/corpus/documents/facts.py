"""Choose which aligned values become facts, name them, and group those that are no independent evidence."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress

import regex

from crossneedle.corpus.documents.alignment import AlignedValue
from crossneedle.corpus.documents.comparison import Occurrence
from crossneedle.corpus.documents.model import FoundFact, Skipped
from crossneedle.corpus.documents.planting import (
    NO_FALSE_VALUES,
    NOT_A_QUANTITY,
    WOULD_NOT_FIT,
    Slot,
    Unusable,
    can_be_cited,
    planted_values,
)
from crossneedle.corpus.documents.stated_values import name_before
from crossneedle.domain.hashing import digest, draw

NO_COUNTERPART = "has no counterpart in another language"
REPEATED = "repeats a sentence that is a fact already"
CANNOT_BE_SWAPPED = "differs between languages, and cannot be swapped"
_LONGEST_PAGE_NAME = 60

# A fact's two quantities, and the slot of each of its languages with the leading one first.
_Draft = tuple[tuple[str, str], list[Slot]]


class FactMaker:
    """Collects the facts of one page after another.

    A passage gives one fact, since more would cost calls and add no evidence. Every disagreement gives one.
    """

    def __init__(self, seed: int) -> None:
        self.facts: list[FoundFact] = []
        self.skipped: list[Skipped] = []
        self._seed = seed
        self._marks: set[str] = set()
        self._sentences: set[str] = set()
        # By the text of a passage, and by a sentence without its value.
        self._groups: dict[str, str] = {}

    def add(self, page: str, aligned: Sequence[AlignedValue]) -> None:
        """Make facts of one page's values."""
        by_passage: dict[str, list[AlignedValue]] = defaultdict(list)
        for value in aligned:
            by_passage[value.lead.statement.text].append(value)
        for values in by_passage.values():
            swapped = [draft for value in values for draft in self._swapped(value)]
            for quantities, slots in swapped or self._planted(values):
                self._keep(page, quantities, slots)

    def _planted(self, values: Sequence[AlignedValue]) -> list[_Draft]:
        """Return the best fact with false values that a passage gives, or note why it gives none."""
        drafts, reasons = [], []
        for value in values:
            try:
                drafts.append(self._with_false_values(value))
            except Unusable as error:
                reasons.append(error.args[0])
        if not drafts:
            # The most telling reason is that of a value which came furthest.
            reason = min(reasons, key=lambda one: (one == NO_COUNTERPART, one == NOT_A_QUANTITY))
            self._skip(values[0].lead, reason)
            return []
        return [min(drafts, key=self._rank)]

    def _with_false_values(self, value: AlignedValue) -> _Draft:
        """Return a value's false values with the languages that can take them, or raise `Unusable`."""
        if not value.same:
            raise Unusable(NO_COUNTERPART)
        if value.lead.sentence in self._sentences or value.lead.without_value in self._groups:
            raise Unusable(REPEATED)
        if _is_part_of_a_name(value):
            raise Unusable(NOT_A_QUANTITY)
        readers = [one for one in value.same if one.shared_reading(value.lead)]
        lead = Slot.of(value.lead, readers)
        quantities, slots, reason = planted_values(lead, self._seed), [], NOT_A_QUANTITY
        for occurrence in (value.lead, *readers):
            try:
                slot = Slot.of(occurrence, [value.lead, *readers])
                if not all(slot.written(one) and slot.keeps_its_grammar(one) for one in quantities):
                    raise Unusable(WOULD_NOT_FIT)
                slots.append(slot)
            except Unusable as error:
                reason = error.args[0]
        if len(slots) < 2:
            raise Unusable(reason)
        return quantities, slots

    def _rank(self, draft: _Draft) -> tuple[int, bool, int]:
        """Return a key by which the fact in most languages sorts first, and then one with a clear meaning."""
        lead = draft[1][0]
        is_clear = bool(lead.occurrence.value.unit) or lead.is_date or lead.occurrence.is_year
        return -len(draft[1]), not is_clear, draw(self._seed, "documents value", lead.quantity)

    def _swapped(self, value: AlignedValue) -> Iterator[_Draft]:
        """Yield a fact for each other value that a translation gives, if the two can change places.

        The languages that agree with the leading one are in the first, so each is in one at most.
        """
        by_value: dict[str, list[Occurrence]] = defaultdict(list)
        for other in value.different:
            by_value[next(iter(other.value.readings))].append(other)
        agreeing = value.same
        for others in sorted(by_value.values(), key=len, reverse=True):
            try:
                lead, rival = Slot.of(value.lead), Slot.of(others[0])
                units = {one.occurrence.value.unit for one in (lead, rival)} - {""}
                if can_be_cited(lead) or can_be_cited(rival) or len(units) > 1:
                    raise Unusable(NO_FALSE_VALUES)
                quantities = (lead.quantity, rival.quantity)
                lead.written(rival.quantity), rival.written(lead.quantity)
            except Unusable:
                self._skip(others[0], CANNOT_BE_SWAPPED)
                continue
            yield quantities, [lead, rival, *_slots_for(quantities, [*others[1:], *agreeing])]
            agreeing = []

    def _keep(self, page: str, quantities: tuple[str, str], slots: Sequence[Slot]) -> None:
        """Add a fact, unless another page has given the same."""
        lead = slots[0].occurrence
        # The second language's quantity tells two disagreements about one value apart.
        mark = digest([lead.without_value, slots[0].quantity, slots[1].quantity])
        if mark in self._marks:
            return
        self._marks.add(mark)
        self._sentences.add(lead.sentence)
        name = regex.sub(r"[\W_]+", "-", page.lower()).strip("-")[:_LONGEST_PAGE_NAME]
        fact = f"{name}-{mark[:6]}"
        keys = [lead.without_value, *(slot.occurrence.statement.text for slot in slots)]
        group = next((self._groups[key] for key in keys if key in self._groups), fact)
        self._groups |= dict.fromkeys(keys, group)
        by_language = {slot.occurrence.statement.language: slot for slot in slots}
        self.facts.append(
            FoundFact(
                id=fact,
                page=page,
                group=group,
                kind="date" if slots[0].is_date else "number",
                quantities=quantities,
                statements={tag: slot.occurrence.statement for tag, slot in by_language.items()},
                written={
                    tag: (slot.written(quantities[0]), slot.written(quantities[1]))
                    for tag, slot in by_language.items()
                },
                on_page={tag: slot.quantity for tag, slot in by_language.items()},
            )
        )

    def _skip(self, occurrence: Occurrence, reason: str) -> None:
        self.skipped.append(Skipped(occurrence.statement.file, reason, occurrence.statement.text))


def _is_part_of_a_name(value: AlignedValue) -> bool:
    """Tell whether a translation keeps the capitalised word before a bare number, as in "Apache 2.4"."""
    lead = value.lead.statement
    if value.lead.value.unit or value.lead.is_year or value.lead.value.form == "date":
        return False
    others = (one.statement for one in value.same if one.statement.language[:3] != lead.language[:3])
    name = name_before(lead.text, lead.span[0])
    return bool(name) and any(name_before(one.text, one.span[0]) == name for one in others)


def _slots_for(quantities: tuple[str, str], occurrences: Sequence[Occurrence]) -> Iterator[Slot]:
    """Yield the slots of those occurrences that give one of `quantities`, and can take the other."""
    for occurrence in occurrences:
        with suppress(Unusable):
            slot = Slot.of(occurrence)
            if slot.quantity in quantities and all(map(slot.written, quantities)):
                yield slot
