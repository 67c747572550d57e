"""What an experiment supplies to a design: its layouts, their conflicts, and their haystacks.

A haystack is the documents that come before a question. A layout fixes its content and order, but not its
languages.
"""

from abc import ABC, abstractmethod
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path
from typing import Any, ClassVar, Self

from crossneedle.config.design import DesignSettings
from crossneedle.corpus.checks import Demands
from crossneedle.corpus.model import Corpus
from crossneedle.corpus.phrases import Phrases
from crossneedle.domain.conflicts import Conflict, Value, Wording
from crossneedle.domain.factors import Condition
from crossneedle.domain.trials import Document, Haystack, Layout, Trial

# The key `spellings`: a user's further spellings, by the value's id.
Spellings = Mapping[str, Sequence[str]]
# The path of each language's file.
Files = Mapping[str, str | Path]


class Experiment(ABC):
    """A way to put conflicts into haystacks. Where a method takes `conflict`, that is a conflict's id."""

    # The host articles that it needs of a corpus, and the names that no article may hold.
    demands: ClassVar[Demands] = Demands()
    # Whether the search for a value in an answer depends on the languages of the question and the sources.
    scores_by_language: ClassVar[bool] = True

    # The contents of each language's file.
    phrases: Mapping[str, Phrases]

    @staticmethod
    @abstractmethod
    def read_file(path: Path, language: str) -> Phrases:
        """Read and check as much of a language's file as the experiment uses."""

    @classmethod
    @abstractmethod
    def read(cls, settings: DesignSettings, corpus: Corpus, files: Files) -> Self:
        """Make the experiment, reading and checking the language files."""

    @classmethod
    @abstractmethod
    def restored(cls, settings: DesignSettings, corpus: Corpus, saved: Mapping[str, Any]) -> Self:
        """Make the experiment again from what `saved` returned."""

    @abstractmethod
    def saved(self) -> dict[str, Any]:
        """Return the contents of the language files, as JSON."""

    @abstractmethod
    def check(self, layouts: Sequence[Layout]) -> None:
        """Raise a `UserError` for any fault in asking `layouts` that shows without translation or model."""

    @abstractmethod
    def layouts(self) -> list[Layout]:
        """Return every layout of every replicate."""

    @abstractmethod
    def conflict(self, layout: Layout, condition: Condition) -> Conflict:
        """Return the layout's conflict, with its values and passages in the layout's order."""

    @abstractmethod
    def haystack(self, trial: Trial) -> Haystack:
        """Return the trial's documents and sources, before a variant removes, repeats or labels a source."""

    @abstractmethod
    def without_source(self, document: Document) -> Document | None:
        """Return what is left of a document once its source is taken out, or None if nothing is."""

    @abstractmethod
    def is_in(self, conflict: str, languages: set[str]) -> bool:
        """Tell whether the conflict has a text in each of `languages`."""

    @abstractmethod
    def could_be_swapped(self, layout: Layout, languages: tuple[str, str]) -> bool:
        """Tell whether to also ask this layout, whose sources agree, in the other of two `languages`.

        The answer shows whether one language's texts have the two values swapped.
        """

    @abstractmethod
    def wording_id(self, conflict: Conflict) -> str:
        """Return an id common to the conflicts that share sentences, and so any faults of translation."""

    @abstractmethod
    def values(self, spellings: Spellings) -> Mapping[str, tuple[Value, ...]]:
        """Return, for each conflict, the values to look for in its answers, with the user's `spellings`."""

    @abstractmethod
    def spellings(self, conflict: str, value: str, languages: Collection[str]) -> list[str]:
        """Return the spellings that the conflict itself gives `value` in these languages."""

    @abstractmethod
    def fixed_wordings(self, conflict: str) -> Mapping[str, Wording]:
        """Return the conflict's texts by language, if they are the same in all of its layouts."""

    @abstractmethod
    def questions(self, conflict: str, languages: Collection[str]) -> list[str]:
        """Return the conflict's question in these languages. It may hold placeholders."""

    @abstractmethod
    def affirmations(self, conflict: str) -> list[tuple[str, str]]:
        """Return the words before and after a value in each source, which scoring must not read as "not"."""
