"""How often an answer named both people, one or neither, by model and size."""

from collections.abc import Iterator, Mapping

import polars as pl

from crossneedle.figures.canvas import MARGIN, SMALL, WIDTH, Canvas, Mark, shortened, widest
from crossneedle.figures.chart import Chart
from crossneedle.figures.results import Results
from crossneedle.figures.style import BLUE, INK, MUTED, ORANGE
from crossneedle.figures.words import percent

_PARTS = {
    "both": (BLUE, "Both names"),
    "one": ("#cfd4da", "One name"),
    "none": (ORANGE, "Neither"),
    "unanswered": (INK, "Unanswered"),
}
_KINDS = {
    "bilingual": ("outcomes", "Answers when sources in two languages disagree"),
    "monolingual": ("outcomes_monolingual", "Answers when sources in one language disagree"),
}
_STEP = 14
_NUMBER_WIDTH = 30


def charts(results: Results) -> Iterator[Chart]:
    for series in results.series():
        outcomes = pl.concat(results.table("tables/outcomes.tsv", condition) for condition in series)
        for haystacks, (kind, title) in _KINDS.items():
            rows = outcomes.filter(haystacks=haystacks).with_columns(pl.col(*_PARTS).fill_null(0))
            if len(rows):
                scope = [results.describe_series(series[0]), "Numbers: the share of answers with both names"]
                canvas = _bars(results, rows, title, " · ".join(filter(None, scope)))
                yield Chart(kind, canvas, series[0], all_sizes=True)


def _bars(results: Results, rows: pl.DataFrame, title: str, scope: str) -> Canvas:
    models, sizes = results.models_in(rows), rows["size"].unique().sort().to_list()
    labels = [shortened(results.label(model)) for model in models]
    left = MARGIN + widest(labels, SMALL)
    width = max(68, (WIDTH - MARGIN - left) / len(sizes))
    canvas = Canvas(title, scope, left + width * len(sizes) + MARGIN)
    parts = [name for name in _PARTS if name != "unanswered" or rows[name].sum()]
    canvas.legend([(Mark(_PARTS[name][0], "s"), _PARTS[name][1]) for name in parts])
    top = canvas.y + 10
    for index, size in enumerate(sizes):
        canvas.text(left + index * width + _NUMBER_WIDTH + 3, top - 7, f"{size:,}", SMALL, MUTED, bold=True)
    canvas.text(left, top - 7, "Words", SMALL, MUTED, align="right")
    for index, label in enumerate(labels):
        canvas.text(left, top + (index + 0.5) * _STEP, label, SMALL, align="right")
    for row in rows.to_dicts():
        x, y = left + sizes.index(row["size"]) * width, top + (models.index(row["model"]) + 0.5) * _STEP
        _bar(canvas, x + _NUMBER_WIDTH, y, width - _NUMBER_WIDTH - 3, {name: row[name] for name in parts})
    canvas.y = top + _STEP * len(models)
    return canvas


def _bar(canvas: Canvas, x: float, y: float, width: float, counts: Mapping[str, int]) -> None:
    total = sum(counts.values())
    if answered := total - counts.get("unanswered", 0):
        share = percent(counts["both"], answered).replace("under ", "<").replace("over ", ">")
        canvas.text(x, y, share, 6.5, BLUE, align="right")
    boxes, start = [], x + 3
    for count in counts.values():
        boxes.append((start, y - 5, width * count / max(total, 1), 10.0))
        start += boxes[-1][2]
    canvas.boxes(boxes, [_PARTS[name][0] for name in counts])
