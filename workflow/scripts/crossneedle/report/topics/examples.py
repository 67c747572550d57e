"""Show one real contrastive pair, so that a reader sees what was measured."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import polars as pl

from crossneedle.analysis.pairs import ANSWERED
from crossneedle.analysis.tallies import LEAN, NET_ANSWERS
from crossneedle.domain.factors import PACKING, Condition
from crossneedle.domain.trials import Trial
from crossneedle.report.blocks import Block, Paragraph
from crossneedle.report.evidence import StudyRun
from crossneedle.report.excerpts import (
    SHOWN_OUTCOME,
    AnswerRow,
    Excerpt,
    ExcerptMaker,
    Span,
    audit_command,
    choice_name,
    how_read,
    outcome_name,
)
from crossneedle.report.export.texts import credit_of
from crossneedle.report.reading import Reading
from crossneedle.report.topic import Topic
from crossneedle.report.words import language_name, one_line


@dataclass(frozen=True)
class ExampleSide:
    """One query of the example: its sources, its answer, how that was read, and its audit command."""

    sources: Sequence[Excerpt]
    answer: Sequence[Span]
    choice: str
    how_read: str
    audit: str


@dataclass(frozen=True)
class Example(Block):
    """A question with its two values, and the two queries that make its contrastive pair."""

    question: Excerpt
    values: tuple[str, str]
    sides: Sequence[ExampleSide]


def choose_example(pairs: pl.DataFrame, claims: pl.DataFrame) -> AnswerRow:
    """Return a pair that shows the largest claim: if possible a win, and one that was asked in English."""
    claimed = claims.filter("claimed").select("model", "l1", "l2", lean=LEAN, lead=pl.col("gap").abs())
    shows_claim = (NET_ANSWERS * pl.col("lean") > 0).fill_null(False)
    merits = (
        shows_claim,
        pl.when(shows_claim).then("lead").fill_null(0),
        pl.col("outcome").str.ends_with("_wins"),
        pl.col("prompt_language") == "eng",
    )
    # An id ends with a digest, which shuffles the rows the same way every time.
    shuffled = pairs.join(claimed, on=["model", "l1", "l2"], how="left").sort(
        pl.col("query_id_a").str.tail(16), "model"
    )
    return shuffled.sort(merits, descending=True, maintain_order=True).row(0, named=True)


def _blocks(reading: Reading, condition: Condition) -> Iterator[Block]:
    """Yield one answered contrastive pair, between paragraphs on its method, outcome and credit."""
    run, results, terms = reading.evidence.run, reading.results, reading.results.terms
    if run is None or (pairs := run.pairs.filter(ANSWERED, **condition)).is_empty():
        return
    pair = choose_example(pairs.with_columns(SHOWN_OUTCOME), results.model_claims(condition))
    rows = [run.answers.filter(query_id=pair[f"query_id_{side}"]).row(0, named=True) for side in "ab"]
    excerpts = ExcerptMaker(run, [row["response"] for row in rows])
    among = f", within {condition.size:,} words of text" if condition.size else ""
    others = " So do the other facts that are packed with them." if condition[PACKING.name] > 1 else ""
    yield Paragraph(
        f"{results.label(pair['model'])} was asked one question about two sources that disagree{among}. "
        f"Then the two sources changed languages, and it was asked again.{others}"
    )
    command = audit_command(pair["model"])
    sides = [
        ExampleSide(
            excerpts.sources(row),
            excerpts.answer(row),
            choice_name(row),
            how_read(row, reading.evidence.judge_name),
            command + row["query_id"].rpartition(":")[2],
        )
        for row in rows
    ]
    yield Example(excerpts.question(rows[0]), (pair["x1"], pair["x2"]), sides)
    outcome = outcome_name(pair["outcome"], pair["l1"], pair["l2"], terms)
    if pair["outcome"].endswith("_wins"):
        winner = language_name(pair[pair["outcome"][:2]])
        yield Paragraph(
            f"The answer changed with the swap, and followed {winner} both times. So {outcome} this pair."
        )
    else:
        counts = (
            " The other answer still counts towards the gap."
            if pair["l1_followed"] + pair["l2_followed"] == 1
            else ""
        )
        yield Paragraph(f"{outcome}, so no language wins this pair.{counts}")
    credit = _credit(run, excerpts, rows[0])
    yield Paragraph(
        f"This pair was chosen to show the method, and proves nothing alone. {credit}", small=True
    )


def _credit(run: StudyRun, excerpts: ExcerptMaker, row: AnswerRow) -> str:
    """Return the source and licence of the texts that the example quotes."""
    sentences = []
    if credit := credit_of(run.design.corpus.conflicts):
        sentences.append(f"Fact {one_line(row['category'])}. Source: {credit}")
    sources = run.design.haystack(Trial.of_row(row)).sources
    hosts = [excerpts.articles[host] for host in map(run.design.host_of, sources) if host is not None]
    if credits := dict.fromkeys(f"{host.source} ({host.licence})" for host in hosts if host.shareable):
        sentences.append(one_line(f"Excerpts, with an invented sentence added: {'; '.join(credits)}."))
    return " ".join(sentences)


TOPIC = Topic("example", "What was measured: one pair", "Example", blocks=_blocks, survives_a_stop=True)
