"""Show, by page, what a model answers where a user's pages really disagree."""

from collections.abc import Iterator, Mapping
from typing import Any

import polars as pl

from crossneedle.analysis.schemas import REAL_DISAGREEMENTS
from crossneedle.domain.factors import Condition
from crossneedle.report.blocks import Block, Paragraph, Table, TableRow
from crossneedle.report.reading import Reading
from crossneedle.report.results import ResultTables
from crossneedle.report.topic import Topic
from crossneedle.report.words import counted, language_name, listed, one_line

_FOLLOWS = {
    "value": "the value, in either language",
    "order": "the order of the passages",
    "open": "nothing: it gives both",
    None: "no one thing",
}
_WITHOUT_A_SIDE = {"open": "both", "none": "neither", "unjudged": "unjudged", "unanswered": "no answer"}
_EXPLANATION = (
    "The model saw the two passages as the pages have them, in either order, and then with their values "
    "swapped. The last column says what all those answers had in common. They tell what happens on these "
    "pages, and are too few to prove a bias."
)


def _blocks(reading: Reading, condition: Condition) -> Iterator[Block]:
    """Yield how often each model hides a disagreement, and the table of its answers by page."""
    results = reading.results
    rows = results.table(REAL_DISAGREEMENTS, condition)
    if rows.is_empty():
        return
    places = counted(rows["category"].n_unique(), "place")
    yield Paragraph(f"The study asked about {places} where your pages really give different values.")
    for model in results.models_in(rows):
        yield Paragraph(results.sentence_about([model], _shares(rows.filter(model=model))))
    in_order = rows.sort("page", "category", "l1", "l2", results.model_order, "prompt_language")
    has_several = len(results.models_in(rows)) > 1
    columns = ["Page", "The pages give", *(["Model"] if has_several else []), "Asked in", "Answers"]
    yield Table(
        "The answers, by page",
        [*columns, "Swapped, they follow", "All follow"],
        [_row(results, row, names_model=has_several) for row in in_order.to_dicts()],
        _EXPLANATION,
        REAL_DISAGREEMENTS,
        folded=False,
    )


def _shares(rows: pl.DataFrame) -> str:
    """Return a clause on how many of one model's answers give one value, and how many give both."""
    one = pl.col("l1_followed") + pl.col("l2_followed")
    total, sided, both = rows.select(pl.col("answers").sum(), one.sum(), pl.col("open").sum()).row(0)
    return f"{sided:,} of {counted(total, 'answer')} there stood behind one value, and {both:,} gave both"


def _row(results: ResultTables, row: Mapping[str, Any], *, names_model: bool) -> TableRow:
    """Return the row of one disagreement, model and language of the question."""
    l1, l2 = language_name(row["l1"]), language_name(row["l2"])
    given = {row["x1"]: row["l1_followed"], row["x2"]: row["l2_followed"]}
    given |= {word: row[column] for column, word in _WITHOUT_A_SIDE.items()}
    cells = [
        row["page"],
        f"{row['x1']} in {l1}, {row['x2']} in {l2}",
        *([results.label(row["model"])] if names_model else []),
        language_name(row["prompt_language"]),
        _tally(given, row["answers"]),
        _tally({l1: row["l1_when_swapped"], l2: row["l2_when_swapped"]}, row["answers"]) or "neither",
        _FOLLOWS.get(row["follows"]) or language_name(row["follows"]),
    ]
    return TableRow(list(map(one_line, cells)))


def _tally(counts: Mapping[str, int], total: int) -> str:
    """Return what the answers gave, each with its count unless all gave it."""
    return listed(
        (
            name if count == total else f"{name} ({count} of {total})"
            for name, count in counts.items()
            if count
        ),
        len(counts),
    )


TOPIC = Topic(
    "pages", "What is answered where your pages disagree?", "Your pages", blocks=_blocks, survives_a_stop=True
)
