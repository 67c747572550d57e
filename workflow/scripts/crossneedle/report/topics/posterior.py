"""The bias of each language pair over all models, by the paper's model."""

from collections.abc import Iterator
from dataclasses import replace

import polars as pl

from crossneedle.report.blocks import Block, Paragraph, Table, picture
from crossneedle.report.conditions import Condition
from crossneedle.report.drawing.canvas import Canvas
from crossneedle.report.drawing.forest import MOST_PAIRS, Line, draw_forest, pairs_canvas
from crossneedle.report.drawing.grid import Grid, Square, grid_figure
from crossneedle.report.drawing.scale import tick_label
from crossneedle.report.drawing.style import FAILED, LOSING_TO_WINNING, MEDIAN, ORANGE, Mark
from crossneedle.report.estimates import Estimate, by_pair, estimates_in, strongest_first
from crossneedle.report.latex import tex
from crossneedle.report.latex.layout import Float
from crossneedle.report.listings import ESTIMATE_COLUMNS, estimate_row
from crossneedle.report.reading import Reading
from crossneedle.report.results import PAPER, UNLIKE_THE_PAPER, Results, claimed_wins, languages_in
from crossneedle.report.topic import Topic
from crossneedle.report.words import interval, language_name, percent, win_share

_FILE = "posteriors/bias.tsv"
_THEIRS = Mark("The paper's own interval", ORANGE, "_")
_INDEPENDENT = (
    "The paper's model takes trials as independent, and the pull of the question's language and "
    "differences between models for noise. So its intervals can be far wider or narrower than the "
    "gap's, and no claim rests on them."
)
_BY_CLUSTER = (
    "This is the paper's model, averaged over the languages of the question, with intervals that allow for "
    "differences between conflicts. Each interval is for its pair alone, and no claim rests on them."
)
_PAPERS_BIAS_TABLES = {25000: "4", 1000: "5", 2500: "14", 5000: "15", 10000: "16"}


def _blocks(reading: Reading, condition: Condition) -> Iterator[Block]:
    results = reading.results
    estimates = strongest_first(results.table(_FILE, condition))
    if not estimates:
        return
    models = results.models_at(condition)
    meaning = (
        "A bias of 0 log-odds is an even split of a pair's wins, 1 is 73% for one side, and 3 is 95%. "
        + (_BY_CLUSTER if results.fits_allow_for_clusters else _INDEPENDENT)
    )
    yield Paragraph(" ".join([meaning, *fit_limits(results, condition)]))
    yield from picture(reading, "bias_matrix", condition)
    yield from picture(reading, "bias", condition)

    paper = by_pair(results.table(PAPER, condition))
    rows = [estimate_row(reading, condition, estimate, models, [estimate.name]) for estimate in estimates]
    columns = ["Bias of", *ESTIMATE_COLUMNS]
    if paper:
        columns.insert(3, "The paper's interval>")
        for index, (row, estimate) in enumerate(zip(rows, estimates, strict=True)):
            theirs = paper[estimate.pair].facing(estimate.l1)
            cells = [*row.cells[:3], interval(theirs.ci_low, theirs.ci_high, 2), *row.cells[3:]]
            rows[index] = replace(row, cells=cells)
    title = "Estimates, beside the paper's" if paper else "Estimates"
    yield Table(title, columns, rows, file=_FILE, most_rows=300)


def fit_limits(results: Results, condition: Condition) -> list[str]:
    """How the fit differs from the paper's."""
    rows = results.table(_FILE, condition)
    limits = []
    if len(results.table(PAPER, condition)):
        limits.append(UNLIKE_THE_PAPER)
    elif rows["summed"].any():
        limits.append("Imported wins that are summed over prompt languages count as one cell per model.")
    if not rows["spread_identified"].drop_nulls().all():
        limits.append(
            "With one cell per pair, the spread between cells is not identified, so the fit has none."
        )
    return limits


def _forest(results: Results, condition: Condition) -> Canvas | None:
    if not (estimates := strongest_first(results.table(_FILE, condition))):
        return None
    shown, paper = estimates[:MOST_PAIRS], by_pair(results.table(PAPER, condition))
    scope = results.group(results.models_at(condition)), results.describe(condition)
    canvas = pairs_canvas("Bias between two languages, by the paper's model", *scope, pairs=len(estimates))
    lines = []
    for each in shown:
        theirs = [(paper[each.pair].facing(each.l1), _THEIRS)] if each.pair in paper else []
        lines.append(Line(each.name, [(each, MEDIAN), *theirs], each.in_shares, each.flags))
    shares = ("Share of wins", lambda tick: percent(win_share(tick)) if abs(tick) < 7 else "")
    draw_forest(canvas, lines, "Share (95% interval)", shares, ("Log-odds", tick_label))
    canvas.note(UNLIKE_THE_PAPER * bool(paper))
    return canvas


def _matrix(results: Results, condition: Condition) -> Canvas | None:
    """The median of every pair, where they are too many for the forest."""
    if len(rows := results.table(_FILE, condition)) <= MOST_PAIRS:
        return None
    facing = [each.facing(side) for each in estimates_in(rows) for side in (each.l1, each.l2)]
    totals = dict.fromkeys(languages_in(rows), 0.0)
    for estimate in facing:
        totals[estimate.l1] += (share - 0.5) if (share := _share(estimate)) is not None else 0
    order = sorted(totals, key=lambda language: -totals[language])
    place = {language: index for index, language in enumerate(order)}
    claimed = set(claimed_wins(results.overall_claims(condition)))
    squares = {(place[each.l1], place[each.l2]): _square(each, claimed) for each in facing}

    names, step = list(map(language_name, order)), max(6.5, min(26, 410 / len(order)))
    scope = f"{results.group(results.models_at(condition))} · {results.describe(condition)}"
    key = ("The row's share of the pair's wins", "0%", "100%")
    canvas = grid_figure("Bias of every language pair", scope, Grid(names, names, step, step), squares, key)
    canvas.note("Blank: not asked, or no wins.")
    return canvas


def _share(estimate: Estimate) -> float | None:
    if estimate.fitted:
        return win_share(estimate.median)
    return {estimate.l1: 1.0, estimate.l2: 0.0}.get(estimate.direction or "")


def _square(estimate: Estimate, claimed: set[tuple[str, str]]) -> Square:
    if (share := _share(estimate)) is None:
        return Square()
    if estimate.failed:
        return Square(mark=FAILED)
    is_claimed = (estimate.l1, estimate.l2) in claimed
    return Square(LOSING_TO_WINNING(share), f"{100 * share:.0f}", is_claimed, estimate.confounded)


@tex.for_each_condition
def _latex(rows: pl.DataFrame) -> Iterator[Float]:
    lines = []
    for each in map(Estimate.favoured_first, estimates_in(rows)):
        name, *numbers = tex.estimate_cells(each)
        lines.append([name, rf"{100 * each.p_positive:.1f}\%" if each.fitted else tex.NO_VALUE, *numbers])
    caption = (
        "Bias towards the first language over the second, in log-odds, across models and prompt "
        "languages: the posterior probability that it is positive, its median and its credible interval. "
        "By the paper's model, on which no claim rests."
    )
    sheet = tex.plain_sheet(["Language pair", "$P(>0)$", *tex.INTERVAL_COLUMNS], lines)
    yield Float(("bias",), caption, [sheet], _PAPERS_BIAS_TABLES.get(rows["size"][0], "4"), fit_notes(rows))


def fit_notes(frame: pl.DataFrame) -> str:
    notes = {
        "Imported wins are summed over prompt languages.": frame["summed"].any(),
        "With one cell per pair, the fit has no spread between cells.": not frame["spread_identified"].all(),
        r"Unbounded ($\infty$): wins on one side only, left out of the fit.": "unbounded"
        in frame["estimate"],
    }
    return "".join(f" {note}" for note, applies in notes.items() if applies) + tex.notes_on(frame)


TOPIC = Topic(
    "posterior",
    "By the paper's statistical model",
    "Paper's model",
    _blocks,
    folded=True,
    figures={"bias": _forest, "bias_matrix": _matrix},
    latex=[(_FILE, _latex)],
)
