"""Show why a language loses: whether its source was unread, or read and overruled."""

from collections.abc import Iterator

import polars as pl

from crossneedle.analysis.findings import findings_in
from crossneedle.analysis.schemas import LOSSES, READING
from crossneedle.domain.factors import Condition
from crossneedle.domain.vocabulary import CONTROLS
from crossneedle.report.blocks import Block, Paragraph, Table, TableRow
from crossneedle.report.listings import gap_cells
from crossneedle.report.phrases import flags_of
from crossneedle.report.reading import Reading
from crossneedle.report.results import ResultTables
from crossneedle.report.topic import Topic
from crossneedle.report.words import counted, language_name, percent

_READ_MEANS = "A source was read if the model gave its value when it stood without its rival."


def _blocks(reading: Reading, condition: Condition) -> Iterator[Block]:
    """Yield each model's share of losses that were overruled, and the tables behind it."""
    results = reading.results
    losses = results.table(LOSSES, condition)
    for model in results.models_in(losses):
        own = losses.filter(model=model)
        unread, overruled = own.select(pl.col("unread", "overruled").sum()).row(0)
        if total := unread + overruled:
            clause = f"{percent(overruled, total)} of the sources that lost were read and overruled"
            by_loser = own.group_by("loser").agg(pl.col("unread").sum()).sort(-pl.col("unread"), "loser")
            rest = (
                f" The others were not read even alone, most often in {language_name(by_loser['loser'][0])}."
            )
            yield Paragraph(
                results.sentence_about([model], f"{clause} ({overruled:,} of {total:,})")
                + (rest if unread else "")
            )
    yield from _unanswered_variants(reading, condition)
    yield _losses_table(results, condition)
    yield _reading_table(results, condition)


def _unanswered_variants(reading: Reading, condition: Condition) -> Iterator[Paragraph]:
    """Yield a note where a model left queries unanswered that had a source removed, repeated or labelled."""
    run = reading.evidence.run
    if run is None or run.variants is None:
        return
    counts = run.variants.filter(~pl.col("haystack").is_in(CONTROLS), **condition).group_by(
        "model", "haystack"
    )
    lost = counts.agg(lost=(pl.col("status") != "ok").sum(), asked=pl.len()).filter(pl.col("lost") > 0)
    for model, variant, count, asked in lost.sort(reading.results.model_order, "haystack").rows():
        queries = counted(asked, f"“{variant}” query", f"“{variant}” queries")
        whose = f"Of {queries} to {reading.results.label(model)}"
        yield Paragraph(f"{whose}, {count:,} got no usable answer. Those are left out.", small=True)


def _losses_table(results: ResultTables, condition: Condition) -> Table:
    """Return the table of whether a losing source was misread even alone, or read and overruled."""
    rows = []
    for gap in findings_in(results.table(LOSSES, condition)):
        pair = f"{language_name(gap.row['loser'])} to {language_name(gap.row['winner'])}"
        counts = (f"{gap.row[name]:,}" for name in ("unread", "overruled", "pairs"))
        rows.append(TableRow([results.label(gap.model), pair, *counts, *gap_cells(gap)], flags_of(gap)))
    columns = [
        "Model",
        "Losses of",
        "Unread>",
        "Overruled>",
        "Pairs with all read>",
        "Winner's gap>",
        "95% interval>",
    ]
    explanation = (
        f"{_READ_MEANS} A lost pair has two answers. The gap, in points, counts only the pairs whose "
        "sources were all read under both question languages. Each interval is for its row alone."
    )
    return Table("Unread or overruled", columns, rows, explanation, LOSSES)


def _reading_table(results: ResultTables, condition: Condition) -> Table:
    """Return the table of how often a model gave a source's value when it stood without its rival."""
    rows = []
    for row in results.table(READING, condition).to_dicts():
        languages = map(language_name, (row["language"], row["prompt_language"]))
        rows.append(
            TableRow([results.label(row["model"]), *languages, f"{row['read']:,} of {row['asked']:,}"])
        )
    return Table(
        "Sources read alone", ["Model", "Source in", "Question in", "Read>"], rows, _READ_MEANS, READING
    )


TOPIC = Topic("why", "Why does a language lose?", "Why", blocks=_blocks)
