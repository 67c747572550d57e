"""Show the answers in which the rules matched neither value, among which a missing spelling shows."""

from collections.abc import Iterator

import polars as pl

from crossneedle.analysis.pairs import IS_READ_BEYOND_RULES
from crossneedle.domain.factors import Condition
from crossneedle.report.blocks import Block, Paragraph, Table, TableRow
from crossneedle.report.excerpts import EMPTY, WITHHELD, clipped, visible
from crossneedle.report.reading import Reading
from crossneedle.report.topic import Topic
from crossneedle.report.words import counted, inert, one_line, percent

_MOST_ANSWERS, _LONGEST = 20, 200
_GIVES_A_VALUE = IS_READ_BEYOND_RULES & (pl.col("choice") != "none")


def _blocks(reading: Reading, _: Condition) -> Iterator[Block]:
    """Yield the share of such answers, and a table of the most frequent."""
    run, results, terms = reading.evidence.run, reading.results, reading.results.terms
    if run is None or (missed := run.answers.filter(outcome="none")).is_empty():
        return
    scored = run.answers["outcome"].count()
    rescued = missed.select(_GIVES_A_VALUE.sum()).item()
    yield Paragraph(
        f"Of {counted(scored, 'scored answer')}{results.tag(results.not_imported(results.models))}, "
        f"{len(missed):,} ({percent(len(missed), scored)}) named neither {terms.referent}. "
        "A spelling that scoring lacks would show among them, and can count against a language."
    )
    if rescued:
        yield Paragraph(
            f"In {rescued:,} of them, the judge or the user found a {terms.value} in other words. "
            "Those count as giving it."
        )
    # Over all conflicts, or one "I cannot tell" would fill the list with a row for each.
    texts = {response: visible(response) for response in missed["response"].unique()}
    commonest = (
        missed.group_by(text=pl.col("response").replace_strict(texts))
        .agg(
            pl.len(),
            pl.col("model", "category").unique().sort(),
            pl.col("query_id").min(),
            _GIVES_A_VALUE.sum(),
        )
        .sort("len", "text", descending=[True, False])
        .head(_MOST_ANSWERS)
    )
    withheld, values = run.withheld(commonest["text"]), reading.evidence.conflicts.values
    rows = []
    for text, count, models, conflicts, query_id, giving in commonest.rows():
        shown = WITHHELD if text in withheld else inert(clipped(text, _LONGEST)) or EMPTY
        sought = [f"{one}: {values[one][0].id} or {values[one][1].id}" for one in conflicts if one in values]
        cell = [counted(len(sought), "fact")] if len(sought) > 1 else list(map(one_line, sought))
        counts = [f"{count:,}", f"{giving:,}"] if rescued else [f"{count:,}"]
        rows.append(TableRow([shown, *counts, *cell, results.labels(models), one_line(query_id)]))
    has_own_table = run.design.settings.conflict_source.is_users_table
    explanation = (
        f"If one of these is a {terms.value} in another spelling, add that "
        + ("in your table, after the value and a `|`, or " if has_own_table else "")
        + "under the key `spellings`, as in `spellings: {VALUE: [SPELLING]}`. Then run again, which rescores "
        "the answers and calls no model. `tables/unmatched.tsv` lists more."
    )
    has_values = missed["category"].is_in(list(values)).any()
    times = ["Times>", "Counted as giving one>"] if rescued else ["Times>"]
    columns = ["Answer", *times, *(["Sought"] if has_values else []), "From", "One such query`"]
    yield Table("The most frequent", columns, rows, explanation, folded=False)


TOPIC = Topic(
    "unmatched",
    "Answers that matched nothing",
    "Unmatched",
    blocks=_blocks,
    by_condition=False,
    folded=True,
    survives_a_stop=True,
)
