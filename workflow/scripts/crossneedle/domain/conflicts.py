"""What sources disagree about: a conflict, its two values, and its texts in each language."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Literal, Self

from crossneedle.domain.hashing import draw

Kind = Literal["name", "number", "date", "text"]
# Values of these kinds mean the same in every language, however they are written.
QUANTITY_KINDS: tuple[Kind, ...] = ("number", "date")
# Where the fact stands in a passage that serves both values.
VALUE = "{value}"
# Where the value would stand in a question that is a sentence of its passage.
BLANK = "____"
_REAL_FIRST = 6
_OTHERS_BETWEEN_REAL = 9


@dataclass(frozen=True)
class Value:
    """One answer to a conflict's question, with all that is needed to find it in a model's answer."""

    id: str  # as in the columns x1 and x2
    spellings: tuple[str, ...] = ()
    # The sounds of a name's two halves, as scoring/phonology.py writes them. They find it in any script.
    sounds: tuple[str, str] | None = None
    # Words that stand beside its rivals too, such as a first name, and so can never stand for it.
    companions: tuple[str, ...] = ()
    kind: Kind = "name"
    # A number in plain digits, such as -1500.25, or a date as 2019, 2019-03, 2019-03-04 or --03-04.
    quantity: str | None = None


@dataclass(frozen=True)
class Wording:
    """A conflict's texts in one language: the question, and each source's passage and written value."""

    question: str
    passages: tuple[str, ...]
    written: tuple[str, ...]
    # With VALUE, if one text makes all the passages.
    template: str | None = None
    # Where a user can mend it, as in "facts.csv, line 3".
    place: str = ""
    # Of both values, as far as they were given for this language.
    spellings: tuple[str, ...] = ()
    # The value that the page from which it was made really gives.
    on_page: str = ""


@dataclass(frozen=True)
class Conflict:
    """A question, the values that its sources give, and its texts by language.

    The values stand in the order of the conflict's table, or of one layout.
    """

    id: str
    # Each value as someone would answer who knows none of the languages.
    plain: tuple[str, ...]
    wordings: Mapping[str, Wording]
    # Conflicts that are no independent evidence of each other have the same.
    cluster: str
    kind: Kind = "name"
    # What the question asks about, where that is drawn by chance.
    entity: str | None = None
    # The page on which a scan of documents found it.
    page: str = ""
    # The one of `plain` that is true, if the other is known to be false.
    true: str | None = None

    def numeric_values(self) -> tuple[Value, Value]:
        """Return its values, if they are numbers in plain digits, with each passage's spelling of them.

        An answer may copy a passage's digits and separators.
        """
        written = (wording.written for wording in self.wordings.values())
        first, second = (
            Value(ways[0], tuple(dict.fromkeys(ways)), kind="number", quantity=ways[0])
            for ways in zip(self.plain, *written, strict=True)
        )
        return first, second

    @property
    def real_values(self) -> dict[str, str]:
        """Return the value that each language's page gives if the pages disagree, and otherwise nothing."""
        given = {
            language: self.plain[wording.written.index(wording.on_page)]
            for language, wording in self.wordings.items()
            if wording.on_page in wording.written
        }
        return given if len(set(given.values())) > 1 else {}


@dataclass(frozen=True)
class ConflictSet:
    """The facts that a source of conflicts supplied, sorted by id, with their credit and licence."""

    name: str
    credit: str
    licence: str
    # Its texts may be passed on.
    shareable: bool
    conflicts: tuple[Conflict, ...]
    # By conflict, in the order of its passages. Their ids are its `plain`.
    values: Mapping[str, tuple[Value, Value]]
    # Ids of those that are not asked, since they have fewer than two of the study's languages.
    left_out: tuple[str, ...] = ()
    # Its facts were found in running text, so nobody chose their languages, and a language may have none.
    was_extracted: bool = False

    @property
    def is_from_pages(self) -> bool:
        """Tell whether a scan of documents found its facts."""
        return any(conflict.page for conflict in self.conflicts)

    def pairs_without_fact(self, pairs: Iterable[tuple[str, str]]) -> list[tuple[str, str]]:
        """Return those of the language pairs that have no fact in both languages."""
        held = {frozenset(conflict.wordings) for conflict in self.conflicts}
        return [pair for pair in pairs if not any(languages.issuperset(pair) for languages in held)]

    def limited(self, ids: Collection[str], limit: int | None, seed: int) -> Self:
        """Return the first `limit` of the facts in `ids`, in a seeded order that no other fact changes.

        Real disagreements come first, but after a few only at intervals, so that they never fill a large
        sample: a system may know one of their values, and then shows no bias.
        """
        real = {conflict.id for conflict in self.conflicts if conflict.real_values}
        drawn = drawn_order(ids, seed)
        order = [conflict for conflict in drawn if conflict not in real]
        for number, conflict in enumerate(filter(real.__contains__, drawn)):
            order.insert(number + _OTHERS_BETWEEN_REAL * max(0, number + 1 - _REAL_FIRST), conflict)
        kept = set(order[:limit])
        return replace(
            self,
            conflicts=tuple(conflict for conflict in self.conflicts if conflict.id in kept),
            values={conflict: values for conflict, values in self.values.items() if conflict in kept},
        )


def drawn_order(ids: Iterable[str], seed: int) -> list[str]:
    """Return the ids of facts in a seeded order, which no other fact changes."""
    return sorted(ids, key=lambda conflict: draw(seed, "conflict", conflict))


# The default of a corpus. Loops over it do nothing, and it has no credit or row to print.
NO_FACTS = ConflictSet(name="", credit="", licence="", shareable=True, conflicts=(), values={})
