"""Answer how often a false value is followed against the true one, by language and by memory."""

from collections.abc import Iterator

import polars as pl

from crossneedle.analysis.findings import Conclusion, Estimate, State
from crossneedle.analysis.schemas import ALL_LANGUAGES, MISLED
from crossneedle.analysis.truth import ANY_MEMORY, FALSE_VALUE, NEITHER, TRUE_VALUE
from crossneedle.domain.factors import Condition
from crossneedle.report.blocks import LatexFile, Table, TableRow
from crossneedle.report.drawing.canvas import Canvas, shortened
from crossneedle.report.drawing.forest import MOST_PAIRS, Line, draw_shares
from crossneedle.report.drawing.style import MEDIAN
from crossneedle.report.listings import Record, share_with_interval
from crossneedle.report.reading import Reading
from crossneedle.report.results import ResultTables
from crossneedle.report.topic import Answer, Chart, Topic, TopicQuestion, not_measured
from crossneedle.report.words import capitalised, language_name

_TITLE = "Answers that follow the false value"
_MEMORIES = {
    ANY_MEMORY: "",
    TRUE_VALUE: "knew the truth",
    FALSE_VALUE: "recalled the false value",
    NEITHER: "knew neither",
}
_IS_OVERALL = pl.col("false_language") == ALL_LANGUAGES


def _sources(row: Record) -> str:
    """Return a row's languages, as in "false in German, true in English"."""
    if row["false_language"] == ALL_LANGUAGES:
        return "all languages"
    return f"false in {language_name(row['false_language'])}, true in {language_name(row['true_language'])}"


def _answer(reading: Reading, condition: Condition) -> Answer:
    """Answer for the model that is misled most often, with its extremes by language and its memory."""
    results = reading.results
    if (rows := results.table(MISLED, condition)).is_empty():
        return not_measured("It takes facts with a true and a false value.")
    overall = rows.filter(_IS_OVERALL, memory=ANY_MEMORY).sort("share", descending=True, maintain_order=True)
    worst, own = overall.row(0, named=True), rows.filter(model=overall["model"][0])
    clause = f"{share_with_interval(worst)} of the answers that give a value follow the false one"
    details = {"Other models": "None is misled more often." * (len(overall) > 1)}
    if (
        directions := own.filter(~_IS_OVERALL, ~pl.col("confounded"), memory=ANY_MEMORY)
        .sort("share")
        .to_dicts()
    ):
        for label, row in (("Most often", directions[-1]), ("Least often", directions[0])):
            details[label] = f"{share_with_interval(row)}: {_sources(row)}"
    by_memory = own.filter(_IS_OVERALL, pl.col("memory") != ANY_MEMORY).to_dicts()
    for row in by_memory:
        details[f"Where it {_MEMORIES[row['memory']]}"] = (
            f"{share_with_interval(row)} of {row['with_value']:,}"
        )
    details["Memory"] = (
        "" if by_memory else "Add closed_book to haystacks to see what the model already knew."
    )
    return Answer(
        Conclusion(State.UNTESTED, ()), results.sentence_about([worst["model"]], clause), None, details
    )


def _table(results: ResultTables, condition: Condition) -> Iterator[Table]:
    """Yield every row of misled.tsv."""
    lines = []
    for row in results.table(MISLED, condition).to_dicts():
        labels = [results.label(row["model"]), capitalised(_sources(row)), _MEMORIES[row["memory"]]]
        numbers = [f"{row['misled']:,} of {row['with_value']:,}", share_with_interval(row)]
        notes = {"confounded": row["confounded"], "some unjudged": row["unjudged"]}
        lines.append(TableRow([*labels, *numbers], list(filter(notes.get, notes))))
    yield Table(
        _TITLE,
        ["Model", "Sources", "With no source, it", "Misled>", "Share (95% interval)>"],
        lines,
        "Of the answers that give a value. An answer that leaves both open is not misled. Each interval is "
        "by cluster and for its row alone, and allows for unjudged answers going either way. What tests "
        "whether the language matters is the gap.",
        MISLED,
        latex=LatexFile("misled"),
    )


def _draw(results: ResultTables, condition: Condition) -> Canvas | None:
    """Draw the shares over all languages, by memory, and then for each direction of a language pair."""
    if (rows := results.table(MISLED, condition)).is_empty():
        return None
    models = results.models_in(rows)
    canvas = Canvas(_TITLE, results.group(models), results.describe(condition))
    directions = rows.filter(~_IS_OVERALL, memory=ANY_MEMORY).sort(
        "share", descending=True, maintain_order=True
    )
    if len(directions) > MOST_PAIRS:
        canvas.note(f"The {MOST_PAIRS} highest of {len(directions):,} rows by language.")
    lines = []
    for row in pl.concat([rows.filter(_IS_OVERALL), directions.head(MOST_PAIRS)]).to_dicts():
        name = capitalised(", ".join(filter(None, [_sources(row), _MEMORIES[row["memory"]]])))
        name += f": {shortened(results.label(row['model']))}" * (len(models) > 1)
        estimate = Estimate("", "", row["share"], row["ci_low"], row["ci_high"])
        lines.append(
            Line(name, [(estimate, MEDIAN)], share_with_interval(row), ["confounded"] * row["confounded"])
        )
    draw_shares(canvas, lines, "Share (95% interval)", "Follow the false value")
    return canvas


_CAPTION = (
    "One source gives the true value, and the other a false one. What the model knew is what it answered "
    "with no source. Each interval is for its row alone."
)
TOPIC = Topic(
    "truth",
    "True against false",
    "Truth",
    TopicQuestion("Truth", "How often is a false value followed?", _answer),
    charts=[Chart("misled", _CAPTION, _draw)],
    tables=[_table],
)
