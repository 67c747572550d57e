"""Show the bias of each language pair over all models, by the paper's statistical model."""

from collections.abc import Iterator
from dataclasses import replace

from crossneedle.analysis.findings import Estimate, Finding, findings_in, strongest_first, win_share
from crossneedle.domain.factors import Condition
from crossneedle.report.blocks import LatexFile, Table
from crossneedle.report.drawing.canvas import Canvas
from crossneedle.report.drawing.forest import (
    MOST_PAIRS,
    Line,
    draw_forest,
    has_marks,
    pairs_canvas,
    tick_label,
)
from crossneedle.report.drawing.grid import Grid, Square, grid_figure
from crossneedle.report.drawing.style import FAILED, LOSING_TO_WINNING, MEDIAN, ORANGE, Mark
from crossneedle.report.listings import ESTIMATE_COLUMNS, estimate_row
from crossneedle.report.phrases import flags_of, in_shares, name_of
from crossneedle.report.results import PAPER, ResultTables, claimed_wins, languages_in
from crossneedle.report.topic import Chart, Topic
from crossneedle.report.words import interval, language_name, percent

_FILE = "posteriors/bias.tsv"
_THEIRS = Mark("The paper's own interval", ORANGE, "_")
_UNLIKE_THE_PAPER = (
    "The published wins are summed over prompt languages, "
    "so this fit is close to the paper's and not equal to it."
)
_SCALE = "A bias of 0 log-odds is an even split of a pair's wins, 1 is 73% for one side, and 3 is 95%."
_INDEPENDENT = (
    "The paper's model takes trials as independent, and the effect of the question's language and "
    "differences between models for noise. So its intervals can be far wider or narrower than the "
    "gap's, and no claim rests on them."
)
_BY_CLUSTER = (
    "This is the paper's model, averaged over the languages of the question, with intervals that allow for "
    "differences between facts. Each interval is for its pair alone, and no claim rests on them."
)
_PAPERS_BIAS_TABLES = {25000: "4", 1000: "5", 2500: "14", 5000: "15", 10000: "16"}


def fit_limits(results: ResultTables, condition: Condition) -> list[str]:
    """Return sentences on how the fit differs from the paper's."""
    rows = results.table(_FILE, condition)
    limits = []
    if len(results.table(PAPER, condition)):
        limits.append(_UNLIKE_THE_PAPER)
    elif rows["summed"].any():
        limits.append("Imported wins that are summed over prompt languages count as one cell per model.")
    if not rows["spread_identified"].drop_nulls().all():
        limits.append(
            "With one cell per pair, the spread between cells is not identified, so the fit has none."
        )
    return limits


def _papers_own(results: ResultTables, condition: Condition) -> dict[frozenset[str], Finding]:
    """Return the intervals that the paper prints, by language pair, if the study is of its counts."""
    return {each.pair: each for each in findings_in(results.table(PAPER, condition))}


def _table(results: ResultTables, condition: Condition) -> Iterator[Table]:
    """Yield the estimates, the largest first, and the paper's own intervals if these are its counts."""
    paper, models, rows = _papers_own(results, condition), results.models_at(condition), []
    for estimate in strongest_first(findings_in(results.table(_FILE, condition))):
        row = estimate_row(results, estimate, models, [name_of(estimate)])
        if paper:
            theirs = paper[estimate.pair].facing(estimate.l1)
            row = replace(
                row, cells=[*row.cells[:3], interval(theirs.ci_low, theirs.ci_high, 2), *row.cells[3:]]
            )
        rows.append(row)
    columns = ["Bias of", *ESTIMATE_COLUMNS]
    if paper:
        columns.insert(3, "The paper's interval>")
    title = "Bias in log-odds, beside the paper's" if paper else "Bias in log-odds"
    model = _BY_CLUSTER if results.fits_allow_for_clusters else _INDEPENDENT
    explanation = " ".join([_SCALE, model, *fit_limits(results, condition)])
    latex = LatexFile("bias", paper_tables=_PAPERS_BIAS_TABLES.get(condition.size, "4"))
    yield Table(title, columns, rows, explanation, _FILE, folded=False, most_rows=300, latex=latex)


def _draw_forest(results: ResultTables, condition: Condition) -> Canvas | None:
    """Draw the largest biases with their intervals, and the paper's own beside them if there are any."""
    if not has_marks(estimates := strongest_first(findings_in(results.table(_FILE, condition)))):
        return None
    paper = _papers_own(results, condition)
    scope = results.group(results.models_at(condition)), results.describe(condition)
    canvas = pairs_canvas("Bias between two languages, by the paper's model", *scope, pairs=len(estimates))
    lines = []
    for each in estimates[:MOST_PAIRS]:
        theirs = [(paper[each.pair].facing(each.l1), _THEIRS)] if each.pair in paper else []
        lines.append(Line(name_of(each), [(each, MEDIAN), *theirs], in_shares(each), flags_of(each)))
    shares = ("Share of wins", lambda tick: percent(win_share(tick)) if abs(tick) < 7 else "")
    draw_forest(canvas, lines, "Share (95% interval)", shares, ("Log-odds", tick_label))
    if paper:
        canvas.note(_UNLIKE_THE_PAPER)
    return canvas


def _draw_matrix(results: ResultTables, condition: Condition) -> Canvas | None:
    """Draw the median of every pair, where they are too many for the forest."""
    rows = results.table(_FILE, condition)
    if len(rows) <= MOST_PAIRS or not has_marks(estimates := findings_in(rows)):
        return None
    facing = [each.facing(side) for each in estimates for side in (each.l1, each.l2)]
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
    """Return l1's share of the wins: 0 or 1 for an unbounded estimate, and None for a missing one."""
    if estimate.has_value:
        return win_share(estimate.value)
    return {estimate.l1: 1.0, estimate.l2: 0.0}.get(estimate.direction or "")


def _square(estimate: Finding, claimed: set[tuple[str, str]]) -> Square:
    """Return the matrix's square for one estimate."""
    if (share := _share(estimate)) is None:
        return Square()
    if estimate.failed:
        return Square(mark=FAILED)
    is_claimed = (estimate.l1, estimate.l2) in claimed
    return Square(LOSING_TO_WINNING(share), f"{100 * share:.0f}", is_claimed, estimate.row["confounded"])


_MATRIX_CAPTION = (
    "Of the pairs that a language won, the estimated share that went to the row's language, in percent. "
    "The most favoured language is at the top."
)
_FOREST_CAPTION = (
    "Of the pairs that a language won, the share that went to the one named first. It neither makes nor "
    "undoes a claim. “One-sided” means that all wins went one way, so that the prior sets the size."
)
TOPIC = Topic(
    "posterior",
    "By the paper's statistical model",
    "Paper's model",
    charts=[
        Chart("bias_matrix", _MATRIX_CAPTION, _draw_matrix),
        Chart("bias", _FOREST_CAPTION, _draw_forest),
    ],
    tables=[_table],
    folded=True,
)
