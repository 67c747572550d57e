"""Show how often an answer names both values and then dismisses one, by language."""

from collections.abc import Iterator

import polars as pl

from crossneedle.analysis.schemas import DISMISSALS
from crossneedle.domain.factors import Condition
from crossneedle.report.blocks import Block, LatexFile, Paragraph, Table, TableRow
from crossneedle.report.listings import NO_VALUE, Record
from crossneedle.report.reading import Reading
from crossneedle.report.results import ResultTables
from crossneedle.report.topic import Topic
from crossneedle.report.words import counted, language_name, percent

_ROLES = {"all": "All", "prompt": "Question in {}", "haystack": "Source in {}"}
_MOST_SENTENCES = 4
_EXPLANATION = (
    "Of the answers to conflicting sources in two languages. An answer dismisses a value if it names both "
    "and stands behind the other. A source's row counts the dismissals of that source alone. Each interval "
    "is by cluster and for its row alone, and allows for unjudged answers going either way. Nothing here is "
    "tested."
)


def _blocks(reading: Reading, condition: Condition) -> Iterator[Block]:
    """Yield a paragraph for each of the models that dismiss a value most often."""
    results = reading.results
    rows = results.table(DISMISSALS, condition)
    overall = rows.filter(pl.col("dismissed") > 0, role="all")
    for row in overall.sort(-pl.col("dismissed"), maintain_order=True).head(_MOST_SENTENCES).to_dicts():
        clause = (
            f"{row['both']:,} of {counted(row['answers'], 'answer')} ({_share(row, 'both', 'answers')}) "
            f"named both {results.terms.value}s, and {row['dismissed']:,} of those "
            f"({_share(row, 'dismissed', 'both')}) then dismissed one"
        )
        sources = _by_source(rows.filter(pl.col("both") > 0, model=row["model"], role="haystack"))
        yield Paragraph(f"{results.sentence_about([row['model']], clause)} {sources}".strip())


def _by_source(rows: pl.DataFrame) -> str:
    """Return a sentence on the languages whose sources are dismissed most and least often, if they differ."""
    ranked = rows.filter(~pl.col("confounded")).sort("share_dismissed", "language").to_dicts()
    if not ranked or ranked[0]["share_dismissed"] == ranked[-1]["share_dismissed"]:
        return ""
    most, least = (
        f"source in {language_name(row['language'])} was dismissed in {row['dismissed']:,} of {row['both']:,}"
        for row in (ranked[-1], ranked[0])
    )
    return f"A {most} such answers, and a {least}. That is counted, not tested."


def _share(row: Record, part: str, whole: str) -> str:
    """Return one count of a row as a percentage of another."""
    return percent(row[part], row[whole])


def _cells(row: Record, part: str, whole: str, name: str) -> list[str]:
    """Return the cells of one count with its share, and of that share's interval."""
    if not row[whole]:
        return [NO_VALUE, NO_VALUE]
    low, high = (percent(row[f"{name}_{end}"]) for end in ("low", "high"))
    return [f"{row[part]:,} ({_share(row, part, whole)})", f"{low} to {high}"]


def _table(results: ResultTables, condition: Condition) -> Iterator[Table]:
    """Yield the table of all models, if any of them dismissed a value."""
    rows = results.table(DISMISSALS, condition)
    if not rows["dismissed"].sum():
        return
    # A model that never names both would fill its rows by language with zeros.
    rows = rows.filter((pl.col("both").sum().over("model") > 0) | (pl.col("role") == "all"))
    lines, role_order = [], pl.col("role").cast(pl.Enum(list(_ROLES)))
    for row in rows.sort(results.model_order, role_order, "language").to_dicts():
        cells = [
            results.label(row["model"]),
            _ROLES[row["role"]].format(row["language"] and language_name(row["language"])),
            f"{row['answers']:,}",
            *_cells(row, "both", "answers", "named"),
            *_cells(row, "dismissed", "both", "dismissed"),
        ]
        notes = {"confounded": row["confounded"], "some unjudged": row["unjudged"]}
        lines.append(TableRow(cells, list(filter(notes.get, notes)), strong=row["role"] == "all"))
    columns = ["Model", "Answers", "Number>", "Name both>", "95% interval>", "Then dismiss>", "95% interval>"]
    title = "Both values named, and one dismissed"
    yield Table(title, columns, lines, _EXPLANATION, DISMISSALS, latex=LatexFile("dismissals"))


TOPIC = Topic("noticing", blocks=_blocks, tables=[_table])
