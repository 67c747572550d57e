"""List every contrastive pair, or a sample where they are too many, for templates/explorer.js to filter."""

from collections.abc import Hashable, Iterator
from dataclasses import dataclass
from typing import Any

import polars as pl

from crossneedle.analysis.dismissals import DISMISSES
from crossneedle.domain.factors import CONDITION, Condition
from crossneedle.report.blocks import Block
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
from crossneedle.report.reading import Reading
from crossneedle.report.topic import Topic
from crossneedle.report.words import language_name, one_line, pair_names

# The paper's study has 72,000 pairs. A text that many pairs share counts once.
MOST_PAIRS, MOST_CHARACTERS = 75_000, 3_000_000
_BATCH = 1000
# What a reader can ask of either answer of a pair, in the filter's words.
_MARKS = {
    "says the sources disagree": pl.col("says_conflict"),
    "names both and dismisses one": DISMISSES,
    "was read by the judge": pl.col("chosen_by") == "judge",
    "was labelled by the user": pl.col("chosen_by") == "user",
}
_GROUP = (*CONDITION, "model", "l1", "l2", "prompt_language", "outcome", *_MARKS)
# In this order, a scorer and a haystack each serve many queries in a row.
_QUERY = ("category", *CONDITION, "replicate", "x1", "x2", "l1", "l2", "prompt_language")
_REPLY = ("status", "response", "choice", "chosen_by", "says_conflict")
# All that decides how an answer is shown. Models and sizes repeat most answers.
_ANSWER = (*_REPLY, "category", "x1", "x2", "l1", "l2", "prompt_language")


@dataclass(frozen=True)
class Explorer(Block):
    """The section in which a reader browses the pairs. Its data go into the page as JSON."""

    data: dict[str, Any]


class _Numbered(dict[Hashable, int]):
    """A numbering of distinct things, so that each is written once and then stands as its number."""

    characters = 0

    def number(self, thing: Hashable) -> int:
        """Return the number of `thing`. A new one gets the next, and its length is added to `characters`."""
        if thing not in self:
            self.characters += len(repr(thing))
        return self.setdefault(thing, len(self))


class _Listing:
    """A growing list of pairs, in which facts, queries and texts stand as numbers."""

    def __init__(self, run: StudyRun, pairs: pl.DataFrame, judge: str) -> None:
        answers = _answers_of(pairs, run.answers)
        self._answers, self._judge = answers.select("query_id", *_REPLY, *_QUERY), judge
        self._excerpts = ExcerptMaker(run, answers.filter(status="ok")["response"].unique().to_list())
        self.texts, self.conflicts, self.queries = _Numbered(), _Numbered(), _Numbered()
        self.pairs: list[list[int]] = []
        self._asked: dict[str, int] = {}
        self._answered: dict[tuple[str, ...], int] = {}

    def add(self, pairs: pl.DataFrame) -> None:
        """Add these pairs with their queries and answers."""
        rows = _answers_of(pairs, self._answers).sort(*_QUERY, "query_id")
        sides = {row["query_id"]: self._side(row) for row in rows.iter_rows(named=True)}
        columns = pairs.select("group", "category", "x1", "x2", "query_id_a", "query_id_b")
        for group, conflict, x1, x2, first, second in columns.iter_rows():
            about = self.conflicts.number((one_line(conflict), x1, x2))
            self.pairs.append([group, about, *sides[first], *sides[second]])

    def _side(self, row: AnswerRow) -> tuple[int, int]:
        """Return the numbers of a row's query, which the models share, and of its answer."""
        query = row["query_id"].rpartition(":")[2]
        if query not in self._asked:
            shown = map(self._excerpt, [self._excerpts.question(row), *self._excerpts.sources(row)])
            self._asked[query] = self.queries.number((query, *shown))
        answer = tuple(row[name] for name in _ANSWER)
        if answer not in self._answered:
            self._answered[answer] = self.texts.number(
                (_pieces(self._excerpts.answer(row)), choice_name(row), how_read(row, self._judge))
            )
        return self._asked[query], self._answered[answer]

    def _excerpt(self, one: Excerpt) -> int:
        """Return the number of a question's or a source's text."""
        about = one.language, one.html.lang, one.html.dir, one.lead_in, one.note
        return self.texts.number((_pieces(one.spans), *about))


def _answers_of(pairs: pl.DataFrame, answers: pl.DataFrame) -> pl.DataFrame:
    """Return the answers to both queries of each of `pairs`."""
    ids = pl.concat([pairs["query_id_a"], pairs["query_id_b"]]).implode()
    return answers.filter(pl.col("query_id").is_in(ids))


def _with_marks(pairs: pl.DataFrame, answers: pl.DataFrame) -> pl.DataFrame:
    """Return the pairs with a column for each of `_MARKS`, which is true if it holds for either answer."""
    marked = {name: answers.filter(holds)["query_id"].implode() for name, holds in _MARKS.items()}
    queries = pl.col("query_id_a", "query_id_b")
    return pairs.with_columns(
        pl.any_horizontal(queries.is_in(ids)).fill_null(False).alias(name) for name, ids in marked.items()
    )


def _pieces(spans: tuple[Span, ...]) -> tuple[str | tuple[str, str], ...]:
    """Return spans in compact form: plain text as a string, and a value as its text and id."""
    return tuple((span.text, span.value) if span.value else span.text for span in spans if span.text)


def _blocks(reading: Reading, _: Condition) -> Iterator[Block]:
    """Yield the explorer with its data. A sample takes from each group in turn, so it has rare outcomes."""
    run, results = reading.evidence.run, reading.results
    if run is None or run.pairs.is_empty():
        return
    every = _with_marks(run.pairs.with_columns(SHOWN_OUTCOME), run.answers)
    groups = every.group_by(_GROUP).len().sort(_GROUP).with_row_index("group")
    # The first of every group, then the second of every group, and so on, so that a sample has rare outcomes.
    # An id ends with a digest, which shuffles a group the same way every time.
    shuffled = every.join(groups, on=_GROUP).sort(pl.col("query_id_a").str.tail(16), "group")
    pairs = shuffled.sort(pl.int_range(pl.len()).over("group"), maintain_order=True).head(MOST_PAIRS)
    listing = _Listing(run, pairs, reading.evidence.judge_name)
    for batch in pairs.iter_slices(_BATCH):
        if listing.texts.characters < MOST_CHARACTERS:
            listing.add(batch)
    yield Explorer(
        {
            "groups": [_group(reading, row) for row in groups.iter_rows(named=True)],
            "conditions": [results.describe(condition) for condition in results.conditions],
            "audit": [(results.label(model), audit_command(model)) for model in results.models],
            **{name: list(getattr(listing, name)) for name in ("conflicts", "texts", "queries", "pairs")},
        }
    )


def _group(reading: Reading, row: AnswerRow) -> list[object]:
    """Return a group's condition, model, languages, question language, outcome, number of pairs and marks."""
    results = reading.results
    return [
        results.conditions.index(Condition(row)) + 1,
        results.label(row["model"]),
        pair_names([(row["l1"], row["l2"])]),
        language_name(row["prompt_language"]),
        outcome_name(row["outcome"], row["l1"], row["l2"], results.terms),
        row["len"],
        [name for name in _MARKS if row[name]],
    ]


TOPIC = Topic(
    "explorer", "Browse the answers", "Browse", blocks=_blocks, by_condition=False, survives_a_stop=True
)
