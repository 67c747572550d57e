"""A trial is a recipe for one query. Its documents, the haystack, are rendered when they are needed."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

from crossneedle.domain.factors import Condition
from crossneedle.domain.vocabulary import CONTROLS, CUES, HaystackKind, Variant

BLANK_LINE = "\n\n"
_VARIANTS = ("solo", *CUES, *CONTROLS)


@dataclass(frozen=True, order=True)
class Layout:
    """A conflict, its sources' values and a replicate. They fix a haystack's articles and their order."""

    conflict: str
    values: tuple[str, ...]  # of its sources
    replicate: int = 1

    @property
    def conflicting(self) -> bool:
        """Tell whether its sources give different values."""
        return len(set(self.values)) > 1

    @property
    def with_mirror(self) -> tuple[int | str, ...]:
        """Return a key shared by this layout and its mirror, which has the values the other way round."""
        return (self.replicate, self.conflict, *sorted(self.values))


@dataclass(frozen=True)
class Trial:
    """The recipe for one query: a layout, its sources' languages, a condition and the question's language."""

    layout: Layout
    languages: tuple[str, ...]  # of its sources
    condition: Condition
    prompt_language: str
    variant: Variant | None = None
    # Of a variant: the source that stays, stands twice, has the first label or is no decoy. The first is 1.
    side: int | None = None

    @property
    def kind(self) -> HaystackKind | Variant:
        """Return its value in the column `haystack`: its variant, or else `haystack_kind`."""
        return self.variant or haystack_kind(self.layout, self.languages)

    @property
    def columns(self) -> dict[str, Any]:
        """Return its row in a table, without its condition. `x1` and `l1` are the first source's."""
        layout = self.layout
        return {
            "prompt_language": self.prompt_language,
            "category": layout.conflict,
            **{f"x{number}": value for number, value in enumerate(layout.values, start=1)},
            "replicate": layout.replicate,
            **{f"l{number}": language for number, language in enumerate(self.languages, start=1)},
            **({"haystack": self.variant, "side": self.side} if self.variant else {}),
        }

    @classmethod
    def of_row(cls, row: Mapping[str, Any]) -> Self:
        """Return the trial that a row of queries.parquet or answers.parquet describes."""
        layout = Layout(row["category"], (row["x1"], row["x2"]), row["replicate"])
        variant = (row["haystack"], row.get("side")) if row.get("haystack") in _VARIANTS else (None, None)
        return cls(layout, (row["l1"], row["l2"]), Condition(row), row["prompt_language"], *variant)


def haystack_kind(layout: Layout, languages: tuple[str, ...]) -> HaystackKind:
    """Return whether a haystack is bilingual or monolingual, and whether its sources conflict."""
    if len(set(languages)) == 1:
        return "monolingual_conflict" if layout.conflicting else "monolingual_agree"
    return "bilingual_conflict" if layout.conflicting else "bilingual_agree"


@dataclass(frozen=True)
class Document:
    """An article or a passage in one language, as it stands in a haystack."""

    article: str
    language: str
    words: int  # of its English text
    text: str  # with the blank line that follows it
    passage: str | None = None  # the part of it that gives a value
    label: str = ""

    @property
    def body(self) -> str:
        """Return its text without the blank line that follows it."""
        return self.text.removesuffix(BLANK_LINE)

    @property
    def handed_over(self) -> dict[str, str]:
        """Return it as the dictionary that a user's own system receives."""
        return {"text": self.body, "language": self.language, "label": self.label}


@dataclass(frozen=True)
class Source:
    """A document that gives one of a conflict's values, and where it stands in its haystack."""

    value: str
    document: Document
    position: float  # the share of the words that comes before it


@dataclass(frozen=True)
class Haystack:
    """The documents of a prompt in reading order, and the sources of the conflict that is asked."""

    documents: tuple[Document, ...]
    sources: tuple[Source, ...]  # of one conflict
    # If it holds other conflicts too: an id that it shares with its contrastive twin.
    pack: str | None = None

    @cached_property
    def parts(self) -> tuple[str, ...]:
        """Return the text of each document."""
        return tuple(document.text for document in self.documents)

    @property
    def size_reached(self) -> int:
        """Return its length in English words."""
        return sum(document.words for document in self.documents)
