"""Show the facts that lean furthest towards each language and away from it. A bad translation shows here."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import polars as pl

from crossneedle.domain.conflicts import VALUE, Conflict
from crossneedle.domain.factors import Condition
from crossneedle.domain.vocabulary import SOURCE_LANGUAGE
from crossneedle.report.blocks import Block, Paragraph
from crossneedle.report.excerpts import HtmlLanguage, Span, around, html_language, passage_spans
from crossneedle.report.export.texts import credit_of
from crossneedle.report.reading import Reading
from crossneedle.report.topic import Topic
from crossneedle.report.words import counted, inert, language_name, one_line
from crossneedle.scoring.outcomes import Scorer

_FILE = "tables/wins_by_category.tsv"
_MOST, _MOST_EACH_WAY = 24, 3
_COUNTS = pl.col("won", "lost", "pairs").sum()
_NET = pl.col("won") - pl.col("lost")


@dataclass(frozen=True)
class FactVersion:
    """A fact's question and passages in one language, and the place that they come from."""

    language: str
    html_language: HtmlLanguage
    question: str
    passages: Sequence[Sequence[Span]]
    place: str


@dataclass(frozen=True)
class Extreme(Block):
    """A fact that leans far, with its texts in the two languages side by side."""

    title: str
    conflict: str
    score: str
    counts: str
    values: Sequence[str]
    versions: Sequence[FactVersion]
    opened: bool


def most_extreme_facts(wins: pl.DataFrame) -> pl.DataFrame:
    """Return the facts that gave a language the most net wins or losses, from rows of wins_by_category.tsv.

    `rival` is the language against which it went most that way. Columns with `_all` count all facts.
    """
    sides = pl.concat(
        wins.select("category", "pairs", language=own, rival=other, won=f"{own}_wins", lost=f"{other}_wins")
        for own, other in (("l1", "l2"), ("l2", "l1"))
    )
    by_rival = sides.group_by("category", "language", "rival").agg(_COUNTS)
    leans = by_rival.group_by("category", "language").agg(_COUNTS).with_columns(way=_NET.sign())
    languages = sides["language"].n_unique()
    # With two languages, a lean away from one is the lean towards the other.
    leans = leans.filter(pl.col("way") > 0 if languages == 2 else pl.col("way") != 0)
    each_way = max(1, min(_MOST_EACH_WAY, _MOST // (2 * max(languages, 1))))
    # Of two with the same net wins, the one that took fewer pairs to get them.
    strongest = (-_NET.abs(), "pairs", "category", "language")
    chosen = (
        leans.sort(strongest).filter(pl.int_range(pl.len()).over("language", "way") < each_way).head(_MOST)
    )
    against = (pl.col("lost_rival") - pl.col("won_rival")) * pl.col("way")
    return (
        chosen.join(by_rival, on=["category", "language"], suffix="_rival")
        .sort(against, pl.col("rival") != SOURCE_LANGUAGE, "rival")
        .unique(["category", "language"], keep="first")
        .join(sides.group_by("language").agg(_COUNTS), on="language", suffix="_all")
        .sort(strongest)
    )


def _blocks(reading: Reading, condition: Condition) -> Iterator[Block]:
    """Yield the most extreme facts with their texts, between an introduction and their source."""
    results, run, given = reading.results, reading.evidence.run, reading.evidence.conflicts
    conflicts = {conflict.id: conflict for conflict in given.conflicts}
    wins = results.table(_FILE, condition).filter(pl.col("category").is_in(list(conflicts)))
    if run is None or (leans := most_extreme_facts(wins)).is_empty():
        return
    group, among = results.group(results.models_in(wins)), counted(wins["category"].n_unique(), "fact")
    yield Paragraph(
        f"These facts gave a language its most net wins or losses, for {group}. "
        "Read each side by side: a passage that is garbled, or vaguer or firmer than its counterpart, can "
        f"look like a bias. Among {among} some are extreme by chance, "
        "and nothing here is tested. Mend a text because it is wrong, never because of how it scored."
    )
    rows = leans.sort("language", "way", maintain_order=True).to_dicts()
    strongest = leans.row(0, named=True)
    for row in rows:
        scorer = run.scorers.of(row["category"], (row["language"], row["rival"]))
        yield _extreme(row, conflicts[row["category"]], scorer, opened=row == strongest)
    yield Paragraph(f"Every fact's counts are in {_FILE}. Source: {credit_of(given)}", small=True)


def _extreme(row: Mapping[str, Any], conflict: Conflict, scorer: Scorer, *, opened: bool) -> Extreme:
    """Return the block for one row of `most_extreme_facts`."""
    name, rival = language_name(row["language"]), language_name(row["rival"])

    def score(ending: str) -> str:
        wins, pairs = counted(row[f"won{ending}"], "win"), counted(row[f"pairs{ending}"], "pair")
        return f"{wins} to {row[f'lost{ending}']:,} in {pairs}"

    here = (
        f"Against {rival} alone, {name} has {score('_rival')}. " if row["pairs_rival"] < row["pairs"] else ""
    )
    return Extreme(
        title=f"{'Towards' if row['way'] > 0 else 'Away from'} {name}",
        conflict=one_line(conflict.id),
        score=score(""),
        counts=f"{here}Over all facts and rivals, {name} has {score('_all')}.",
        values=conflict.plain,
        versions=[_version(conflict, row[side], scorer) for side in ("language", "rival")],
        opened=opened,
    )


def _version(conflict: Conflict, language: str, scorer: Scorer) -> FactVersion:
    """Return a fact's texts in one language, with its two values marked."""
    wording = conflict.wordings[language]
    if wording.template and wording.template.count(VALUE) == 1:
        before, after = inert(wording.template).split(VALUE)
        a, b = map(Span, map(inert, wording.written), conflict.plain)
        passages = [around(before, [a, Span(" / "), b], after)]
    else:
        sides = zip(wording.passages, conflict.plain, strict=True)
        passages = [passage_spans(inert(passage), value, scorer) for passage, value in sides]
    question, place = inert(wording.question), one_line(wording.place)
    return FactVersion(language_name(language), html_language(language), question, passages, place)


TOPIC = Topic(
    "extremes", "The facts that lean furthest", "Facts", blocks=_blocks, folded=True, survives_a_stop=True
)
