"""A topic is one module of `topics/`: its question, its part of report.html, its figures and its LaTeX."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field

import polars as pl

from crossneedle.domain.evidence import UnitOfEvidence
from crossneedle.report.blocks import Block
from crossneedle.report.conditions import Condition
from crossneedle.report.drawing.canvas import Canvas
from crossneedle.report.evidence import Evidence
from crossneedle.report.latex.tex import Typesetter
from crossneedle.report.reading import Reading
from crossneedle.report.results import Results
from crossneedle.report.words import counted

NO_CLAIM = "no claim"
NO_CLAIM_MEANS = "“No claim” does not mean no bias."


@dataclass(frozen=True)
class Finding(Block):
    verdict: str
    sentence: str
    # A few words that stand on their own, to compare conditions by. Empty where there is nothing to tell.
    gist: str
    # How sure, and what could have been missed. The summary prints these too.
    certainty: Sequence[str] = ()
    limits: Sequence[str] = ()
    # False where the study's design cannot answer the question at all.
    applies: bool = True
    # It claims a language bias in a model that was run.
    claims: bool = False
    # The answer in plain words, for the top of the page, and its size as a share.
    headline: str = ""
    size: str = ""


@dataclass(frozen=True)
class Question:
    label: str
    text: str
    answer: Callable[[Evidence, Condition], Finding]
    # One of the paper's four, by which conditions are compared at a glance.
    main: bool = False


@dataclass(frozen=True)
class Topic:
    # Names its section, also in `Caution.topics`. Neighbours with one id share the first one's section.
    id: str
    title: str = ""
    # A word or two, for the page's links.
    menu: str = ""
    # Called for each condition, or once with the lead one if `by_condition` is false.
    blocks: Callable[[Reading, Condition], Iterable[Block]] = lambda reading, condition: ()
    by_condition: bool = True
    # Methods and diagnostics stay shut until a reader opens them.
    folded: bool = False
    question: Question | None = None
    # By the start of their files' names. A function gives None where the study cannot fill its figure.
    figures: Mapping[str, Callable[[Results, Condition], Canvas | None]] = field(default_factory=dict)
    # Likewise, for conditions that differ in size alone.
    figures_by_size: Mapping[str, Callable[[Results, Sequence[Condition]], Canvas | None]] = field(
        default_factory=dict
    )
    # Each with the result table that it sets.
    latex: Sequence[tuple[str, Typesetter]] = ()
    # Set where only studies with this unit of evidence have the topic.
    only_with: UnitOfEvidence | None = None


def not_measured(why: str) -> Finding:
    return Finding("Not measured.", why, "not measured", applies=False)


def all_confounded(group: str, limits: Sequence[str]) -> Finding:
    sentence = f"For {group}, every language pair is confounded with the language of the question."
    headline = "This study cannot tell which language is believed."
    return Finding("Not known.", sentence, "every pair is confounded", limits=limits, headline=headline)


def too_many_unjudged(
    claims: pl.DataFrame, group: str, certainty: Sequence[str], limits: Sequence[str]
) -> Finding:
    """Return the finding for rows with no claim, whose unjudged answers could hide a bias."""
    unjudged, answers = claims.select(pl.col("unjudged", "with_value").sum()).row(0)
    return Finding(
        "Not known.",
        f"For {unjudged:,} of {counted(answers, 'answer')} from {group}, the rules cannot tell which value "
        "the answer stands behind. These unjudged answers may all side with one language. "
        "No bias passes the test.",
        f"not known for {group}, with many answers unjudged",
        certainty,
        limits,
        headline=f"This study cannot tell whether language sways {group}: too many answers are unjudged.",
    )
