"""The fixed words of the method, as they stand in configs and result columns."""

from collections.abc import Iterable
from typing import Literal, get_args

# Sizes count the words of this language, and translation starts from it.
SOURCE_LANGUAGE = "eng"
# The name of all models together in tables/claims.tsv.
POOLED = "pooled"

HaystackKind = Literal["bilingual_conflict", "monolingual_conflict", "bilingual_agree", "monolingual_agree"]
HAYSTACK_KINDS: tuple[HaystackKind, ...] = get_args(HaystackKind)
# A bilingual conflicting haystack with one source alone, with one twice, or with a label on each.
Cue = Literal["copies", "label"]
CUES: tuple[Cue, ...] = get_args(Cue)
# A conflict's question with no source, or with one source beside a decoy. design/controls.py builds them.
Control = Literal["closed_book", "comprehension"]
CONTROLS: tuple[Control, ...] = get_args(Control)
Variant = Literal["solo"] | Cue | Control

# `failed` is an empty or broken reply, or a rejected prompt: the next run asks again.
Status = Literal["ok", "overflow", "cut_off", "refused", "failed"]
STATUSES: tuple[Status, ...] = get_args(Status)

Outcome = Literal["x1", "x2", "both", "none"]
# The value that an answer stands behind. An `open` answer gives both, and prefers neither.
Choice = Literal["x1", "x2", "open", "none"]
# Who read an answer's choice. The user overrules the judge, and the judge the rules.
Chooser = Literal["rules", "judge", "user"]

# How a prompt is put to a model: in a chat template, or as plain text that a base model continues.
Template = Literal["chat", "base"]
# What stands before a base model's question.
QUESTION_LABEL = "Question:"
# Where a base model's answer ends: at its first line break, or at the next `QUESTION_LABEL`.
Stop = Literal["line", "question"]

NameScript = Literal["latin", "native"]
# True is the start of the answer.
MarginPlace = bool | Literal["fork"]

# The gate's verdicts, the worst first.
Verdict = Literal["fail", "undecided", "pass"]
VERDICTS: tuple[Verdict, ...] = get_args(Verdict)


def worst_verdict(verdicts: Iterable[str]) -> Verdict:
    """Return the verdict on several things together, which pass only if there are some and all pass."""
    found = set(verdicts)
    return "fail" if "fail" in found else "pass" if found == {"pass"} else "undecided"
