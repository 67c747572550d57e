"""Make the one answer that a reader is shown from the replies to a strategy's calls."""

from collections.abc import Sequence
from itertools import combinations, product

import regex

from crossneedle.corpus.phrases import shipped_row, shipped_rows
from crossneedle.domain.reasoning import visible_text
from crossneedle.domain.strategies import Documents
from crossneedle.domain.vocabulary import SOURCE_LANGUAGE
from crossneedle.scoring.statements import ANSWER_WORDS, Statement

# It ends each reply of a list, and has no width. By it a study knows the list for ours, also from a user's
# own service, and reads each reply by itself. A model's own list may look the same and yet take a side.
_WORD_JOINER = "\u2060"
_ITEM = rf"\n- (?P<reply>[^{_WORD_JOINER}]*){_WORD_JOINER}(?: \[[^\n]*\])?"
_LIST = regex.compile(rf"(?P<heading>[^\n]*)(?:{_ITEM})+")


def shown_answer(
    question: str, language: str, documents: Documents, replies: Sequence[tuple[Documents, str]]
) -> str:
    """Return the answer to a question in `language`, given each call's documents and its reply.

    Replies with nothing to say are left out, and those that agree are shown once. If several remain, they are
    listed with their sources, under a heading that claims a disagreement only if there plainly is one.
    """
    texts = [visible_text(reply).strip() for _, reply in replies]
    if len(set(texts)) == 1:
        return texts[0]
    read = [Statement(text, question, language, own) for text, (own, _) in zip(texts, replies, strict=True)]
    telling = [one for one in read if not one.says_nothing]
    telling = [one for one in telling if not one.is_invented] or telling
    groups = _agreeing(telling) or [[one for one in read if one.reply]]
    parts = [_best_of(group, language).reply for group in groups]
    if len(parts) == 1:
        return parts[0]
    pairs = (pair for ours, theirs in combinations(groups, 2) for pair in product(ours, theirs))
    heading = _heading(language, "disagree" if any(a.contradicts(b) for a, b in pairs) else "listed")
    lines = (
        f"- {part.replace(_WORD_JOINER, '')}{_WORD_JOINER}{_sources(group, documents)}"
        for part, group in zip(parts, groups, strict=True)
    )
    return "\n".join([heading, *lines])


def listed_replies(response: str) -> list[str] | None:
    """Return the replies that a response lists, if it is a list of `shown_answer` and nothing more."""
    found = _LIST.fullmatch(visible_text(response).strip()) if _WORD_JOINER in response else None
    is_ours = found and found["heading"] in (*_headings("disagree"), *_headings("listed"))
    return found.captures("reply") if found and is_ours else None


def states_disagreement(response: str) -> bool:
    """Tell whether a response opens with the heading by which `shown_answer` says that sources disagree."""
    return visible_text(response).lstrip().startswith(_headings("disagree"))


def _headings(column: str) -> tuple[str, ...]:
    return tuple(row[column] for row in shipped_rows(ANSWER_WORDS))


def _agreeing(statements: Sequence[Statement]) -> list[list[Statement]]:
    """Return the statements in groups, within which each agrees with every other."""
    groups: list[list[Statement]] = []
    for one in statements:
        if home := next((group for group in groups if all(map(one.agrees_with, group))), None):
            home.append(one)
        else:
            groups.append([one])
    return groups


def _best_of(group: Sequence[Statement], language: str) -> Statement:
    """Return a group's fullest reply. Of equals, one about a document in the question's language."""
    return max(
        group, key=lambda one: (len(one.amounts), any(it.language == language for it in one.documents))
    )


def _heading(language: str, column: str) -> str:
    return (shipped_row(ANSWER_WORDS, language) or shipped_row(ANSWER_WORDS, SOURCE_LANGUAGE))[column]


def _sources(group: Sequence[Statement], documents: Documents) -> str:
    """Return the label or the number of each document behind a group, or nothing if all of them are."""
    # A model may guess the same number from a document that lacks it.
    borne_out = [one for one in group if one.is_borne_out] or group
    read = {document for one in borne_out for document in one.documents}
    names = [one.label or str(number) for number, one in enumerate(documents, start=1) if one in read]
    return f" [{', '.join(dict.fromkeys(names))}]" if len(names) < len(documents) else ""
