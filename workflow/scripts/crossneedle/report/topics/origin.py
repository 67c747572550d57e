"""The paper's fourth question: whether a model's origin matters. No test covers it, so this estimates."""

from collections.abc import Iterator, Sequence
from itertools import combinations

import polars as pl

from crossneedle.report.blocks import Block, Table, picture
from crossneedle.report.conditions import Condition
from crossneedle.report.drawing.canvas import Canvas, shortened
from crossneedle.report.drawing.forest import MOST_PAIRS, Line, draw_as_shares, pairs_canvas
from crossneedle.report.drawing.style import series_marks
from crossneedle.report.estimates import Estimate, estimates_in, strongest_first
from crossneedle.report.evidence import Evidence
from crossneedle.report.latex import tex
from crossneedle.report.latex.escape import escape
from crossneedle.report.latex.layout import Float
from crossneedle.report.listings import ESTIMATE_COLUMNS, estimate_row
from crossneedle.report.phrases import NO_TESTED_CLAIM, ONLY_AN_ESTIMATE, as_far_as, beside_the_wins, largest
from crossneedle.report.reading import Reading
from crossneedle.report.results import Results, languages_in
from crossneedle.report.topic import Finding, Question, Topic, not_measured
from crossneedle.report.topics.posterior import fit_notes
from crossneedle.report.words import counted, listed, one_line

_FILE = "posteriors/bias_by_origin.tsv"


def _answer(evidence: Evidence, condition: Condition) -> Finding:
    results = evidence.results
    estimates = estimates_in(results.table(_FILE, condition))
    if not estimates:
        return not_measured("This takes the wins of models from two or more origins.")
    members = results.by_origin(condition)
    tag = results.tag(model for models in members.values() for model in models)
    origins = listed(map(one_line, members)) + tag
    if any(each.failed for each in estimates):
        return Finding("Not known.", f"The fit that compares {origins} failed its checks.", "a failed fit")

    behind = listed(f"{results.group(models)} for {one_line(origin)}" for origin, models in members.items())
    limits = [f"It rests on {behind}, which may differ in much else."]
    limits += filter(None, [evidence.reason(_FILE)])
    differences = [each for each in estimates if each.difference]
    if unbounded := sum(each.estimate == "unbounded" for each in differences):
        limits.append(f"One-sided wins leave {counted(unbounded, 'difference')} without an estimate.")
    if not (quotable := [each for each in differences if each.quotable]):
        which = "unconfounded difference" if any(each.fitted for each in differences) else "difference"
        sentence = f"No {which} between {origins} has an estimate."
        return Finding("Not known.", sentence, "no estimate by origin", limits=limits)
    if not (clear := [each.favoured_first() for each in quotable if each.excludes_zero]):
        reach = as_far_as(max(each.reach for each in quotable))
        every = "every" if len(quotable) == len(differences) else "every unconfounded, estimated"
        sentence = f"Between {origins}, the 95% interval of {every} difference takes in zero."
        certainty = [f"That does not show that there is none: they allow {reach}{tag}."]
        certainty += beside_the_wins(results.model_claims(condition))
        if results.disputed_pairs(condition):
            certainty.append("Single models do disagree, but this fit cannot lay that to their origins.")
        if one_sided := [each for each in differences if each.unbounded_one_way]:
            pairs = listed(dict.fromkeys(each.favoured_first().name for each in one_sided))
            certainty.insert(0, sentence)
            sentence = f"Between {origins}, one-sided wins leave the difference unbounded for {pairs}."
            return Finding("Not known.", sentence, "an unbounded difference by origin", certainty, limits)
        return Finding("None shown.", sentence, "no clear difference by origin", certainty, limits)

    unit = "language pair" if len(members) == 2 else "comparison"
    share = f"{len(clear):,} of {counted(len(quotable), unit)}"
    sentence = f"The estimates for {origins} differ in {share}."
    limits.insert(0, "By chance alone, 1 in 20 or more would differ so.")
    untested = NO_TESTED_CLAIM if results.fits_allow_for_clusters else ONLY_AN_ESTIMATE
    certainty = [_example(largest(clear), estimates, list(members), tag), untested]
    return Finding("Perhaps.", sentence, f"by estimate, origins differ in {share}{tag}", certainty, limits)


def _example(difference: Estimate, estimates: Sequence[Estimate], origins: list[str], tag: str) -> str:
    # An origin's own name may hold a hyphen.
    compared = next(pair for pair in combinations(origins, 2) if "-".join(pair) == difference.origin)
    own = {each.origin: each for each in estimates if each.pair == difference.pair and not each.difference}
    first, second = (f"{own[one].facing(difference.l1).in_shares} for {one_line(one)}" for one in compared)
    limit = " One origin's wins are one-sided, so the prior sets that size." if difference.one_sided else ""
    return f"The share of wins of {difference.name}{tag} is {first}, and {second}.{limit}"


def _blocks(reading: Reading, condition: Condition) -> Iterator[Block]:
    results = reading.results
    estimates = estimates_in(results.table(_FILE, condition))
    if not estimates:
        return
    yield from picture(reading, "origins", condition)
    overall = strongest_first(results.table("posteriors/bias.tsv", condition))
    order = {each.pair: (index, each.l1) for index, each in enumerate(overall)}
    members = results.by_origin(condition)
    compared = {
        f"{first}-{second}": [*members[first], *members[second]] for first in members for second in members
    }
    rows = []
    for estimate in sorted(estimates, key=lambda each: order[each.pair]):
        facing, origin = estimate.facing(order[estimate.pair][1]), estimate.origin
        models = compared[origin] if estimate.difference else members[origin]
        rows.append(estimate_row(reading, condition, facing, models, [facing.name, one_line(origin)]))
    explanation = "Two origins joined by a hyphen stand for the first one's bias minus the second one's."
    yield Table(
        "Estimates by origin, in log-odds", ["Bias of", "Origin", *ESTIMATE_COLUMNS], rows, explanation, _FILE
    )


def _side_by_side(results: Results, condition: Condition) -> Canvas | None:
    if not (estimates := estimates_in(results.table(_FILE, condition))):
        return None
    members, pairs = (
        results.by_origin(condition),
        strongest_first(results.table("posteriors/bias.tsv", condition)),
    )
    canvas = pairs_canvas("Bias by origin of model", results.describe(condition), pairs=len(pairs))
    labels = (f"{shortened(one_line(name))}: {shortened(results.group(members[name]))}" for name in members)
    marks = dict(zip(members, series_marks(labels), strict=True))
    lines = []
    for pair in pairs[:MOST_PAIRS]:
        own = [each.facing(pair.l1) for each in estimates if each.pair == pair.pair and not each.difference]
        flags = sorted({flag for each in own for flag in each.flags})
        lines.append(Line(pair.name, [(each, marks[each.origin]) for each in own], flags=flags))
    draw_as_shares(canvas, lines, "", "Share of wins")
    return canvas


@tex.for_each_condition
def _latex(frame: pl.DataFrame) -> Iterator[Float]:
    for (difference, origin), rows in tex.groups(frame, "difference", "origin"):
        whose = f"Bias of the models of origin {escape(origin)}"
        name: tuple[str, ...] = ("bias-by-origin", origin)
        in_paper = "7, 8"
        if difference:
            whose = f"Difference {escape(origin)} (the first origin minus the second) in the bias"
            name, in_paper = ("bias-difference", *origin.split("-")), "6"
        caption = (
            f"{whose} towards the row's language over the column's: posterior medians, in log-odds. "
            "The probability of the sign is above 0.99 where bold, above 0.90 where black, and lower "
            f"where gray. {tex.PAPERS_MARKS}"
        )
        facing = [each.facing(side) for each in estimates_in(rows) for side in (each.l1, each.l2)]
        cells, languages = {(each.l1, each.l2): _cell(each) for each in facing}, languages_in(rows)
        lines = [[down, *(cells.get((down, across), "") for across in languages)] for down in languages]
        yield Float(name, caption, [tex.plain_sheet(["", *languages], lines)], in_paper, fit_notes(rows))


def _cell(estimate: Estimate) -> str:
    if not estimate.fitted:
        unbounded = {estimate.l1: r"$+\infty$", estimate.l2: r"$-\infty$"}.get(estimate.direction or "")
        return tex.marked(unbounded, estimate.row) if unbounded else tex.NO_VALUE
    text = tex.marked(f"${estimate.median:z.1f}${{}}", estimate.row)
    sure = max(estimate.p_positive, 1 - estimate.p_positive)
    return tex.bold(text) if sure > 0.99 else text if sure > 0.90 else tex.gray(text)


TOPIC = Topic(
    "origin",
    "Origins side by side",
    "Origins",
    _blocks,
    question=Question("By origin", "Does a model's origin change its bias?", _answer, main=True),
    figures={"origins": _side_by_side},
    latex=[(_FILE, _latex)],
)
