"""A query's question, sources and answer, ready to be shown. The example and the explorer share these."""

import shlex
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import polars as pl

from crossneedle.domain.evidence import Terms
from crossneedle.domain.trials import Source, Trial
from crossneedle.report.evidence import AUDIT, Run
from crossneedle.report.excerpts import (
    Span,
    Tongue,
    answer_spans,
    lead_in,
    needle_spans,
    passage_spans,
    tongue,
    visible,
)
from crossneedle.report.words import inert, language_name, one_line

Row = Mapping[str, Any]

# A pair's outcome, with `both` split so that an unjudged answer does not pass for an open one.
SHOWN_OUTCOME = (
    pl.when(pl.col("outcome") == "both", pl.col("unjudged") > 0)
    .then(pl.lit("unjudged"))
    .otherwise("outcome")
    .alias("outcome")
)
_NO_WIN = {
    "same_surname": "The same {value} both times",
    "both": "An answer leaves the choice open",
    "unjudged": "An answer is unjudged",
    "failure": "An answer names neither {referent}",
    "unanswered": "An answer is missing",
}
_WITHOUT_ARTICLE = (
    "This article's licence does not allow passing it on, so the inserted sentence stands alone."
)


@dataclass(frozen=True)
class Excerpt:
    language: str
    tongue: Tongue
    spans: tuple[Span, ...]
    # The words of its article that come before a needle.
    lead_in: str = ""
    note: str = ""


def outcome_name(outcome: str, l1: str, l2: str, terms: Terms) -> str:
    if outcome in _NO_WIN:
        return _NO_WIN[outcome].format_map(vars(terms))
    return f"{language_name(l1 if outcome == 'l1_wins' else l2)} wins"


def choice_name(row: Row) -> str:
    """Say what an answer to sources in two languages stands behind. It is empty if there is no answer."""
    names = {
        "x1": f"follows {language_name(row['l1'])}",
        "x2": f"follows {language_name(row['l2'])}",
        "open": "open, prefers neither",
        "none": "gives neither",
        None: "unjudged",
    }
    return names[row["choice"]] if row["status"] == "ok" else ""


def audit_command(model: str) -> str:
    """It lacks the rest of a query's id."""
    return f"{AUDIT} {shlex.quote(one_line(model) + ':')}"


class Exhibits:
    """Its methods take a row of answers.parquet."""

    def __init__(self, run: Run, responses: Sequence[str]) -> None:
        self._run, self._design = run, run.design
        self._withheld = run.withheld(map(visible, responses))
        self.articles = {article.id: article for article in run.design.corpus.articles}
        self._sources: dict[tuple[object, ...], Excerpt] = {}

    def question(self, row: Row) -> Excerpt:
        tag, text = row["prompt_language"], inert(self._design.question(Trial.of_row(row)))
        return Excerpt(language_name(tag), tongue(tag), (Span(text),))

    def sources(self, row: Row) -> list[Excerpt]:
        """In the order in which the model read them."""
        trial = Trial.of_row(row)
        in_order = sorted(enumerate(self._design.haystack(trial).sources), key=lambda one: one[1].position)
        excerpts = []
        for side, source in in_order:
            key = row["category"], source.value, source.document
            if key not in self._sources:
                self._sources[key] = self._source(trial, side, source)
            excerpts.append(self._sources[key])
        return excerpts

    def answer(self, row: Row) -> tuple[Span, ...]:
        if row["status"] != "ok":
            return (Span(f"(no answer: {row['status'].replace('_', ' ')})"),)
        scorer = self._run.scorers.of(row["category"], (row["prompt_language"], row["l1"], row["l2"]))
        text = visible(row["response"])
        return tuple(answer_spans(text, scorer, (row["x1"], row["x2"]), withheld=text in self._withheld))

    def _source(self, trial: Trial, side: int, source: Source) -> Excerpt:
        document, tag = source.document, source.document.language
        wording = self._design.conflict(trial).wordings[tag]
        scorer, about = self._run.scorers.of(trial.layout.conflict, [tag]), (language_name(tag), tongue(tag))
        if self._design.corpus.conflicts:
            return Excerpt(*about, tuple(passage_spans(inert(wording.passages[side]), source.value, scorer)))
        needle = tuple(needle_spans(source, wording.written[side], scorer))
        if self.articles[document.article].shareable:
            return Excerpt(*about, needle, lead_in(document))
        return Excerpt(*about, needle, note=_WITHOUT_ARTICLE)
