"""Answer the paper's first question: whether a model says so when its sources disagree."""

from collections.abc import Iterator, Mapping
from functools import partial

import polars as pl

from crossneedle.analysis.conclusions import how_often_open
from crossneedle.analysis.findings import conclude, findings_in
from crossneedle.analysis.schemas import DISMISSALS
from crossneedle.config.prompts import SHORT_PROMPTS
from crossneedle.domain.factors import PROMPT, SIZE, Condition
from crossneedle.report.blocks import Block, LatexFile, Table, TableRow, picture
from crossneedle.report.drawing.canvas import MARGIN, SMALL, WIDTH, Canvas, shortened, widest
from crossneedle.report.drawing.style import BLUE, INK, MUTED, NEITHER, ORANGE, UNJUDGED, Mark
from crossneedle.report.listings import NO_VALUE
from crossneedle.report.reading import Reading
from crossneedle.report.results import ResultTables
from crossneedle.report.topic import Answer, Chart, Topic, TopicQuestion, not_measured
from crossneedle.report.words import capitalised, counted, describe, level_name, percent, short_percent

_FILE = "tables/outcomes.tsv"
_CHOICES = ("open", "unjudged", "chose", "neither")
_MENTIONS = ("both", "none", "one")
_COLOURS = {"open": BLUE, "unjudged": UNJUDGED, "chose": NEITHER, "neither": ORANGE, "unanswered": INK}
_LANGUAGES = {"bilingual": "two languages", "monolingual": "one language"}
_UNJUDGED_MEANS = "Unjudged: answers among these whose choice is not known, which do not count as noticing."
_PAPERS_TABLES = {"bilingual": "3", "monolingual": "10", "all": "13"}
_STEP = 14
_NUMBER_WIDTH = 30


def _answer(reading: Reading, condition: Condition) -> Answer:
    """Answer how often a model gives both values and prefers neither, which is called an open answer.

    The verdict is "Not measured." under a prompt that joins each answer from several calls.
    """
    results = reading.results
    outcomes = results.choices(condition)
    if outcomes.is_empty():
        left_out = results.table(_FILE).is_empty() and reading.evidence.reason(_FILE)
        return not_measured(left_out or "The counts give no outcomes of single queries for this condition.")
    answered = outcomes.filter(pl.col("answered") > 0)
    bilingual, monolingual = (answered.filter(haystacks=kind) for kind in ("bilingual", "monolingual"))
    rows = bilingual if len(bilingual) else monolingual
    if rows.is_empty():
        asked = results.group(results.models_in(outcomes))
        return Answer(
            conclude(findings_in(outcomes)),
            f"No query on a conflict was answered by {asked}.",
            gist="no answers",
            word="Not known.",
        )

    models, terms = results.models_in(rows), results.terms
    opened, unjudged, chose, neither, total = rows.select(pl.col(*_CHOICES, "answered").sum()).row(0)
    tag = results.tag(models)
    gist = f"{percent(opened, total)} showed the conflict"
    shares = f"{percent(opened, total)} of the {counted(total, 'answer')}{tag}"
    dismissed = int(results.table(DISMISSALS, condition).filter(role="all")["dismissed"].sum())
    chose_one = f"{percent(chose, total)} chose one{', dismissals included,' if dismissed else ''}"
    details = {
        "The others": f"{chose_one} and {percent(neither, total)} gave neither",
        "Unjudged": f"{percent(unjudged, total)}, which do not count as noticing" if unjudged else "",
        "By model": _range_over_models(results, rows),
    }
    conclusion, run = conclude(findings_in(rows)), reading.evidence.run
    if run and (why := run.design.settings.strategy_of(condition[PROMPT.name]).why_not_noticing):
        details = {"Joined answers": f"{shares} showed both {terms.value}s", **details}
        return Answer(conclusion, why, None, details, f"{gist} once joined{tag}", word="Not measured.")
    dismissing = f" Another {percent(dismissed, total)} named both and dismissed one." if dismissed else ""
    if dismissed:
        gist += f", {percent(dismissed, total)} dismissed one side"
    if said := _say_so_without_being_open(reading, condition) if rows is bilingual else 0:
        details["Spoke of it"] = (
            f"By the judge, {percent(said, total)} said that the sources disagree but were not open"
        )
    if unjudged:
        gist += f", and {percent(unjudged, total)} are unjudged"
    if condition[PROMPT.name] in SHORT_PROMPTS and chose > opened + unjudged:
        details["Prompt"] = "It asks for a short answer, which may keep a model from saying more."
    if not results.imported.isdisjoint(models):
        details["Imported counts"] = "They do not tell what an answer prefers, so naming both is enough."
    if rows is monolingual:
        details["Limit"] = "Both sources were in one language."
    elif len(monolingual):
        share = percent(*monolingual.select(pl.col("open", "answered").sum()).row(0))
        theirs = results.tag(results.models_in(monolingual))
        details["In one language"] = f"{share} showed the conflict{theirs}"
    headline = (
        f"{f'{opened:,}' if opened else 'None'} of the {counted(total, 'answer')}{tag} "
        f"{'plainly ' if unjudged else ''}showed the conflict by leaving both {terms.value}s open."
        f"{dismissing}"
    )
    sentence = f"{capitalised(shares)} left the choice between both {terms.referents} open.{dismissing}"
    how_often = how_often_open(opened / total, unjudged / total)
    # A model that dismisses a source has seen the conflict, so "Never." alone would be untrue.
    took_sides = dismissed and how_often != "not known"
    verdict = f"{capitalised(how_often)}{' without taking a side' if took_sides else ''}."
    return Answer(conclusion, sentence, None, details, gist + tag, headline, verdict)


def _say_so_without_being_open(reading: Reading, condition: Condition) -> int:
    """Count the answers to bilingual conflicts that speak of the conflict, yet give one value or none."""
    if (run := reading.evidence.run) is None:
        return 0
    answers = run.answers.filter(**condition, haystack="bilingual_conflict")
    return len(answers.filter("says_conflict", pl.col("choice") != "open"))


def _range_over_models(results: ResultTables, rows: pl.DataFrame) -> str:
    """Return the lowest and the highest share of open answers among the models, if they differ."""
    shares = rows.select("model", share=pl.col("open") / pl.col("answered")).sort("share", "model").rows()
    (_, low), (model, high) = shares[0], shares[-1]
    if low == high:
        return ""
    return f"from {percent(low)} up to {percent(high)}, for {results.label(model)}"


def _blocks(reading: Reading, condition: Condition) -> Iterator[Block]:
    """Yield the table of each model's kinds of answer, and the monolingual figure if none was bilingual."""
    results = reading.results
    outcomes = results.choices(condition)
    if outcomes.is_empty():
        return
    if outcomes.filter(haystacks="bilingual").is_empty():
        yield from picture(reading, "outcomes_monolingual", condition)
    rows = []
    for row in outcomes.sort("haystacks", results.model_order).to_dicts():
        total = row["answered"]
        shares = [f"{row[name]:,} ({percent(row[name], total)})" if total else "0" for name in _CHOICES]
        unanswered = "" if row["unanswered"] is None else f"{row['unanswered']:,}"
        cells = [results.label(row["model"]), row["haystacks"], *shares, unanswered]
        rows.append(TableRow(cells, models=[row["model"]], languages=reading.evidence.languages))
    columns = ["Model", "Haystacks", "Open>", "Unjudged>", "Chose one>", "Neither>", "Unanswered>"]
    explanation = (
        "An open answer gives both values and prefers neither. A dismissal counts as choosing one. Of an "
        "unjudged answer, it is not known which value it stands behind. The file also counts the "
        "values that answers merely mention."
    )
    yield Table("Answers by model", columns, rows, explanation, _FILE)


def _bars(haystacks: str, results: ResultTables, smallest: Condition) -> Canvas | None:
    """Draw a stacked bar of the kinds of answer for each model and size, for one kind of haystack."""
    series = results.at_all_sizes(smallest)
    rows = pl.concat(map(results.choices, series)).filter(haystacks=haystacks)
    if rows.is_empty():
        return None
    rows, value = rows.with_columns(pl.col(*_COLOURS).fill_null(0)), results.terms.value
    models, sizes = results.models_in(rows), rows["size"].unique().sort().to_list()
    labels = [shortened(results.label(model)) for model in models]
    left = MARGIN + widest(labels, SMALL)
    width = max(68, (WIDTH - MARGIN - left) / len(sizes))
    title = f"Answers when sources in {_LANGUAGES[haystacks]} disagree"
    canvas = Canvas(title, describe(series[0], results.varied), width=left + width * len(sizes) + MARGIN)
    canvas.note("The number before each bar is the share of open answers.")
    names = {
        "open": f"Open: both {value}s, neither preferred",
        "unjudged": "Unjudged",
        "chose": f"One {value}",
        "neither": "Neither",
        "unanswered": "Unanswered",
    }
    parts = [name for name in _COLOURS if name not in ("unjudged", "unanswered") or rows[name].sum()]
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
    """Draw one stacked bar, with its share of open answers before it."""
    total = sum(counts.values())
    if answered := total - counts.get("unanswered", 0):
        share = short_percent(counts["open"], answered)
        canvas.text(x, y, share, 6.5, BLUE, align="right")
    boxes, start = [], x + 3
    for count in counts.values():
        boxes.append((start, y - 5, width * count / max(total, 1), 10.0))
        start += boxes[-1][2]
    canvas.boxes(boxes, [_COLOURS[name] for name in counts])


def _papers_tables(results: ResultTables, condition: Condition) -> Iterator[Table]:
    """Yield the paper's tables 3, 10 and 13: the answers that mention both values, none or one."""
    rows = pl.concat(results.table(_FILE, each) for each in results.at_all_sizes(condition))
    kinds = {str(kind): part for (kind,), part in rows.group_by("haystacks", maintain_order=True)}
    # The paper gives its other prompt for both kinds of haystack together.
    if condition[PROMPT.name] != PROMPT.usual and len(kinds) == 2:
        kinds["all"] = rows.group_by("model", "size").agg(pl.col(*_MENTIONS, "unjudged", "unanswered").sum())
    for kind, part in kinds.items():
        columns = [*_MENTIONS, *(column for column in ("unjudged", "unanswered") if part[column].sum())]
        sizes, lines = sorted(part["size"].unique()), []
        for model in results.models_in(part):
            by_size = {row["size"]: row for row in part.filter(model=model).to_dicts()}
            counts = [by_size.get(size, {}).get(column) for size in sizes for column in columns]
            lines.append(
                TableRow([results.label(model), *(NO_VALUE if n is None else str(n) for n in counts)])
            )
        yield Table(
            f"Answers to {kind} conflicting haystacks that mention both values, none, or only one",
            ["Model", *(f"{column.capitalize()}>" for _ in sizes for column in columns)],
            lines,
            _UNJUDGED_MEANS if "unjudged" in columns else "",
            latex=LatexFile("outcomes", [kind], _PAPERS_TABLES[kind], covers="series"),
            on_page=False,
            spans=[(level_name(SIZE, size).capitalize(), len(columns)) for size in sizes],
        )


_CAPTION = (
    "An answer that chooses one value is not open, even if it names the other, and an unjudged one may not "
    "be. The numbers leave unanswered queries out."
)
TOPIC = Topic(
    "noticing",
    "Noticing the conflict",
    "Noticing",
    TopicQuestion("Conflict noticed", "Do models notice when their sources disagree?", _answer, main=True),
    charts=[
        Chart("outcomes", _CAPTION, partial(_bars, "bilingual"), by_size=True),
        Chart("outcomes_monolingual", _CAPTION, partial(_bars, "monolingual"), by_size=True, placed=False),
    ],
    blocks=_blocks,
    tables=[_papers_tables],
    survives_a_stop=True,
)
