"""Beyond the paper: the order of the languages on one scale."""

from collections.abc import Iterator

import polars as pl
from scipy.special import ndtri

from crossneedle.analysis.sign_flip import LEVEL
from crossneedle.report.blocks import Block, Row, Table, picture
from crossneedle.report.conditions import Condition
from crossneedle.report.drawing.canvas import Canvas
from crossneedle.report.drawing.forest import Line, draw_as_shares, single_models
from crossneedle.report.drawing.style import MEAN, MEDIAN
from crossneedle.report.estimates import Estimate, estimates_in
from crossneedle.report.evidence import Evidence
from crossneedle.report.latex import tex
from crossneedle.report.latex.layout import Float
from crossneedle.report.listings import INTERVAL_COLUMNS, interval_cells, notes_on
from crossneedle.report.phrases import (
    ESTIMATE_LEVEL,
    NO_TESTED_CLAIM,
    ONLY_AN_ESTIMATE,
    UNCLUSTERED,
    beside_the_wins,
    preferences,
)
from crossneedle.report.reading import Reading
from crossneedle.report.results import Results, claimed_wins
from crossneedle.report.topic import Finding, Question, Topic, not_measured
from crossneedle.report.words import chance, counted, language_name, listed, number, pair_names, share_of

_FILE, _BY_MODEL, _PAIRS = (f"posteriors/ranking{ending}.tsv" for ending in ("", "_by_model", "_pairs"))
_MOST_NAMED = 6
_AS_SHARES = ", by the share of wins against it, with 95% intervals"
_SHIFTED = (
    "One language is confounded with the question's, which moves all the others by the same amount. "
    "Their order holds, and their shares do not."
)


def _answer(evidence: Evidence, condition: Condition) -> Finding:
    results = evidence.results
    rows = results.table(_FILE, condition)
    fitted = [each for each in estimates_in(rows) if each.fitted]
    placed = [each for each in fitted if not each.confounded]
    if len(placed) < 3:
        return not_measured("A ranking takes the wins of three languages or more.")
    models = results.models_in(results.table(_BY_MODEL, condition).filter(estimate="fitted"))
    group, tag = results.group(models), results.tag(models)
    if any(each.failed for each in placed):
        return Finding("Not known.", f"The ranking for {group} failed its checks.", "")
    limits = _badly_fitting(results, condition)
    if results.disputed_pairs(condition):
        sentence = f"The {group} disagree, so they have no common order. The report gives each one's own."
        return Finding("No one order.", sentence, "", limits=limits)
    left_out = [
        f"That leaves out {listed(map(language_name, tags))}, {why}."
        for why, tags in {
            "confounded with the language of the question": rows.filter("confounded")["language"],
            "which no wins connect to the rest": rows.filter(pl.col("estimate") != "fitted")["language"],
        }.items()
        if len(tags)
    ]
    # Against the mean of these alone, since a confounded language shifts all the others.
    middle = sum(each.median for each in placed) / len(placed)
    apart = [each for each in placed if _stands_out(each, middle, len(placed))]
    order = [each.l1 for each in placed]
    # For several models, their own claims count too: none of them is disputed here.
    claims = results.table("tables/claims.tsv", condition)
    wins = [pair for pair in dict.fromkeys(claimed_wins(claims)) if set(pair) <= set(order)]
    against = [(winner, loser) for winner, loser in wins if order.index(winner) > order.index(loser)]
    if against and apart:
        sentence = f"For {group}, one scale would go against a claim: {preferences(against, order)}."
        return Finding("No one order.", sentence, "", left_out, limits)
    shared = [pair for pair in claimed_wins(results.overall_claims(condition)) if pair in wins]
    if shared and not apart:
        sentence = f"For {group}, {preferences(shared, order)}. Beyond those claims, no order is clear."
        return Finding("Only partly known.", sentence, "", left_out, limits)
    if not apart:
        reach = share_of(max(max(each.ci_high - middle, middle - each.ci_low) for each in placed))
        allowed = f"one of them may take up to {reach} of the wins against an average one{tag}"
        certainty = [f"That does not show that they are equal: {allowed}.", *beside_the_wins(claims)]
        certainty += ["That leaves the claims for single models standing."] * bool(wins)
        sentence = f"For {group}, none of {counted(len(placed), 'language')} stands clearly apart."
        return Finding("None shown.", sentence, "", [*certainty, *left_out], limits)
    names = [each.name for each in placed]
    if len(names) > _MOST_NAMED:
        names[3:-3] = [f"{len(names) - 6} more" if len(names) > 7 else names[3]]
    shifted = rows["shifted"].any()
    named = listed(each.name + ("" if shifted else f" at {each.in_shares}") for each in apart)
    certainty = [
        "Neighbours may swap places, unless a claim orders them."
        if wins
        else "That draws on all of a language's pairs at once, so it can show what no single pair does.",
        f"Clearly apart from an average language{'' if shifted else _AS_SHARES}: {named}{tag}.",
        *left_out,
        NO_TESTED_CLAIM if rows["clustered"].all() else ONLY_AN_ESTIMATE,
    ]
    return Finding("By estimate.", f"For {group}, the order is {', '.join(names)}.", "", certainty, limits)


def _badly_fitting(results: Results, condition: Condition) -> list[str]:
    bad = results.table(_PAIRS, condition).filter(fits_badly=True, passed=True)
    names = pair_names(bad.select("l1", "l2").rows())
    return [f"One scale fits {names} badly, so read each such pair's own bias."] if names else []


def _stands_out(estimate: Estimate, middle: float, among: int) -> bool:
    error = (estimate.ci_high - estimate.ci_low) / 2 / ndtri(1 - LEVEL / 2)
    return bool(abs(estimate.median - middle) > error * ndtri(1 - ESTIMATE_LEVEL / 2 / among))


def _blocks(reading: Reading, condition: Condition) -> Iterator[Block]:
    results = reading.results
    ranking, by_model = (results.table(file, condition) for file in (_FILE, _BY_MODEL))
    if "fitted" not in ranking["estimate"] or len(ranking) < 3:
        return
    models = results.models_in(by_model)
    yield from picture(reading, "ranking", condition)
    rows = []
    for estimate in estimates_in(ranking):
        row, ranks = estimate.row, ["", "", ""]
        if estimate.fitted:
            ranks = [_ranks(estimate), chance(row["p_first"]), chance(row["p_last"])]
        cells = [estimate.name, *interval_cells(estimate), *ranks, f"{row['wins']:,} to {row['losses']:,}"]
        rows.append(Row(cells, [*notes_on(estimate), *reading.labels_for(condition, models, [estimate.l1])]))
    columns = ["Language", *INTERVAL_COLUMNS, "Probable ranks>", "First>", "Last>", "Wins>"]
    explanation = " ".join(_explanation(results, condition))
    yield Table("Strengths in log-odds, and ranks", columns, rows, explanation, _FILE, most_rows=300)
    if len(models) > 1:
        orders = [_order(results, model, by_model.filter(model=model, estimate="fitted")) for model in models]
        yield Table(
            "The ranking of each model", ["Model", "From strongest to weakest"], orders, file=_BY_MODEL
        )
    yield _misfits(results.table(_PAIRS, condition))


def _explanation(results: Results, condition: Condition) -> Iterator[str]:
    yield "One strength for each language sums up all pairs, and stands in for those that were not asked."
    terms = results.table("posteriors/ranking_terms.tsv", condition).filter(passed=True)
    if len(pulls := terms.filter(term="prompt_language")):
        ends = dict.fromkeys(number(end(pulls["median"])) for end in (min, max))
        tag = results.tag(results.models_in(pulls))
        yield f"It leaves out the pull of the question's language: {' to '.join(ends)} log-odds{tag}."


def _order(results: Results, model: str, rows: pl.DataFrame) -> Row:
    estimates = estimates_in(rows)
    order = ", ".join(f"{each.name} ({number(each.median)})" for each in estimates)
    notes = ["failed fit"] * any(each.failed for each in estimates)
    if confounded := [each.name for each in estimates if each.confounded]:
        notes.append(f"confounded: {listed(confounded)}")
    return Row([results.label(model), order or "no wins among these languages"], notes)


def _misfits(pairs: pl.DataFrame) -> Table:
    rows = []
    for each in estimates_in(pairs.sort(~pl.col("fits_badly"), -pl.col("median").abs(), "l1", "l2")):
        bad, cells = (
            each.row["fits_badly"],
            [each.name, number(each.row["expected"], 2), *interval_cells(each)],
        )
        rows.append(Row(cells, ["fits badly"] * bad + notes_on(each), bad))
    columns = ["Bias of", "By the scale>", "Departure>", "95% interval>"]
    explanation = "A pair fits badly where the interval of its departure from the scale leaves out zero."
    return Table("How well one scale fits each pair", columns, rows, explanation, _PAIRS)


def _figure(results: Results, condition: Condition) -> Canvas | None:
    if "fitted" not in (rows := results.table(_FILE, condition))["estimate"]:
        return None
    by_model = results.table(_BY_MODEL, condition).filter(estimate="fitted")
    models, estimates = results.models_in(by_model), estimates_in(rows)
    canvas = Canvas("Languages on one scale", results.group(models), results.describe(condition))
    singles, mark = single_models(results, estimates_in(by_model)), MEAN if len(models) > 1 else MEDIAN
    lines = []
    for each in estimates:
        numbers = each.in_shares + (f", rank {_ranks(each)}" if each.fitted else "")
        lines.append(Line(each.name, [(each, mark)], numbers, each.flags, singles(each)))
    draw_as_shares(canvas, lines, "Share (95% interval)", "Share of wins")
    if results.disputed_pairs(condition):
        canvas.note("The models disagree, so their mean may describe none of them.")
    canvas.note(f"{UNCLUSTERED}, so the intervals are too narrow." * (not rows["clustered"].all()))
    canvas.note(_SHIFTED * rows["shifted"].any())
    return canvas


def _ranks(estimate: Estimate) -> str:
    low, high = estimate.row["rank_low"], estimate.row["rank_high"]
    return str(low) if low == high else f"{low} to {high}"


@tex.for_each_condition
def _latex(rows: pl.DataFrame) -> Iterator[Float]:
    lines = [
        [
            *tex.estimate_cells(each),
            "{rank_low}--{rank_high}".format_map(each.row) if each.fitted else tex.NO_VALUE,
        ]
        for each in estimates_in(rows)
    ]
    caption = r"Strength of each language, in log-odds of a win, and its probable ranks (95\%)."
    sheet = tex.plain_sheet(["Language", *tex.INTERVAL_COLUMNS, "Ranks"], lines)
    yield Float(("ranking",), caption, [sheet], notes=tex.notes_on(rows))


TOPIC = Topic(
    "ranking",
    "The languages on one scale",
    "Ranking",
    _blocks,
    question=Question("Ranking", "How do the languages rank?", _answer),
    figures={"ranking": _figure},
    latex=[(_FILE, _latex)],
)
