"""Answer the paper's fourth question, by estimate and with no test: whether a model's origin matters."""

from collections.abc import Iterator, Sequence
from itertools import combinations

from crossneedle.analysis.conclusions import certainty_as_in_paper
from crossneedle.analysis.findings import Finding, State, conclude, findings_in, strongest_first
from crossneedle.domain.factors import Condition
from crossneedle.report.blocks import Cell, CellStyle, LatexFile, Table, TableRow
from crossneedle.report.drawing.canvas import Canvas, shortened
from crossneedle.report.drawing.forest import MOST_PAIRS, Line, draw_as_shares, has_marks, pairs_canvas
from crossneedle.report.drawing.style import series_marks
from crossneedle.report.listings import ESTIMATE_COLUMNS, NO_VALUE, PAPERS_MARKS, estimate_row
from crossneedle.report.phrases import flags_of, in_shares, largest_estimate, name_of, untested
from crossneedle.report.reading import Reading
from crossneedle.report.results import ResultTables, languages_in
from crossneedle.report.topic import Answer, Chart, Topic, TopicQuestion, not_measured
from crossneedle.report.topics.posterior import fit_limits
from crossneedle.report.words import counted, listed, number, one_line, share_of

_FILE, _OVERALL = "posteriors/bias_by_origin.tsv", "posteriors/bias.tsv"
_STYLES: dict[str, CellStyle] = {"above 0.99": "bold", "above 0.90": "plain", "lower": "gray"}


def _answer(reading: Reading, condition: Condition) -> Answer:
    """Answer whether the estimated bias of any language pair differs between origins."""
    results = reading.results
    estimates = findings_in(results.table(_FILE, condition))
    if not estimates:
        return not_measured("This takes the wins of models from two or more origins.")
    conclusion = conclude(each for each in estimates if each.row["difference"] or each.failed)
    members = results.by_origin(condition)
    tag = results.tag(model for models in members.values() for model in models)
    origins = listed(map(one_line, members)) + tag
    behind = listed(f"{results.group(models)} for {one_line(origin)}" for origin, models in members.items())
    unbounded = sum(each.row["estimate"] == "unbounded" for each in conclusion.findings)
    limits = {
        "Rests on": f"{behind}, which may differ in much else",
        "Left out": reading.evidence.reason(_FILE) or "",
        "No estimate": f"{counted(unbounded, 'difference')}, with all wins on one side" if unbounded else "",
    }
    if conclusion.state is State.FAILED:
        return Answer(conclusion, f"The fit that compares {origins} did not converge.", gist="a failed fit")
    if conclusion.state is State.SUGGESTED:
        clear = conclusion.having(State.SUGGESTED)
        compared = len(clear) + len(conclusion.unclaimed)
        share = (
            f"{len(clear):,} of {counted(compared, 'language pair' if len(members) == 2 else 'comparison')}"
        )
        details = {
            "Largest": _both_sides(largest_estimate(clear), estimates, list(members)),
            "By chance": "1 in 20 or more would differ so",
            "Caution": untested(results.fits_allow_for_clusters),
        }
        sentence, gist = (
            f"The estimates for {origins} differ in {share}.",
            f"by estimate, origins differ in {share}",
        )
        return Answer(conclusion, sentence, None, details | limits, gist + tag, word="Perhaps.")
    if conclusion.reach is not None:
        missed = f"a difference as large as that between 50% and {share_of(conclusion.reach)} of wins"
        if results.model_claims(condition)["unjudged"].sum():
            missed += ", and more among the unjudged answers"
        disagree = "They do disagree, but this fit cannot lay that to their origins."
        limits = {
            "Could be missed": missed,
            "Single models": disagree if results.disputed_pairs(condition) else "",
        } | limits
    if conclusion.state is State.UNBOUNDED:
        pairs = listed(
            dict.fromkeys(name_of(each.favoured_first()) for each in conclusion.having(State.UNBOUNDED))
        )
        sentence = f"Between {origins}, one-sided wins leave the difference unbounded for {pairs}."
        return Answer(conclusion, sentence, None, limits, "an unbounded difference by origin")
    if conclusion.state is State.NOT_SHOWN:
        sentence = f"Between {origins}, no unconfounded difference stands clear of zero."
        return Answer(conclusion, sentence, None, limits, "no clear difference by origin")
    sentence = f"No unconfounded difference between {origins} has an estimate."
    return Answer(conclusion, sentence, None, limits, "no estimate by origin")


def _both_sides(difference: Finding, estimates: Sequence[Finding], origins: Sequence[str]) -> str:
    """Give the share of wins under each of the two origins that a difference compares."""
    # An origin's own name may hold a hyphen.
    compared = next(pair for pair in combinations(origins, 2) if "-".join(pair) == difference.row["origin"])
    own = {
        each.row["origin"]: each.facing(difference.l1)
        for each in estimates
        if each.pair == difference.pair and not each.row["difference"]
    }
    first, second = (f"{in_shares(own[origin])} for {one_line(origin)}" for origin in compared)
    limit = (
        " One origin's wins are one-sided, so the prior sets that size."
        if difference.row["one_sided"]
        else ""
    )
    return f"The share of wins of {name_of(difference)} is {first}, and {second}.{limit}"


def _table(results: ResultTables, condition: Condition) -> Iterator[Table]:
    """Yield every estimate by origin, with the language pairs in the order of the overall fit."""
    overall = strongest_first(findings_in(results.table(_OVERALL, condition)))
    estimates, members = findings_in(results.table(_FILE, condition)), results.by_origin(condition)
    behind = {
        f"{one}-{other}": [*members[one], *members[other]] for one in members for other in members
    } | members
    by_pair: dict[frozenset[str], list[Finding]] = {}
    for estimate in estimates:
        by_pair.setdefault(estimate.pair, []).append(estimate)
    rows = []
    for pair in overall:
        for estimate in by_pair.get(pair.pair, []):
            origin = estimate.row["origin"]
            first = [name_of(pair), one_line(origin)]
            rows.append(estimate_row(results, estimate.facing(pair.l1), behind.get(origin, []), first))
    explanation = "Two origins joined by a hyphen stand for the first one's bias minus the second one's."
    yield Table(
        "Estimates by origin, in log-odds", ["Bias of", "Origin", *ESTIMATE_COLUMNS], rows, explanation, _FILE
    )


def _papers_matrices(results: ResultTables, condition: Condition) -> Iterator[Table]:
    """Yield the paper's tables 6 to 8: a matrix of medians for each origin, and for each difference."""
    explanation = (
        "Towards the row's language over the column's: "
        "posterior medians, in log-odds. The probability of the "
        f"sign is above 0.99 where bold, above 0.90 where black, and lower where gray. {PAPERS_MARKS} "
        "∞: wins on one side only, left out of the fit."
    )
    explanation = " ".join([explanation, *fit_limits(results, condition)])
    for (is_difference, origin), rows in results.table(_FILE, condition).group_by(
        "difference", "origin", maintain_order=True
    ):
        title, file = f"Bias of the models of origin {origin}", LatexFile("bias-by-origin", [origin], "7, 8")
        if is_difference:
            title = f"Difference {origin} in the bias: the first origin minus the second"
            file = LatexFile("bias-difference", origin.split("-"), "6")
        facing = [each.facing(side) for each in findings_in(rows) for side in (each.l1, each.l2)]
        cells, languages = {(each.l1, each.l2): _cell(each) for each in facing}, languages_in(rows)
        lines = [
            TableRow([down, *(cells.get((down, across), "") for across in languages)]) for down in languages
        ]
        columns = ["Language", *(f"{language}>" for language in languages)]
        yield Table(title, columns, lines, explanation, _FILE, latex=file, on_page=False)


def _cell(estimate: Finding) -> Cell:
    """Return a median for the paper's matrix, in the style that the paper gives to its certainty."""
    if estimate.has_value:
        return Cell(number(estimate.value), _STYLES[certainty_as_in_paper(estimate)], flags_of(estimate))
    unbounded = {estimate.l1: "+∞", estimate.l2: "−∞"}.get(estimate.direction or "")
    return Cell(unbounded, notes=flags_of(estimate)) if unbounded else Cell(NO_VALUE)


def _draw_origins(results: ResultTables, condition: Condition) -> Canvas | None:
    """Draw each language pair's share of wins for the models of each origin."""
    if not has_marks(estimates := findings_in(results.table(_FILE, condition).filter(difference=False))):
        return None
    members = results.by_origin(condition)
    pairs = strongest_first(findings_in(results.table(_OVERALL, condition)))
    canvas = pairs_canvas("Bias by origin of model", results.describe(condition), pairs=len(pairs))
    labels = (f"{shortened(one_line(name))}: {shortened(results.group(members[name]))}" for name in members)
    marks = dict(zip(members, series_marks(labels), strict=True))
    lines = []
    for pair in pairs[:MOST_PAIRS]:
        own = [each.facing(pair.l1) for each in estimates if each.pair == pair.pair]
        flags = sorted({flag for each in own for flag in flags_of(each)})
        lines.append(Line(name_of(pair), [(each, marks[each.row["origin"]]) for each in own], flags=flags))
    draw_as_shares(canvas, lines, "", "Share of wins")
    return canvas


_CAPTION = (
    "Of the pairs that a language won, the share that went to the one named first, for the models of each "
    "origin. These are estimates, and no test backs them."
)
TOPIC = Topic(
    "origin",
    "Origins side by side",
    "Origins",
    TopicQuestion("By origin", "Does a model's origin change its bias?", _answer, main=True),
    charts=[Chart("origins", _CAPTION, _draw_origins)],
    tables=[_table, _papers_matrices],
)
