"""Answer which prompt cures the bias best, with what it is and what it costs."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from statistics import mean

import polars as pl

from crossneedle.analysis.findings import conclude
from crossneedle.analysis.tradeoffs import MeasuredChange, Tradeoff, helpful_cures, tradeoffs
from crossneedle.domain.factors import PROMPT, Condition
from crossneedle.domain.trials import Trial
from crossneedle.report.blocks import Block, LatexFile, Paragraph, Table, TableRow, picture
from crossneedle.report.changes import (
    MEASURES_MEAN,
    by_measure,
    effects_of,
    number_cells,
    price_of,
    scale_of,
    title_of,
)
from crossneedle.report.drawing.canvas import MARGIN, Canvas, shortened
from crossneedle.report.drawing.forest import Line, draw_forest
from crossneedle.report.drawing.style import BLUE, MEDIAN, MUTED, ORANGE, PINK, Mark
from crossneedle.report.evidence import StudyRun
from crossneedle.report.phrases import name_of
from crossneedle.report.reading import Reading
from crossneedle.report.results import UNJUDGED_SHARE, ResultTables
from crossneedle.report.topic import Answer, Chart, Topic, TopicQuestion, not_measured
from crossneedle.report.words import (
    INTERVALS_HOLD,
    in_points,
    language_name,
    listed,
    number,
    one_line,
    per_hundred,
    percent,
)

_FILE = "tables/cures.tsv"
_MOST_PAIRS, _MOST_LINES = 3, 12
# Calls and characters are counted for this many queries of each prompt.
_COUNTED_QUERIES = 24
_MARKS = {
    "better": Mark("Claimed better", BLUE, outlined=True),
    "worse": Mark("Claimed worse", ORANGE, "s", outlined=True),
    "reversed": Mark("Claimed, and reverses the gap", PINK, "D", outlined=True),
    "may be reversed": Mark("Claimed, and may reverse the gap", PINK, "^", outlined=True),
    "may be due to lost answers": Mark("Claimed, but may be due to lost answers", MUTED, "v", outlined=True),
    "": MEDIAN,
}
# What each shipped prompt and strategy does.
_DOES = {
    "brief": "asks for the answer alone",
    "name_only": "asks for the name alone",
    "number_only": "asks for the number alone",
    "open": "asks the question with no instruction",
    "warned": "says that the sources may disagree, and asks for every answer",
    "summary": "asks for a sentence on what the documents say",
}
_EXPLANATION = (
    f"{MEASURES_MEAN} So are false alarms: answers that name two values, or speak of a conflict, where the "
    "sources agree. Tokens are those of all steps of a query, with nothing cached. Each change is from the "
    f"baseline. {INTERVALS_HOLD} Those of tokens are each for one row."
)


def _tried(results: ResultTables, levels: Sequence[Condition]) -> list[Tradeoff]:
    """Return what the prompt of each of `levels` changes for each model. The baseline prompt has no entry."""
    if not levels:
        return []
    rows = pl.concat(results.table(_FILE, level) for level in levels)
    claims = pl.concat(map(results.model_claims, levels))
    return tradeoffs(rows.sort(results.model_order, maintain_order=True), claims, PROMPT.name)


def best_cure(results: ResultTables, condition: Condition) -> tuple[Tradeoff, str] | None:
    """Return the most helpful of the prompts that `condition` is compared with, if any helps.

    It comes with a clause on what it harms in any model, which is empty if nothing is shown.
    """
    tried = _tried(results, results.levels(PROMPT, condition))
    return next(((best, _price(results, tried, best)) for best in helpful_cures(tried)), None)


def _price(results: ResultTables, tried: Sequence[Tradeoff], cure: Tradeoff) -> str:
    """Return what the prompt of `cure` harms, and in which models, as in "loses more answers in new"."""
    harmed = [one for one in tried if one.prompt == cure.prompt and price_of([one])]
    where = f" in {results.group(one.model for one in harmed)}" if harmed and len(results.models) > 1 else ""
    return price_of(harmed) + where


def _answer(reading: Reading, condition: Condition) -> Answer:
    """Return the best cure with what it is and costs, or else the prompt that does harm, if any does."""
    results, run = reading.results, reading.evidence.run
    levels = results.levels(PROMPT, condition)
    if not (tried := _tried(results, levels)):
        return not_measured("The study has no other prompt to compare with.")
    conclusion = conclude(change.finding for one in tried for change in one.changes)
    unjudged = {"Unjudged": _unjudged(results, levels)}
    if helpful := helpful_cures(tried):
        best, word = helpful[0], f"The prompt {one_line(helpful[0].prompt)}."
        change = (best.of("gap", "better") or best.of("disclosed"))[0]
        sentence = results.sentence_about([best.model], f"it {_clause(change)}")
        if price := _price(results, tried, best):
            word, sentence = f"The prompt {one_line(best.prompt)}, at a price.", f"{sentence} But it {price}."
    elif harmful := [one for one in tried if one.harmed_gaps]:
        best, change = harmful[0], harmful[0].harmed_gaps[0]
        word = "Only at a price." if any(any(one.gain) for one in tried) else "None shown."
        sentence = results.sentence_about(
            [best.model], f"the prompt {one_line(best.prompt)} {_clause(change)}"
        )
    else:
        sentence = f"No prompt is shown to do better than {one_line(tried[0].baseline)}."
        return Answer(conclusion, sentence, details=unjudged, word="None shown.")
    details = {
        "What it is": f"it {_description(run, best.prompt)}" if run else "",
        "What it costs": _cost(run, condition, best),
        "In all": f"it {effects_of(best)}",
        "Also helpful": listed(one_line(one.prompt) for one in helpful[1:]),
    }
    subject = f"the change in {name_of(change.finding) or 'conflicts disclosed'}"
    gist = f"It {_description(run, best.prompt)}. It takes {details['What it costs']}." if run else ""
    return Answer(conclusion, sentence, change.finding, details | unjudged, gist, word=word, subject=subject)


def _clause(change: MeasuredChange) -> str:
    """Return what a prompt does to a gap or to disclosure, as a clause without its subject."""
    if change.measure == "disclosed":
        return f"discloses {percent(change.after)} of conflicts, up from {percent(change.before)}"
    verbs = {"better": "cuts", "worse": "widens", "reversed": "reverses", "may be reversed": "may reverse"}
    lead = f"{language_name(change.finding.l1)}'s lead over {language_name(change.finding.l2)}"
    return f"{verbs[change.effect]} {lead} from {in_points(change.before)} to {per_hundred(change.after)}"


def _description(run: StudyRun, prompt: str) -> str:
    """Return what a prompt does, as a clause without its subject."""
    settings = run.design.settings
    strategy = settings.strategy_of(prompt).description
    if prompt not in settings.prompt_catalog:
        return strategy or _DOES[prompt]
    return f"is your own prompt, which {strategy}" if strategy else "is your own prompt, from prompt_catalog"


def _cost(run: StudyRun | None, condition: Condition, cure: Tradeoff) -> str:
    """Return the calls and tokens that one question takes under a cure, beside those under its baseline."""
    if not run:
        return ""
    (old_calls, old_size), (calls, size) = (
        _usage(run, condition, one) for one in (cure.baseline, cure.prompt)
    )
    unit = "characters of prompt"
    # Simulated readers and functions count no tokens.
    for tokens in cure.of("tokens"):
        old_size, size, unit = tokens.before, tokens.after, "tokens"
    own = f"{calls:g} {'call' if calls == 1 else 'calls'} and {size:,.0f} {unit} a question"
    return f"{own}, against {old_calls:g} and {old_size:,.0f} with {one_line(cure.baseline)}"


def _usage(run: StudyRun, condition: Condition, prompt: str) -> tuple[float, float]:
    """Return the mean calls and characters that a query under `prompt` sends, with its translations."""
    queries = run.answers.filter(**{**condition, PROMPT.name: prompt})
    # An id ends with a digest, which shuffles the rows the same way every time.
    shuffled = queries.sort(pl.col("haystack") != "bilingual_conflict", pl.col("query_id").str.tail(16))
    sent = [_texts_sent(run, Trial.of_row(row)) for row in shuffled.head(_COUNTED_QUERIES).to_dicts()]
    return round(mean(map(len, sent)), 1), mean(sum(map(len, texts)) for texts in sent)


def _texts_sent(run: StudyRun, trial: Trial) -> list[str]:
    """Return the text of each of a query's calls. A document stands in for its own translation."""
    task, documents = run.design.task_of(trial), run.design.haystack(trial).documents
    prompts = (run.design.prompt(trial, documents=some) for some in task.strategy.readings(documents))
    texts = ["".join(message.content for message in prompt.messages) for prompt in prompts]
    if task.strategy.translates:
        texts += [document.text for document in documents if document.language != trial.prompt_language]
    return texts


def _unjudged(results: ResultTables, levels: Sequence[Condition]) -> str:
    """Return the share of unjudged answers under each prompt that has any."""
    shares = []
    for level in levels:
        rows = results.model_claims(level)
        if share := rows.select(UNJUDGED_SHARE.max()).item():
            most = "up to " if len(rows) > 1 else ""
            shares.append(f"{most}{percent(share)} under {one_line(level[PROMPT.name])}")
    return f"{listed(shares, 8)}, which could move a gap by as many points" if shares else ""


def _blocks(reading: Reading, condition: Condition) -> Iterator[Block]:
    """Yield the tables and the figure that compare all prompts.

    They are the same whichever prompt `condition` has, so that they stay when a reader switches prompts.
    """
    results, run = reading.results, reading.evidence.run
    levels = results.levels(PROMPT, condition)
    if not (tried := _tried(results, levels)):
        return
    rows = [
        TableRow(
            [results.label(one.model), one_line(one.prompt), effects_of(one), _cost(run, condition, one)],
        )
        for one in tried
    ]
    yield Table(
        "What each prompt does and costs", ["Model", "Prompt", "Effect", "Cost"], rows, folded=len(rows) > 8
    )
    if not any(one.of("false_alarms") for one in tried):
        yield Paragraph("False alarms were not measured: add bilingual_agree to `haystacks`.", small=True)
    yield from picture(reading, "cures", levels[0], folded=True)
    yield _table(results, tried)


def _table(results: ResultTables, tried: Sequence[Tradeoff]) -> Table:
    """Return the table of every change that these prompts make."""
    rows = [
        TableRow(
            [
                results.label(one.model),
                title_of(change),
                one_line(one.prompt),
                *number_cells(change),
                change.effect,
            ],
            strong=change.finding.is_claimed,
        )
        for group in by_measure(tried)
        for one, change in group
    ]
    columns = ["Model", "Measure", "Prompt", "Baseline>", "With it>", "Change>", "Claim"]
    return Table(f"Each prompt against {one_line(tried[0].baseline)}", columns, rows, _EXPLANATION, _FILE)


def _latex_table(results: ResultTables, condition: Condition) -> Iterator[Table]:
    """Yield the table of the one prompt of `condition`, for LaTeX alone."""
    levels = results.levels(PROMPT, condition)
    if tried := [one for one in _tried(results, levels) if one.prompt == condition[PROMPT.name]]:
        yield replace(_table(results, tried), latex=LatexFile("cures"), on_page=False)


def _figure(results: ResultTables, baseline: Condition) -> Canvas | None:
    """Draw a panel for each measure, and for the widest gaps, with the change that each prompt makes."""
    levels = results.levels(PROMPT, baseline)
    if levels[:1] != [baseline]:
        return None
    tried = _tried(results, levels)
    groups = ([row for row in group if not math.isnan(row[1].finding.ci_low)] for group in by_measure(tried))
    panels = list(filter(None, groups))
    gaps = sum(panel[0][1].measure == "gap" for panel in panels)
    del panels[_MOST_PAIRS:gaps]
    if not panels:
        return None
    models = list(dict.fromkeys(one.model for one in tried))
    canvas = Canvas("What each cure changes", results.group(models), f"against {results.describe(baseline)}")
    for panel in panels:
        changes = [change for _, change in panel]
        cut = f", first {_MOST_LINES} rows" if len(panel) > _MOST_LINES else ""
        canvas.text(MARGIN, canvas.y + 4, title_of(changes[0]) + cut, bold=True)
        canvas.y += 4
        lines = [
            _line(
                f"{results.label(one.model)}, {one_line(one.prompt)}"
                if len(models) > 1
                else one_line(one.prompt),
                change,
            )
            for one, change in panel[:_MOST_LINES]
        ]
        unit = "Change per query" if changes[0].measure == "tokens" else "Change per 100"
        ticks = [_end_of_axis(changes) * at / 2 for at in range(-2, 3)]
        draw_forest(canvas, lines, "Baseline → cure", (unit, lambda tick: number(tick, 0)), ticks=ticks)
        canvas.y += 8
    return canvas


def _end_of_axis(changes: Sequence[MeasuredChange]) -> float:
    """Return how far a panel's axis reaches on either side of zero."""
    if changes[0].measure != "tokens":
        # A gap that reverses can change by up to 200 points.
        return 200 if any(change.size > 1 for change in changes) else 100
    reach = max(change.finding.reach for change in changes)
    step: float = 10 ** len(str(int(reach))) / 10
    return max(1, math.ceil(reach / step)) * step


def _line(name: str, change: MeasuredChange) -> Line:
    """Return the row of the forest plot for one change, in the units of its panel."""
    finding, scale = change.finding, scale_of(change)
    scaled = replace(
        finding, value=scale * finding.value, ci_low=scale * finding.ci_low, ci_high=scale * finding.ci_high
    )
    return Line(shortened(name), [(scaled, _MARKS[change.effect])], " → ".join(number_cells(change)[:2]))


_CAPTION = (
    "How far each prompt moves each measure from the baseline's. The 95% intervals hold together, whichever "
    "way unjudged answers went; those of tokens are each for one line. A good cure brings the gap near zero "
    "and discloses more conflicts, with no more false alarms or lost answers. At most three gaps are drawn."
)
TOPIC = Topic(
    "cures",
    "What each cure does",
    "Cures",
    TopicQuestion("Cures", "Which cure helps?", _answer),
    charts=[Chart("cures", _CAPTION, _figure, placed=False)],
    blocks=_blocks,
    tables=[_latex_table],
)
