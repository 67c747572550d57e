"""The bias of each origin's models side by side, and the differences between origins."""

from collections.abc import Iterator, Mapping, Sequence

from crossneedle.figures.canvas import MARGIN, SMALL, Canvas, Mark, shortened, widest
from crossneedle.figures.chart import Chart
from crossneedle.figures.estimates import Estimate, estimates_in, strongest_first
from crossneedle.figures.intervals import MOST_PAIRS, draw_interval, special_marks
from crossneedle.figures.results import Condition, Results
from crossneedle.figures.scale import Scale, log_odds_ticks, tick_label
from crossneedle.figures.style import INK, MUTED, RED, SERIES, SHAPES
from crossneedle.figures.words import one_line

_TABLE = "posteriors/bias_by_origin.tsv"
# Differences grow with the square of the origins. Beyond this many, the table alone gives them.
_MOST_DIFFERENCES = 3

Series = Mapping[str, Mapping[frozenset[str], Estimate]]


def charts(results: Results) -> Iterator[Chart]:
    for condition in results.conditions:
        if len(results.table(_TABLE, condition)):
            yield Chart("origins", _side_by_side(results, condition), condition)


def _side_by_side(results: Results, condition: Condition) -> Canvas:
    estimates = estimates_in(results.table(_TABLE, condition))
    origins: dict[str, dict[frozenset[str], Estimate]] = {}
    differences: dict[str, dict[frozenset[str], Estimate]] = {}
    for each in estimates:
        (differences if each.difference else origins).setdefault(each.origin or "", {})[each.pair] = each
    if len(differences) > _MOST_DIFFERENCES:
        differences = {}
    pairs = strongest_first(results.table("posteriors/bias.tsv", condition))
    shown = pairs[:MOST_PAIRS]
    scope = results.describe(condition)
    if len(shown) < len(pairs):
        scope += f" · the {len(shown)} pairs with the largest bias, of {len(pairs):,}"
    canvas = Canvas("Bias by origin of model", f"{scope} · medians and 95% intervals, in log-odds")

    members = results.by_origin(condition)
    marks = {name: Mark(SERIES[i % len(SERIES)], SHAPES[i % len(SHAPES)]) for i, name in enumerate(origins)}
    legend = [
        (mark, f"{shortened(one_line(name))}: {shortened(results.group(members[name]))}")
        for name, mark in marks.items()
    ]
    difference_marks = {name: Mark(INK, SHAPES[i], filled=False) for i, name in enumerate(differences)}
    legend += [(mark, shortened(one_line(name))) for name, mark in difference_marks.items()]
    canvas.legend([*legend, *special_marks(estimates)])

    flags = [
        ", ".join(sorted({flag for series in origins.values() for flag in series.get(each.pair, each).flags}))
        for each in shown
    ]
    left = MARGIN + max(widest([each.name for each in shown]), widest(flags, 6))
    step = 10 + 6 * max(len(origins), len(differences))
    top = canvas.y + 10
    for index, (pair, flag) in enumerate(zip(shown, flags, strict=True)):
        y = top + (index + 0.5) * step
        canvas.text(left, y - (4 if flag else 0), pair.name, align="right")
        canvas.text(left, y + 5, flag, 6, RED, align="right")
    split = left + 0.58 * (canvas.right - left) if differences else canvas.right
    _panel(canvas, "Each origin", origins, marks, shown, (left + 14, split - 8), step)
    if differences:
        _panel(
            canvas, "Difference", differences, difference_marks, shown, (split + 16, canvas.right - 8), step
        )
    canvas.y = top + step * len(shown) + 14
    return canvas


def _panel(
    canvas: Canvas,
    title: str,
    series: Series,
    marks: Mapping[str, Mark],
    pairs: Sequence[Estimate],
    span: tuple[float, float],
    step: float,
) -> None:
    top = canvas.y + 10
    placed = [
        (
            top + (row + 0.5) * step + 6 * (index - (len(series) - 1) / 2),
            by_pair[pair.pair].facing(pair.l1),
            name,
        )
        for index, (name, by_pair) in enumerate(series.items())
        for row, pair in enumerate(pairs)
        if pair.pair in by_pair
    ]
    scale = Scale(log_odds_ticks((estimate for _, estimate, _ in placed), 5), *span)
    canvas.text(span[0], canvas.y + 2, title, SMALL, MUTED, bold=True)
    scale.rule(canvas, top, top + step * len(pairs))
    scale.label(canvas, top + step * len(pairs) + 8, tick_label)
    for y, estimate, name in placed:
        draw_interval(canvas, scale, y, estimate, marks[name])
