"""Answer whether a language makes the value that it carries likelier.

The margin is the difference in log-probability that a model gives to the two values.
"""

from collections.abc import Iterator

import polars as pl

from crossneedle.analysis.conclusions import preference_by_margin
from crossneedle.analysis.findings import State, findings_in, strongest_first, winners_and_losers
from crossneedle.analysis.margins import FEWEST_CLUSTERS
from crossneedle.domain.factors import Condition
from crossneedle.domain.vocabulary import POOLED
from crossneedle.report.blocks import Block, LatexFile, Paragraph, Table, TableRow
from crossneedle.report.drawing.canvas import Canvas
from crossneedle.report.drawing.forest import MOST_PAIRS, Line, draw_as_shares, pairs_canvas, single_models
from crossneedle.report.drawing.style import MEAN, MEDIAN
from crossneedle.report.listings import INTERVAL_COLUMNS, interval_cells
from crossneedle.report.phrases import flags_of, in_shares, languages_of, name_of, preferences, untested
from crossneedle.report.reading import Reading
from crossneedle.report.results import ResultTables, for_all_models
from crossneedle.report.topic import Answer, Chart, Topic, TopicQuestion, not_measured
from crossneedle.report.words import language_name, pair_names, percent, share_of

_FILE = "posteriors/margin.tsv"
_LIMIT = {
    "Limit": "The margin compares two values at one place in the answer, whatever the model went on to say."
}


def _answer(reading: Reading, condition: Condition) -> Answer:
    """Answer from the margins, and give the largest preference that stands out."""
    results = reading.results
    rows, claims = results.table(_FILE, condition), results.table("tables/claims.tsv", condition)
    if rows.is_empty():
        return not_measured("The study has no margins here.")
    conclusion = preference_by_margin(rows, results.table("tables/margins.tsv", condition), claims)
    top, word, details = None, "", {}
    match conclusion.state:
        case State.FAILED:
            clause = "the fit of the margin did not converge"
        case State.NO_ESTIMATE:
            needed = f"{results.unit.per_cluster * FEWEST_CLUSTERS} {results.unit.name}s"
            clause = f"an estimate takes {needed} that fit the window"
        case State.CONFOUNDED:
            clause = "every language pair is confounded with the language of the question"
        case State.DISPUTED:
            pairs = pair_names(sorted(winners_and_losers(conclusion.having(State.DISPUTED))), 3)
            word, clause = (
                "By estimate, mixed.",
                f"the margin of {pairs} goes against a claim or one model's own",
            )
            details = {"Caution": untested(True), **_LIMIT}
        case State.SUGGESTED:
            clear = conclusion.having(State.SUGGESTED)
            top = max(clear, key=lambda each: each.value)
            clause = (
                f"the value in {language_name(top.l1)} gets {share_of(top.value)} of the probability that it "
                f"shares with one in {language_name(top.l2)}"
            )
            preferred = preferences(winners_and_losers(clear), languages_of(conclusion.findings))
            details = {"Clear of an even split": preferred, "Caution": untested(True), **_LIMIT}
        case _:
            clause = "no pair's margin is far enough from zero to single out"
            details = {
                "Could be missed": f"up to {share_of(conclusion.reach or 0)} of the probability for one side",
                "Claims": "They rest on the answers given, and stand." if claims["claimed"].any() else "",
                **_LIMIT,
            }
    return Answer(
        conclusion, results.sentence_about(results.models_in(rows), clause), top, details, word=word
    )


def _blocks(reading: Reading, condition: Condition) -> Iterator[Block]:
    """Yield a note on what the margin is."""
    if len(reading.results.table(_FILE, condition)):
        yield Paragraph(
            f"The margin is how much likelier one {reading.results.terms.value} is than the other, "
            f"{reading.evidence.margin_place}. "
            "Swapping the two languages moves it even where the answer stays the same, "
            "so every pair informs. "
            "It stands beside the wins, on which the claims of a bias rest.",
            small=True,
        )


def _table(results: ResultTables, condition: Condition) -> Iterator[Table]:
    """Yield the estimate of each language pair's margin, for the models together and for each."""
    margins = results.table(_FILE, condition).sort(
        results.model_order, -pl.col("median").abs(), "l1", "l2", nulls_last=True
    )
    rows = []
    for margin in (each.favoured_first() for each in findings_in(margins)):
        behind = [f"{margin.row['clusters']:,}", percent(margin.row["name_probability"])]
        cells = [results.whose(margin.row), name_of(margin), *interval_cells(margin), *behind]
        rows.append(TableRow(cells, flags_of(margin)))
    columns = ["Model", "Preference for", *INTERVAL_COLUMNS, "Clusters>", "The two hold>"]
    explanation = "“The two hold” is the mean probability that one of the two values comes at that place."
    title = "Estimates by the margin, in log-odds of one answer"
    yield Table(title, columns, rows, explanation, _FILE, latex=LatexFile("margin"))


def _draw_margins(results: ResultTables, condition: Condition) -> Canvas | None:
    """Draw how each language pair's two values share their probability."""
    if "fitted" not in (rows := results.table(_FILE, condition))["estimate"]:
        return None
    margins = strongest_first(findings_in(for_all_models(rows)))
    scope = results.group(results.models_in(rows)), results.describe(condition)
    canvas = pairs_canvas("Preference by the margin", *scope, pairs=len(margins))
    singles = single_models(results, findings_in(rows.filter(pl.col("model") != POOLED, estimate="fitted")))
    mark = MEAN if POOLED in rows["model"] else MEDIAN
    lines = [
        Line(name_of(each), [(each, mark)], in_shares(each), flags_of(each), singles(each))
        for each in margins[:MOST_PAIRS]
    ]
    draw_as_shares(canvas, lines, "Share (95% interval)", "Share of probability")
    return canvas


_CAPTION = (
    "How the two values share their probability, on the side of the language named first, when order and "
    "the values' own appeal are cancelled out. No bias is 50%."
)
TOPIC = Topic(
    "margin",
    "Preference by the margin",
    "Margin",
    TopicQuestion("Margin", "Does a language make the value that it carries likelier?", _answer),
    charts=[Chart("margin", _CAPTION, _draw_margins)],
    blocks=_blocks,
    tables=[_table],
)
