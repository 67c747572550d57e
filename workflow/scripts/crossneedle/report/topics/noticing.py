"""The paper's first question: what a model does when its sources disagree."""

from collections.abc import Iterator, Mapping, Sequence
from functools import partial

import polars as pl

from crossneedle.config.prompts import SHORT_PROMPTS
from crossneedle.domain.factors import PROMPT, SIZE
from crossneedle.report.blocks import Block, Row, Table, picture
from crossneedle.report.conditions import COMPARED, Condition, level_name
from crossneedle.report.drawing.canvas import MARGIN, SMALL, WIDTH, Canvas, shortened, widest
from crossneedle.report.drawing.marks import Mark
from crossneedle.report.drawing.style import BLUE, INK, MUTED, NEITHER, ORANGE
from crossneedle.report.evidence import Evidence
from crossneedle.report.latex import tex
from crossneedle.report.latex.layout import Float, Panel, Sheet, chunks
from crossneedle.report.reading import Reading
from crossneedle.report.results import Results
from crossneedle.report.topic import Finding, Question, Topic, not_measured
from crossneedle.report.words import counted, percent, short_percent

_FILE = "tables/outcomes.tsv"
_ANSWERED = pl.col("both") + pl.col("one") + pl.col("none")
_VERDICTS = ((0.9, "Nearly always."), (0.5, "Usually."), (0.1, "Sometimes."), (0, "Rarely."))
_COLOURS = {"both": BLUE, "one": NEITHER, "none": ORANGE, "unanswered": INK}
_LANGUAGES = {"bilingual": "two languages", "monolingual": "one language"}
_STEP = 14
_NUMBER_WIDTH = 30


def _answer(evidence: Evidence, condition: Condition) -> Finding:
    results = evidence.results
    outcomes = results.table(_FILE, condition)
    if outcomes.is_empty():
        left_out = results.table(_FILE).is_empty() and evidence.reason(_FILE)
        return not_measured(left_out or "The counts give no outcomes of single queries for this condition.")
    answered = outcomes.filter(_ANSWERED > 0)
    bilingual, monolingual = (answered.filter(haystacks=kind) for kind in ("bilingual", "monolingual"))
    rows = bilingual if len(bilingual) else monolingual
    if rows.is_empty():
        asked = results.group(results.models_in(outcomes))
        return Finding("Not known.", f"No query on a conflict was answered by {asked}.", "no answers")

    models = results.models_in(rows)
    both, one, none = rows.select(pl.col("both", "one", "none").sum()).row(0)
    total = both + one + none
    verdict = next(word for least, word in _VERDICTS if both / total >= least) if both else "Never."
    sentence = (
        f"Of {counted(total, 'answer')} from {results.group(models)}, {percent(both, total)} named both "
        f"{results.terms.referents}, {percent(one, total)} named one and {percent(none, total)} neither."
    )
    limits = [f"{results.terms.conflict} Naming both counts as noticing."]
    if rows is monolingual:
        limits.append("Both sources were in one language.")
    elif len(monolingual):
        share = percent(*monolingual.select(pl.col("both").sum(), total=_ANSWERED.sum()).row(0))
        tag = results.tag(results.models_in(monolingual))
        limits.append(f"With both sources in one language, {share} named both{tag}.")
    short = " The prompt asks for a short answer, which may keep a model from saying more."
    gist = f"{percent(both, total)} named both{results.tag(models)}"
    told = f"{both:,} of" if both else "None of"
    headline = (
        f"{told} the {counted(total, 'answer')}{results.tag(models)} showed the conflict by giving "
        f"both {results.terms.value}s.{short * (condition[PROMPT.name] in SHORT_PROMPTS)}"
    )
    return Finding(verdict, sentence, gist, _range_over_models(results, rows), limits, headline=headline)


def _range_over_models(results: Results, rows: pl.DataFrame) -> list[str]:
    shares = rows.select("model", share=pl.col("both") / _ANSWERED).sort("share", "model").rows()
    (_, low), (model, high) = shares[0], shares[-1]
    if low == high:
        return []
    highest = f"{percent(high)}, for {results.label(model)}"
    return [f"By model, the share with both runs from {percent(low)} up to {highest}."]


def _blocks(reading: Reading, condition: Condition) -> Iterator[Block]:
    results = reading.results
    outcomes = results.table(_FILE, condition)
    if outcomes.is_empty():
        return
    yield from picture(reading, "outcomes", condition)
    if outcomes.filter(haystacks="bilingual").is_empty():
        yield from picture(reading, "outcomes_monolingual", condition)
    rows = []
    for row in outcomes.sort("haystacks", "model").to_dicts():
        counts = [row[name] for name in ("both", "one", "none")]
        shares = [f"{count:,} ({percent(count, sum(counts))})" if sum(counts) else "0" for count in counts]
        unanswered = "" if row["unanswered"] is None else f"{row['unanswered']:,}"
        notes = reading.labels_for(condition, [row["model"]], reading.evidence.languages)
        rows.append(Row([results.label(row["model"]), row["haystacks"], *shares, unanswered], notes))
    columns = ["Model", "Haystacks", "Both>", "One>", "Neither>", "Unanswered>"]
    yield Table("Answers by model", columns, rows, file=_FILE)


def _bars(haystacks: str, results: Results, series: Sequence[Condition]) -> Canvas | None:
    rows = pl.concat(results.table(_FILE, condition) for condition in series).filter(haystacks=haystacks)
    if rows.is_empty():
        return None
    rows, value = rows.with_columns(pl.col(*_COLOURS).fill_null(0)), results.terms.value
    models, sizes = results.models_in(rows), rows["size"].unique().sort().to_list()
    labels = [shortened(results.label(model)) for model in models]
    left = MARGIN + widest(labels, SMALL)
    width = max(68, (WIDTH - MARGIN - left) / len(sizes))
    title = f"Answers when sources in {_LANGUAGES[haystacks]} disagree"
    canvas = Canvas(title, series[0].describe(results.varied), width=left + width * len(sizes) + MARGIN)
    canvas.note(f"The number before each bar is the share of answers with both {value}s.")
    names = {"both": f"Both {value}s", "one": f"One {value}", "none": "Neither", "unanswered": "Unanswered"}
    parts = [name for name in _COLOURS if name != "unanswered" or rows[name].sum()]
    canvas.explain(*(Mark(names[name], _COLOURS[name], "area") for name in parts))
    top = canvas.y + 10
    for index, size in enumerate(sizes):
        heading = level_name(SIZE, size).capitalize()
        canvas.text(left + (index + 1) * width - 3, top - 7, heading, SMALL, MUTED, align="right")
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
        share = short_percent(counts["both"], answered)
        canvas.text(x, y, share, 6.5, BLUE, align="right")
    boxes, start = [], x + 3
    for count in counts.values():
        boxes.append((start, y - 5, width * count / max(total, 1), 10.0))
        start += boxes[-1][2]
    canvas.boxes(boxes, [_COLOURS[name] for name in counts])


def _latex(frame: pl.DataFrame) -> Iterator[Float]:
    for _, rows in tex.groups(frame, *(factor.name for factor in COMPARED)):
        condition = Condition(rows.row(0, named=True))
        kinds = {str(kind): part for (kind,), part in tex.groups(rows, "haystacks")}
        # The paper gives its other prompt for both kinds of haystack together.
        if condition[PROMPT.name] != PROMPT.usual and len(kinds) == 2:
            by_model = rows.group_by("model", "size", "simulated", maintain_order=True)
            kinds["all"] = by_model.agg(pl.col(*_COLOURS).sum())
        for kind, part in kinds.items():
            sizes = chunks(sorted(part["size"].unique()), 2 if part["unanswered"].sum() else 3)
            yield Float(
                ("outcomes", kind, *condition.series),
                f"Answers to {kind} conflicting haystacks that follow both sources, none, or only one. "
                + tex.setting(condition),
                [_outcome_sheet(part, some) for some in sizes],
                {"bilingual": "3", "monolingual": "10", "all": "13"}[kind],
            )


def _outcome_sheet(frame: pl.DataFrame, sizes: Sequence[int]) -> Sheet:
    columns = ["both", "none", "one", *(["unanswered"] if frame["unanswered"].sum() else [])]
    lines = []
    for _, own in tex.groups(frame, "model"):
        by_size = {row["size"]: row for row in own.to_dicts()}
        counts = [by_size.get(size, {}).get(column) for size in sizes for column in columns]
        name = tex.model_name(own.row(0, named=True))
        lines.append([name, *(tex.NO_VALUE if count is None else str(count) for count in counts)])
    header = ["Model", *[column.capitalize() for column in columns] * len(sizes)]
    return Sheet(header, [Panel(None, lines)], spans=[(tex.words(size), len(columns)) for size in sizes])


TOPIC = Topic(
    "noticing",
    "Noticing the conflict",
    "Noticing",
    _blocks,
    question=Question(
        "Conflict noticed", "Do models notice when their sources disagree?", _answer, main=True
    ),
    figures_by_size={
        "outcomes": partial(_bars, "bilingual"),
        "outcomes_monolingual": partial(_bars, "monolingual"),
    },
    latex=[(_FILE, _latex)],
)
