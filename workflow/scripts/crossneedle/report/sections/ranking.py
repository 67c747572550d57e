"""The languages on one scale, for all models and for each."""

from collections.abc import Iterator

import polars as pl

from crossneedle.figures.estimates import by_language, estimates_in
from crossneedle.figures.results import Condition, Results
from crossneedle.figures.words import language_name, listed, number, percent, rank_range
from crossneedle.report.blocks import Block, Paragraph, Row, Section, Table, picture, warnings
from crossneedle.report.questions.ranking import badly_fitting
from crossneedle.report.reading import Reading
from crossneedle.report.sections.listings import INTERVAL_COLUMNS, interval_cells, notes_on

_FILE, _BY_MODEL, _PAIRS = (f"posteriors/ranking{ending}.tsv" for ending in ("", "_by_model", "_pairs"))


def blocks(reading: Reading, condition: Condition) -> Iterator[Block]:
    results = reading.results
    ranking, by_model = (results.table(file, condition) for file in (_FILE, _BY_MODEL))
    if "fitted" not in ranking["estimate"]:
        return
    models, estimates = results.models_in(by_model), by_language(ranking)
    yield Paragraph(" ".join(_explanation(results, condition)))
    yield from picture(reading, "ranking", condition)
    yield from warnings(reading, "ranking", condition)
    rows = []
    for row in ranking.to_dicts():
        estimate = estimates[row["language"]]
        ranks = ["", "", ""]
        if estimate.fitted:
            ranks = [
                rank_range(row["rank_low"], row["rank_high"]),
                _chance(row["p_first"]),
                _chance(row["p_last"]),
            ]
        cells = [
            language_name(estimate.l1),
            *interval_cells(estimate),
            *ranks,
            f"{row['wins']:,} to {row['losses']:,}",
        ]
        rows.append(Row(cells, [*notes_on(estimate), *reading.labels_for(condition, models, [estimate.l1])]))
    columns = ["Language", *INTERVAL_COLUMNS, "Probable ranks>", "First>", "Last>", "Wins>"]
    yield Table("Strengths and ranks", columns, rows, file=_FILE, most_rows=300)
    if len(models) > 1:
        orders = [_order(results, model, by_model.filter(model=model, estimate="fitted")) for model in models]
        yield Table(
            "The ranking of each model", ["Model", "From strongest to weakest"], orders, file=_BY_MODEL
        )
    yield from _misfits(results.table(_PAIRS, condition))


def _chance(share_of_draws: float) -> str:
    """A few thousand draws cannot show that anything is certain."""
    return percent(min(max(share_of_draws, 0.0001), 0.9999))


def _explanation(results: Results, condition: Condition) -> Iterator[str]:
    yield "One strength for each language sums up all pairs, and stands in for those that were not asked."
    if not results.table(_FILE, condition)["clustered"].all():
        yield "Imported counts have no layouts, so the intervals take trials as independent and are too sure."
    terms = results.table("posteriors/ranking_terms.tsv", condition).filter(passed=True)
    if len(pulls := terms.filter(term="prompt_language")):
        ends = dict.fromkeys(number(end(pulls["median"])) for end in (min, max))
        whose = results.group(results.models_in(pulls))
        yield f"It leaves out the pull of the question's language: {' to '.join(ends)} log-odds for {whose}."
    tested = results.table(_PAIRS, condition).filter(passed=True)
    yield from badly_fitting(results, condition) or ["No pair clearly departs from the scale."] * (
        len(tested) > 0
    )


def _order(results: Results, model: str, rows: pl.DataFrame) -> Row:
    estimates = by_language(rows).values()
    order = ", ".join(f"{language_name(each.l1)} ({number(each.median)})" for each in estimates)
    notes = ["failed fit"] * any(each.failed for each in estimates)
    if confounded := [language_name(each.l1) for each in estimates if each.confounded]:
        notes.append(f"confounded: {listed(confounded)}")
    return Row([results.label(model), order or "no wins among these languages"], notes)


def _misfits(pairs: pl.DataFrame) -> Iterator[Table]:
    pairs = pairs.sort(~pl.col("fits_badly"), -pl.col("median").abs(), "l1", "l2")
    rows = [
        Row(
            [each.name, number(expected, 2), *interval_cells(each)],
            ["fits badly"] * bad + notes_on(each),
            bad,
        )
        for each, (expected, bad) in zip(
            estimates_in(pairs), pairs.select("expected", "fits_badly").rows(), strict=True
        )
    ]
    if rows:
        columns = ["Bias of", "By the scale>", "Departure>", "95% interval>"]
        explanation = "A pair fits badly where the interval of its departure from the scale leaves out zero."
        yield Table("How well one scale fits each pair", columns, rows, explanation, _PAIRS)


SECTION = Section("ranking", "The languages on one scale", "Ranking", blocks)
