"""Answer how the languages rank on one scale."""

from collections.abc import Iterator
from dataclasses import replace

import polars as pl

from crossneedle.analysis.conclusions import claims_against, claims_among, order_of_languages
from crossneedle.analysis.findings import Conclusion, Estimate, Finding, State, findings_in
from crossneedle.analysis.schemas import COMPREHENSION
from crossneedle.domain.factors import Condition
from crossneedle.report.blocks import LatexFile, Table, TableRow, picture
from crossneedle.report.drawing.canvas import Canvas
from crossneedle.report.drawing.forest import Line, as_shares, draw_shares, single_models
from crossneedle.report.drawing.style import GREY, MEAN, MEDIAN, Mark
from crossneedle.report.listings import INTERVAL_COLUMNS, NO_VALUE, interval_cells, notes_on, score
from crossneedle.report.phrases import UNCLUSTERED, flags_of, in_shares, name_of, preferences, untested
from crossneedle.report.reading import Reading
from crossneedle.report.results import ResultTables
from crossneedle.report.topic import Answer, Chart, Topic, TopicQuestion, not_measured
from crossneedle.report.words import (
    chance,
    counted,
    language_name,
    listed,
    number,
    pair_names,
    percent,
    share_of,
)

_FILE, _BY_MODEL, _PAIRS = (f"posteriors/ranking{ending}.tsv" for ending in ("", "_by_model", "_pairs"))
_MOST_NAMED = 7
_READ = Mark("Read", GREY, "s")
_READ_MEANS = (
    "“Read” is a control: the share of answers that take the value of the passage that was asked about, and "
    "not that of another passage beside it. A model that copies values without reading gets 50% at most."
)


def _answer(reading: Reading, condition: Condition) -> Answer:
    """Answer with the order of the languages, if one stands out and goes against no claim."""
    results = reading.results
    rows, claims = results.table(_FILE, condition), results.table("tables/claims.tsv", condition)
    shared = results.overall_claims(condition)
    conclusion = order_of_languages(rows, claims, shared)
    if conclusion.state is State.NOT_MEASURED:
        return not_measured("A ranking takes the wins of three languages or more.")
    models = results.models_in(results.table(_BY_MODEL, condition).filter(estimate="fitted"))
    order = [strength.l1 for strength in conclusion.findings]
    word, details = "", {}
    match conclusion.state:
        case State.FAILED:
            return Answer(
                conclusion, results.sentence_about(models, "the fit of the ranking did not converge")
            )
        case State.DISPUTED if results.disputed_pairs(condition):
            word, clause = "No one order.", "the languages' leads differ from model to model"
        case State.DISPUTED:
            word, clause = "No one order.", "one scale would go against a claim"
            details["Shown"] = preferences(claims_against(order, claims), order)
        case State.SHOWN:
            word, clause = "Only partly known.", "no order is clear beyond the claims"
            details["Shown"] = preferences(claims_among(order, shared), order)
        case State.SUGGESTED:
            word, clause = "By estimate.", f"the order is {_order_in_words(conclusion)}"
            details = _what_stands_apart(rows, conclusion, has_claims=bool(claims_among(order, claims)))
        case _:
            clause = f"none of {counted(len(order), 'language')} stands clearly apart"
            missed = (
                f"a language that takes up to {share_of(conclusion.reach or 0)} "
                "of the wins against an average one"
            )
            details["Could be missed"] = missed + (
                ", and more among the unjudged answers" if claims["unjudged"].sum() else ""
            )
            details["Single models"] = "Their own claims stand." if claims_among(order, claims) else ""
    misfits = results.table(_PAIRS, condition).filter(fits_badly=True, passed=True)
    details |= {
        "Left out as confounded": listed(map(language_name, rows.filter("confounded")["language"])),
        "Left out as unconnected": listed(
            map(language_name, rows.filter(pl.col("estimate") != "fitted")["language"])
        ),
        "One scale fits badly": pair_names(misfits.select("l1", "l2").rows()),
    }
    return Answer(conclusion, results.sentence_about(models, clause), None, details, word=word)


def _order_in_words(conclusion: Conclusion) -> str:
    """List the languages from the strongest on. A long list keeps its first three and its last three."""
    names = [name_of(strength) for strength in conclusion.findings]
    if len(names) > _MOST_NAMED:
        names[3:-3] = [f"{len(names) - 6} more"]
    return ", ".join(names)


def _what_stands_apart(rows: pl.DataFrame, conclusion: Conclusion, *, has_claims: bool) -> dict[str, str]:
    """Return an answer's detail rows on the languages that differ from the average, with their caveats."""
    languages = {strength.l1 for strength in conclusion.having(State.SUGGESTED)}
    apart = [strength for strength in findings_in(rows) if strength.l1 in languages]
    # A confounded language shifts the shares of all others, and leaves their order.
    named = listed(map(name_of, apart))
    if not rows["shifted"].any():
        named = listed(f"{name_of(strength)} at {in_shares(strength)}" for strength in apart)
        named += " of the wins against it"
    return {
        "Apart from an average language": named,
        "Order": "Neighbours may swap places, unless a claim orders them."
        if has_claims
        else "It draws on all of a language's pairs at once, so it can show what no single pair does.",
        "Caution": untested(bool(rows["clustered"].all())),
    }


def _is_a_ranking(rows: pl.DataFrame) -> bool:
    """Tell whether the ranking was fitted and has at least three languages."""
    return "fitted" in rows["estimate"] and len(rows) >= 3


def _tables(results: ResultTables, condition: Condition) -> Iterator[Table]:
    """Yield the languages' strengths, each model's own order, and how well one scale fits."""
    ranking, by_model = (results.table(file, condition) for file in (_FILE, _BY_MODEL))
    models, rows, read = results.models_in(by_model), [], _comprehension(results, condition)
    for strength in findings_in(ranking):
        row, ranks = strength.row, ["", "", ""]
        if strength.has_value:
            ranks = [_ranks(strength), chance(row["p_first"]), chance(row["p_last"])]
        cells = [name_of(strength), *interval_cells(strength), *ranks, score(row["wins"], row["losses"])]
        if read:
            cells.append(percent(read[strength.l1].value) if strength.l1 in read else NO_VALUE)
        rows.append(TableRow(cells, notes_on(results, strength), models=models, languages=[strength.l1]))
    yield Table(
        "Strengths in log-odds of a win, and ranks",
        [
            "Language",
            *INTERVAL_COLUMNS,
            "Probable ranks>",
            "First>",
            "Last>",
            "Wins>",
            *(["Read>"] if read else []),
        ],
        rows,
        _explanation(results, condition) + (f" {_READ_MEANS}" if read else ""),
        _FILE,
        most_rows=300,
        latex=LatexFile("ranking"),
        on_page=_is_a_ranking(ranking),
    )
    if not _is_a_ranking(ranking):
        return
    if len(models) > 1:
        orders = [
            _order_row(results, model, by_model.filter(model=model, estimate="fitted")) for model in models
        ]
        yield Table(
            "The ranking of each model", ["Model", "From strongest to weakest"], orders, file=_BY_MODEL
        )
    yield _misfits(results, condition)


def _comprehension(results: ResultTables, condition: Condition) -> dict[str, Estimate]:
    """Return each language's share of right answers beside a decoy. Several models get no interval."""
    rows = results.table(COMPREHENSION, condition)
    share = pl.col("read").sum() / pl.col("asked").sum()
    low, high = (
        pl.when(pl.len() == 1).then(pl.col(end).first()).otherwise(share) for end in ("ci_low", "ci_high")
    )
    shares = rows.group_by("language").agg(share=share, low=low, high=high)
    return {language: Estimate(language, "", *numbers) for language, *numbers in shares.rows()}


def _explanation(results: ResultTables, condition: Condition) -> str:
    """Return the note on what a strength sums up and what it leaves out."""
    explanation = (
        "One strength for each language sums up all pairs, and stands in for those that were not asked."
    )
    terms = results.table("posteriors/ranking_terms.tsv", condition).filter(passed=True)
    if len(effects := terms.filter(term="prompt_language")):
        ends = " to ".join(dict.fromkeys(number(end(effects["median"])) for end in (min, max)))
        tag = results.tag(results.models_in(effects))
        explanation += f" It leaves out the effect of the question's language: {ends} log-odds{tag}."
    return explanation


def _order_row(results: ResultTables, model: str, rows: pl.DataFrame) -> TableRow:
    """Return one model's languages, from the strongest on."""
    strengths = findings_in(rows)
    order = ", ".join(f"{name_of(each)} ({number(each.value)})" for each in strengths)
    notes = ["failed fit"] if any(each.failed for each in strengths) else []
    if confounded := [name_of(each) for each in strengths if each.row["confounded"]]:
        notes.append(f"confounded: {listed(confounded)}")
    return TableRow([results.label(model), order or "no wins among these languages"], notes)


def _misfits(results: ResultTables, condition: Condition) -> Table:
    """Return the table of how far each language pair departs from the one scale."""
    pairs, rows = results.table(_PAIRS, condition), []
    for each in findings_in(pairs.sort(~pl.col("fits_badly"), -pl.col("median").abs(), "l1", "l2")):
        fits_badly, notes = each.row["fits_badly"], notes_on(results, each)
        cells = [name_of(each), number(each.row["expected"], 2), *interval_cells(each)]
        rows.append(TableRow(cells, ["fits badly", *notes] if fits_badly else notes, fits_badly))
    columns = ["Bias of", "By the scale>", "Departure>", "95% interval>"]
    explanation = (
        "A pair fits badly where the interval of its departure from the scale leaves out zero. "
        "Read such a pair's own bias instead."
    )
    return Table("How well one scale fits each pair", columns, rows, explanation, _PAIRS)


def _draw_ranking(results: ResultTables, condition: Condition) -> Canvas | None:
    """Draw each language's share of wins against an average language."""
    if "fitted" not in (rows := results.table(_FILE, condition))["estimate"]:
        return None
    by_model = results.table(_BY_MODEL, condition).filter(estimate="fitted")
    models = results.models_in(by_model)
    canvas = Canvas("Languages on one scale", results.group(models), results.describe(condition))
    singles, mark = single_models(results, findings_in(by_model)), MEAN if len(models) > 1 else MEDIAN
    lines, read = [], _comprehension(results, condition)
    for each in findings_in(rows):
        numbers = in_shares(each) + (f", rank {_ranks(each)}" if each.has_value else "")
        lines.append(as_shares(Line(name_of(each), [(each, mark)], numbers, flags_of(each), singles(each))))
        if control := read.get(each.l1):
            lines[-1] = replace(lines[-1], intervals=[*lines[-1].intervals, (control, _READ)])
    draw_shares(canvas, lines, "Share (95% interval)", "Share of wins")
    if read:
        canvas.note(_READ_MEANS)
    if results.disputed_pairs(condition):
        canvas.note("The models disagree, so their mean may describe none of them.")
    if not rows["clustered"].all():
        canvas.note(f"{UNCLUSTERED}, so the intervals are too narrow.")
    if rows["shifted"].any():
        canvas.note(
            "One language is confounded with the question's, which moves all the others by the same amount. "
            "Their order holds, and their shares do not."
        )
    return canvas


def _ranks(strength: Finding) -> str:
    """Return the ranks that hold 95% of a language's probability, as in "2 to 3"."""
    low, high = strength.row["rank_low"], strength.row["rank_high"]
    return str(low) if low == high else f"{low} to {high}"


_CAPTION = (
    "Each language's estimated share of the wins against an average language of the study, and its probable "
    "rank."
)
TOPIC = Topic(
    "ranking",
    "The languages on one scale",
    "Ranking",
    TopicQuestion("Ranking", "How do the languages rank?", _answer),
    charts=[Chart("ranking", _CAPTION, _draw_ranking, placed=False)],
    blocks=lambda reading, condition: (
        picture(reading, "ranking", condition)
        if _is_a_ranking(reading.results.table(_FILE, condition))
        else ()
    ),
    tables=[_tables],
)
