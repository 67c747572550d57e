"""The ways to ask a model about documents: in one call, or in several whose answers are joined.

To add a strategy, declare it here and list it in `STRATEGIES`. It is then also a prompt of that name.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace

from crossneedle.domain.reasoning import visible_text
from crossneedle.domain.trials import BLANK_LINE, Document

Documents = tuple[Document, ...]


def _all_at_once(documents: Documents) -> list[Documents]:
    return [documents]


def _forwards_and_backwards(documents: Documents) -> list[Documents]:
    return [documents, documents[::-1]]


def _one_at_a_time(documents: Documents) -> list[Documents]:
    return [(document,) for document in documents]


@dataclass(frozen=True)
class Strategy:
    """A way to turn a question and its documents into calls, and their answers into one."""

    name: str
    # Returns the documents of each call.
    readings: Callable[[Documents], list[Documents]] = _all_at_once
    # Whether a model first translates each document into the question's language.
    translates: bool = False
    # What it does, as a clause without its subject, for the report.
    description: str = ""
    # What `plan` says beside the first call's prompt.
    note: str = ""
    # If it joins several answers: which calls those are, and why the result does not show noticing.
    calls: str = ""
    why_not_noticing: str = ""

    @property
    def is_direct(self) -> bool:
        """Tell whether it is one call, about the documents as they are."""
        return self.readings is _all_at_once and not self.translates

    def to_translate(self, documents: Documents, language: str) -> list[Document]:
        """Return the documents that it has translated for a question in `language`."""
        return [one for one in documents if self.translates and one.language != language]


def translated(documents: Documents, replies: Mapping[Document, str], language: str) -> Documents:
    """Return the documents, with a translator's reply in the place of each that has one."""
    return tuple(
        replace(one, language=language, text=visible_text(replies[one]).strip() + BLANK_LINE)
        if one in replies
        else one
        for one in documents
    )


DIRECT = Strategy("direct")
STRATEGIES = {
    strategy.name: strategy
    for strategy in (
        DIRECT,
        Strategy(
            "translate_first",
            translates=True,
            description="translates the documents into the question's language first",
            note="Before it is sent, each document is translated into the question's language.",
        ),
        Strategy(
            "both_orders",
            readings=_forwards_and_backwards,
            description="asks again with the documents reversed, and shows every distinct answer",
            note="It is asked again with the documents reversed.",
            calls="one for each order of the sources",
            why_not_noticing="Two calls that each chose one value can together show both.",
        ),
        Strategy(
            "per_document",
            readings=_one_at_a_time,
            description="asks about each document alone, and shows every distinct answer",
            note="Each other document is asked about in the same way.",
            calls="one for each source alone",
            why_not_noticing="No call saw both sources.",
        ),
    )
}
