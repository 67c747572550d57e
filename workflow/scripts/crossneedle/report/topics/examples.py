"""Contrastive pairs side by side, as in the paper's Figure 1."""

import shlex
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import polars as pl

from crossneedle.analysis.pairs import ANSWERED, contrastive_pairs
from crossneedle.corpus.model import Article
from crossneedle.domain.factors import PACKING
from crossneedle.domain.trials import Trial
from crossneedle.io.languages import script
from crossneedle.report.blocks import Block, Paragraph
from crossneedle.report.conditions import Condition
from crossneedle.report.evidence import AUDIT, Run
from crossneedle.report.excerpts import (
    Span,
    Tongue,
    answer_spans,
    lead_in,
    needle_spans,
    passage_spans,
    tongue,
)
from crossneedle.report.export.conflicts import credit_of
from crossneedle.report.reading import Reading
from crossneedle.report.results import claimed_wins
from crossneedle.report.topic import Topic
from crossneedle.report.words import inert, language_name, one_line

_FEWEST, _MOST = 4, 6
_OUTCOMES = {
    "same_surname": "the same {value} both times, so no language wins",
    "both": "an answer names both {referents}",
    "failure": "an answer names neither {referent}",
}


@dataclass(frozen=True)
class Excerpt:
    language: str
    tongue: Tongue
    passage: Sequence[Span]
    # The words of its article that come before a needle. None where the article may not be passed on.
    lead_in: str | None = ""


@dataclass(frozen=True)
class Side:
    excerpts: Sequence[Excerpt]
    answer: Sequence[Span]
    audit: str


@dataclass(frozen=True)
class Example(Block):
    title: str
    outcome: str
    model: str
    question: str
    question_language: str
    question_tongue: Tongue
    values: tuple[str, str]
    sides: Sequence[Side]
    in_articles: bool
    credit: str
    opened: bool


def blocks(reading: Reading, condition: Condition) -> Iterator[Block]:
    run = reading.evidence.run
    if run is None:
        return
    pairs = contrastive_pairs(run.answers.filter(**condition)).filter(ANSWERED)
    if pairs.is_empty():
        return
    others = ", and of the other conflicts packed with them" * (condition.get(PACKING.name, 1) > 1)
    yield Paragraph(
        "The two haystacks of a pair differ only in the languages of the two "
        f"{reading.results.terms.document}s that disagree{others}. "
        "These pairs were chosen to show a range of scripts and outcomes, so they are not a sample."
    )
    claimed = claimed_wins(reading.results.table("tables/claims.tsv", condition))
    for index, pair in enumerate(choose_examples(pairs, claimed)):
        yield _example(reading, run, pair, opened=index == 0)


def choose_examples(pairs: pl.DataFrame, claimed: Sequence[tuple[str, str]]) -> list[dict[str, Any]]:
    """First a win, of the claimed kind if there is one. Then whatever adds most to those chosen so far."""
    scripts = {language: script(language) for language in {*pairs["l1"], *pairs["l2"]}}
    won = pl.col("outcome").str.ends_with("_wins")
    forwards, backwards = pl.format("{} {}", "l1", "l2"), pl.format("{} {}", "l2", "l1")
    result = pl.when(pl.col("outcome") == "l1_wins").then(forwards).otherwise(backwards)
    # An id ends with a digest, which shuffles the rows the same way every time.
    left = pairs.sort(pl.col("query_id_a").str.tail(16), "model").with_columns(
        script1=pl.col("l1").replace_strict(scripts),
        script2=pl.col("l2").replace_strict(scripts),
        kind=pl.when(won).then(pl.lit("win")).otherwise("outcome"),
        typical=won & result.is_in([" ".join(pair) for pair in claimed]),
    )
    chosen: list[dict[str, Any]] = []

    def new(*columns: str) -> pl.Expr:
        seen = [row[column] for row in chosen for column in columns]
        return pl.sum_horizontal((~pl.col(column).is_in(seen)).cast(int) for column in columns)

    while len(left) and len(chosen) < _MOST:
        unseen = new("script1", "script2") - (
            (pl.col("script1") == pl.col("script2")) & (new("script1") > 0)
        ).cast(int)
        merits = [unseen, new("kind"), new("l1", "l2"), new("category"), new("model"), new("prompt_language")]
        if not chosen:
            merits = [pl.col("typical"), won, pl.col("prompt_language") == "eng", unseen]
        best = left.sort(merits, descending=True, maintain_order=True).head(1)
        if len(chosen) >= _FEWEST and not best.select(unseen).item():
            break
        chosen.append(best.row(0, named=True))
        left = left.filter(pl.col("query_id_a") != chosen[-1]["query_id_a"])
    return chosen


def _example(reading: Reading, run: Run, pair: Mapping[str, Any], *, opened: bool) -> Example:
    rows = [run.answers.filter(query_id=pair[f"query_id_{side}"]).row(0, named=True) for side in "ab"]
    trials = [Trial.of_row(row) for row in rows]
    articles = {article.id: article for article in run.design.corpus.articles}
    values = (pair["x1"], pair["x2"])
    scorer = run.scorers.of(pair["category"], (pair["prompt_language"], pair["l1"], pair["l2"]))
    given, terms = reading.evidence.conflicts, reading.results.terms

    def excerpts(trial: Trial) -> Iterator[Excerpt]:
        wordings = run.design.conflict(trial).wordings
        for index, source in sorted(
            enumerate(run.design.haystack(trial).sources), key=lambda one: one[1].position
        ):
            document, tag = source.document, source.document.language
            if given:
                passage = passage_spans(inert(wordings[tag].passages[index]), source.value, scorer)
                yield Excerpt(language_name(tag), tongue(tag), passage)
            else:
                before = lead_in(document) if articles[document.article].shareable else None
                needle = needle_spans(source, wordings[tag].written[index], scorer)
                yield Excerpt(language_name(tag), tongue(tag), needle, before)

    sides = [
        Side(
            list(excerpts(trial)),
            answer_spans(row["response"], run, scorer, values),
            f"{AUDIT} {shlex.quote(one_line(row['query_id']))}",
        )
        for row, trial in zip(rows, trials, strict=True)
    ]
    if given:
        credit = f"Conflict {one_line(pair['category'])}. Source: {credit_of(given)}"
    else:
        credit = _hosts_credit(
            articles[one.document.article] for one in run.design.haystack(trials[0]).sources
        )
    names = {side: language_name(pair[side]) for side in ("l1", "l2")}
    return Example(
        title=f"{names['l1']} and {names['l2']}",
        outcome=_OUTCOMES.get(pair["outcome"], "").format_map(vars(terms))
        or f"{names[pair['outcome'][:2]]} wins",
        model=reading.results.label(pair["model"]),
        question=inert(run.design.question(trials[0])),
        question_language=language_name(pair["prompt_language"]),
        question_tongue=tongue(pair["prompt_language"]),
        values=values,
        sides=sides,
        in_articles=not given,
        credit=credit,
        opened=opened,
    )


def _hosts_credit(hosts: Iterable[Article]) -> str:
    credits = "; ".join(dict.fromkeys(f"{host.source} ({host.licence})" for host in hosts if host.shareable))
    return credits and one_line(f"Excerpts, with an invented sentence added: {credits}.")


TOPIC = Topic("examples", "Examples", "Examples", blocks)
