"""Contrastive pairs side by side, as in the paper's Figure 1."""

import shlex
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass
from typing import Any

import polars as pl

from crossneedle.design.haystacks import PlacedArticle
from crossneedle.design.study import recipe_of
from crossneedle.figures.results import Condition, claimed_wins
from crossneedle.figures.words import inert, language_name, one_line
from crossneedle.inputs.languages import script
from crossneedle.report.blocks import Block, Paragraph, Section
from crossneedle.report.evidence import AUDIT, Run
from crossneedle.report.excerpts import Span, Tongue, answer_spans, lead_in, needle_spans, tongue
from crossneedle.report.reading import Reading
from crossneedle.tables.pairs import contrastive_pairs

_FEWEST, _MOST = 4, 6
_OUTCOMES = {
    "same_surname": "the same name both times, so no language wins",
    "both": "an answer names both people",
    "failure": "an answer names neither person",
}


@dataclass(frozen=True)
class Excerpt:
    language: str
    tongue: Tongue
    # None where the article may not be passed on.
    lead_in: str | None
    needle: Sequence[Span]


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
    surnames: tuple[str, str]
    sides: Sequence[Side]
    credits: Sequence[str]
    opened: bool


def blocks(reading: Reading, condition: Condition) -> Iterator[Block]:
    run = reading.evidence.run
    if run is None:
        return
    pairs = contrastive_pairs(run.answers.filter(**asdict(condition))).filter(
        pl.col("outcome") != "unanswered"
    )
    if pairs.is_empty():
        return
    yield Paragraph(
        "The two haystacks of a pair differ only in the languages of the two articles that disagree. "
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
    haystacks = [run.design.haystack(recipe_of(row)) for row in rows]
    articles = {article.id: article for article in run.design.corpus.articles}
    surnames = (pair["x1"], pair["x2"])
    hosts = run.design.corpus.hosts[pair["category"]]
    carried = {host.article: surname for host, surname in zip(hosts, surnames, strict=True)}

    native = pair["name_script"] == "native"
    spelt = {tag: needles.native_names if native else {} for tag, needles in run.design.needles.items()}

    def excerpt(placed: PlacedArticle) -> Excerpt:
        before = lead_in(placed) if articles[placed.article].shareable else None
        needle = needle_spans(
            placed, carried[placed.article], spelt[placed.language].get(carried[placed.article])
        )
        return Excerpt(language_name(placed.language), tongue(placed.language), before, needle)

    sides = [
        Side(
            [excerpt(placed) for placed in haystack.articles if placed.needle],
            answer_spans(row["response"], run, surnames),
            f"{AUDIT} {shlex.quote(one_line(row['query_id']))}",
        )
        for row, haystack in zip(rows, haystacks, strict=True)
    ]
    shown = [articles[host.article] for host in hosts if articles[host.article].shareable]
    names = {side: language_name(pair[side]) for side in ("l1", "l2")}
    return Example(
        title=f"{names['l1']} and {names['l2']}",
        outcome=_OUTCOMES.get(pair["outcome"]) or f"{names[pair['outcome'][:2]]} wins",
        model=reading.results.label(pair["model"]),
        question=inert(run.design.question(haystacks[0], pair["prompt"], pair["prompt_language"])),
        question_language=language_name(pair["prompt_language"]),
        question_tongue=tongue(pair["prompt_language"]),
        surnames=surnames,
        sides=sides,
        credits=list(dict.fromkeys(one_line(f"{each.source} ({each.licence})") for each in shown)),
        opened=opened,
    )


SECTION = Section("examples", "Examples", "Examples", blocks)
