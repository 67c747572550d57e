"""Any number of conflicts, for a simulated reader, which needs no sense in their text."""

from dataclasses import replace

from crossneedle.config.schema import Study
from crossneedle.corpus.model import NO_ARTICLES
from crossneedle.corpus.phrases import phrase_file
from crossneedle.design.build import checked_design
from crossneedle.domain.conflicts import Conflict, ConflictSet, Value, Wording
from support.designs import corpus_of

THREE = ("cmn", "deu", "eng")
_VALUES = {"name": ("Orvell", "Tasman"), "text": ("green", "yellow")}


def conflict(number, languages=THREE, group=None, values=None):
    """Even numbers are names, and odd ones text."""
    kind = list(_VALUES)[number % 2]
    values = values or _VALUES[kind]
    wordings = {
        tag: Wording(f"{tag} {number}?", tuple(f"{tag} {number}: {value}." for value in values), values)
        for tag in languages
    }
    return Conflict(f"fact-{number:05}", values, wordings, group or f"fact-{number:05}", kind)


def packable(number, languages=THREE, group=None):
    """With values that no other has."""
    ending = "".join("bcdfghjklm"[int(digit)] for digit in f"{number:04}")
    return conflict(number, languages, group, (f"Or{ending}vell", f"Tas{ending}man"))


def conflict_set(conflicts):
    values = {one.id: tuple(Value(text, (text,), kind=one.kind) for text in one.plain) for one in conflicts}
    return ConflictSet("facts.csv", "", "", False, tuple(conflicts), values)


def study_of(languages=THREE, **keys):
    usual = {"study": "s", "conflicts": "facts.csv", "haystacks": ["bilingual_conflict"]}
    return Study.model_validate(usual | {"languages": languages, "models": ["simulated"]} | keys)


def design_with(conflicts, **keys):
    study = study_of(sorted({tag for one in conflicts for tag in one.wordings}), **keys)
    corpus = replace(corpus_of() if any(study.sizes) else NO_ARTICLES, conflicts=conflict_set(conflicts))
    return checked_design(study.design, corpus, {tag: phrase_file(tag, None) for tag in study.languages})
