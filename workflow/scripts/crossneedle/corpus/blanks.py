"""Find the questions that are blanks, and the part of a passage that a question about its value needs."""

from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property
from itertools import takewhile

import regex

from crossneedle.corpus.translation.missing import source_wording
from crossneedle.domain.conflicts import BLANK, VALUE, Conflict, ConflictSet, Value, Wording
from crossneedle.domain.errors import refuse
from crossneedle.domain.hashing import draw
from crossneedle.io.languages import bcp47

# The sentences before the blank's own name its subject. In UTF-8, as many bytes say about as much anywhere.
_BYTES_OF_CONTEXT = 400


@dataclass(frozen=True)
class Blank:
    """A fact in one language, whose question is still to be written."""

    conflict: str
    language: str
    wording: Wording
    values: tuple[Value, Value]

    @property
    def planted(self) -> int:
        """Return the place of the value that the writer is shown. Neither column nor language decides it."""
        return min((0, 1), key=lambda side: draw("planted", self.conflict, self.values[side].id))

    @cached_property
    def passage(self) -> str:
        """Return the passage on one line, with a blank in the value's place."""
        text = self.wording.template or _template(self.wording, self.planted)
        return " ".join(text.replace(VALUE, BLANK).split())

    @cached_property
    def sentence(self) -> str:
        """Return the sentence in which the value stands, with a blank in its place."""
        return sentence_with_blank(self.passage, self.language)

    @cached_property
    def excerpt(self) -> str:
        """Return the value's sentence after those that lead up to it."""
        before = list(takewhile(lambda one: BLANK not in one, _sentences(self.passage, self.language)))
        while len(before) > 1 and len("".join(before).encode()) > _BYTES_OF_CONTEXT:
            del before[0]
        return "".join(before) + self.sentence


def blanks_in(facts: ConflictSet, as_given: ConflictSet, languages: Collection[str]) -> list[Blank]:
    """Return each fact and language, among `languages`, whose question is a blank.

    `as_given` has the facts before translation. A translated blank counts even if it has lost its mark.
    """
    originals = {conflict.id: conflict for conflict in as_given.conflicts}
    return [
        Blank(conflict.id, language, wording, facts.values[conflict.id])
        for conflict in facts.conflicts
        for language, wording in sorted(conflict.wordings.items())
        if language in languages and BLANK in _original_question(originals[conflict.id], language)
    ]


def facts_with_blanks(facts: ConflictSet, languages: Collection[str]) -> list[Conflict]:
    """Return the facts whose question is a blank in any of `languages`."""
    return [
        conflict
        for conflict in facts.conflicts
        if any(BLANK in one.question for tag, one in conflict.wordings.items() if tag in languages)
    ]


def refuse_mixed_questions(facts: ConflictSet, languages: Collection[str]) -> None:
    """Raise if a fact's question is a blank in some of `languages` and not in others."""
    refuse(
        f"{wording.place or facts.name}: the question of '{conflict.id}' has no {BLANK} in {language}, and "
        "is a blank in another language. A blank pulls harder towards its language, which would pass for a "
        "bias. Ask it alike in all languages, or name a `writer`."
        for conflict in facts_with_blanks(facts, languages)
        for language, wording in conflict.wordings.items()
        if language in languages and BLANK not in wording.question
    )


def sentence_with_blank(passage: str, language: str) -> str:
    """Return the first sentence of a passage that holds a blank, or else the whole passage."""
    return next((one.strip() for one in _sentences(passage, language) if BLANK in one), passage)


def standing_alone(value: str) -> regex.Pattern[str]:
    """Return a pattern for a written value that is no part of a longer number."""
    return regex.compile(rf"(?<!\d[.,]?){regex.escape(value)}(?![.,]?\d)")


def _original_question(conflict: Conflict, language: str) -> str:
    """Return a fact's question in a language as it was given, or else the one that is translated into it."""
    return (conflict.wordings.get(language) or source_wording(conflict)[1]).question


def _template(wording: Wording, side: int) -> str:
    """Return one of two finished passages with a blank for its value, or else the question."""
    text, count = standing_alone(wording.written[side]).subn(BLANK, wording.passages[side])
    return text if count else wording.question


def _sentences(text: str, language: str) -> list[str]:
    """Return the sentences of a text, each with the space after it."""
    from sentencex import segment

    return list(segment(bcp47(language), text))
