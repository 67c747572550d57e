"""A forest plot of the posterior bias of each language pair."""

from collections.abc import Iterator

from crossneedle.figures.canvas import MARGIN, SMALL, Canvas, Mark, widest
from crossneedle.figures.chart import Chart
from crossneedle.figures.estimates import Estimate, by_pair, strongest_first
from crossneedle.figures.forest import numbers_of
from crossneedle.figures.intervals import MOST_PAIRS, draw_interval, special_marks
from crossneedle.figures.results import PAPER, UNLIKE_THE_PAPER, Condition, Results, claimed_wins
from crossneedle.figures.scale import Scale, log_odds_ticks, tick_label
from crossneedle.figures.style import BLUE, MUTED, ORANGE, RED
from crossneedle.figures.words import percent, win_share

_CLAIMED, _UNCLAIMED, _THEIRS = Mark(BLUE), Mark(BLUE, filled=False), Mark(ORANGE, "_")


def charts(results: Results) -> Iterator[Chart]:
    for condition in results.conditions:
        if estimates := strongest_first(results.table("posteriors/bias.tsv", condition)):
            yield Chart("bias", _forest(results, condition, estimates), condition)


def _forest(results: Results, condition: Condition, estimates: list[Estimate]) -> Canvas:
    shown = estimates[:MOST_PAIRS]
    paper = by_pair(results.table(PAPER, condition))
    claims = results.overall_claims(condition)
    claimed = {frozenset(pair) for pair in claimed_wins(claims)}
    scope = [results.group(results.models_in(results.model_claims(condition))), results.describe(condition)]
    if len(shown) < len(estimates):
        scope.append(f"the {len(shown)} largest of {len(estimates):,} pairs")
    canvas = Canvas("Bias between two languages", " · ".join(scope))
    legend = [(_CLAIMED, "Claimed"), (_UNCLAIMED, "Not claimed")] if len(claims) else []
    legend = legend or [(_UNCLAIMED, "Estimate, taking trials as independent")]
    canvas.legend([*legend, *([(_THEIRS, "The paper's interval")] if paper else []), *special_marks(shown)])

    flags = [", ".join(each.flags) for each in shown]
    flags_x = canvas.right - widest(flags, SMALL)
    numbers_x = flags_x - (8 if any(flags) else 0) - widest([numbers_of(each) for each in shown], SMALL)
    left = MARGIN + widest([*(each.name for each in shown), "Share of wins"])
    theirs = {each.pair: paper[each.pair].facing(each.l1) for each in shown if each.pair in paper}
    scale = Scale(log_odds_ticks([*shown, *theirs.values()]), left + 18, numbers_x - 18)
    step = 18 if paper else 15
    top, bottom = canvas.y + 6, canvas.y + 6 + step * len(shown)
    canvas.text(numbers_x, top - 5, "Median (95%)", SMALL, MUTED)
    scale.rule(canvas, top, bottom)
    for index, estimate in enumerate(shown):
        y = top + (index + 0.5) * step
        canvas.text(left, y, estimate.name, align="right")
        canvas.text(numbers_x, y, numbers_of(estimate), SMALL, RED if estimate.failed else MUTED)
        canvas.text(flags_x, y, flags[index], SMALL, RED)
        if their := theirs.get(estimate.pair):
            canvas.lines([[(scale(their.ci_low), y + 3.5), (scale(their.ci_high), y + 3.5)]], ORANGE, 1.3)
        mark = _CLAIMED if estimate.pair in claimed else _UNCLAIMED
        draw_interval(canvas, scale, y - 2 if paper else y, estimate, mark)

    canvas.text(left, bottom + 8, "Log-odds", SMALL, MUTED, align="right")
    scale.label(canvas, bottom + 8, tick_label)
    canvas.text(left, bottom + 19, "Share of wins", SMALL, MUTED, align="right")
    scale.label(canvas, bottom + 19, lambda tick: percent(win_share(tick)) if abs(tick) < 7 else "")
    canvas.y = bottom + 26
    if paper:
        canvas.paragraph(UNLIKE_THE_PAPER)
    return canvas
