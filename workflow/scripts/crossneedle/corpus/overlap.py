"""Tell whether a model was trained on a study's facts, from digests that can travel with its adapter.

Adapters keep these digests, so the functions that make them must never change.
"""

from collections.abc import Collection, Iterator, Set
from pathlib import Path

import regex
from pydantic import TypeAdapter, ValidationError

from crossneedle.domain.conflicts import Conflict, ConflictSet
from crossneedle.domain.errors import UserError
from crossneedle.domain.hashing import text_digest
from crossneedle.io.text import read_text

# The file in an adapter's folder that lists them.
TRAINED_ON = "trained_on.json"
_SENTENCE_END = regex.compile(r"\n|[。！？।؟]|(?<=\p{L})[.!?](?!\p{L})|(?<=\d)[.!?](?!\d)")
_NO_LETTER = regex.compile(r"[^\p{L}\p{M}]+")
_MOST_NAMED = 3


def fingerprints(facts: ConflictSet) -> set[str]:
    """Return digests of the facts' ids and groups, and of the sentences of their passages."""
    names = {_of_name(name) for fact in facts.conflicts for name in (fact.id, fact.cluster)}
    return names | {one for fact in facts.conflicts for passage in _passages(fact) for one in passage}


def fingerprints_of_adapter(folder: Path) -> set[str]:
    """Return the digests that an adapter carries. One that was trained elsewhere has none."""
    if not (path := folder / TRAINED_ON).is_file():
        return set()
    try:
        return TypeAdapter(set[str]).validate_json(read_text(path))
    except ValidationError:
        raise UserError(f"{path} is damaged. Copy the adapter again.") from None


def refuse_overlap(facts: ConflictSet, trained_on: Set[str], subject: str) -> None:
    """Raise a `UserError` if any fact was trained on. `subject` opens it, as in "cured is trained"."""
    found = [f"'{one.id}' ({how})" for one in facts.conflicts if (how := _overlap(one, trained_on))]
    if found:
        raise UserError(
            f"{subject} on {len(found):,} of the {len(facts.conflicts):,} facts of {facts.name}, so they "
            f"cannot measure it: {', '.join(found[:_MOST_NAMED])}.\n"
            "Train on other facts, such as those of `practice`, or measure on others. If unrelated facts "
            "only share an id or a group, rename it."
        )


def _overlap(fact: Conflict, trained_on: Collection[str]) -> str | None:
    """Return what a fact has in common with the training: a passage, its id or its group. Or else None."""
    for passage in _passages(fact):
        # A passage with other values, or with a sentence more, is still the same passage.
        if 2 * sum(size for one, size in passage.items() if one in trained_on) >= max(
            1, sum(passage.values())
        ):
            return "its passage"
    if _of_name(fact.id) in trained_on:
        return "its id"
    return "its group" if _of_name(fact.cluster) in trained_on else None


def _passages(fact: Conflict) -> Iterator[dict[str, int]]:
    """Yield the digest and the length of each sentence of each passage, with only its letters counted."""
    for wording in fact.wordings.values():
        for passage, written in zip(wording.passages, wording.written, strict=True):
            sentences = _SENTENCE_END.split(passage.replace(written, "0"))
            letters = filter(None, (_NO_LETTER.sub("", one).casefold() for one in sentences))
            yield {text_digest(f"sentence {one}")[:16]: len(one) for one in letters}


def _of_name(name: str) -> str:
    return text_digest(f"name {name}")[:16]
