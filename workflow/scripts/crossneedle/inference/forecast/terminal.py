"""Word a study's forecast for the terminal: a table, its notes, and a sample of each prompt."""

import textwrap
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from crossneedle.config.schema import Study
from crossneedle.design.study import Design
from crossneedle.domain.trials import BLANK_LINE, Document, Trial
from crossneedle.domain.vocabulary import SOURCE_LANGUAGE
from crossneedle.inference.backends.openai.prices import usd
from crossneedle.inference.forecast.rows import AT_MOST, ForecastRow
from crossneedle.inference.store.spending import Spending

_WIDTH = 110
_HEADINGS = ("model", "size", "queries", "stored", "prompt tokens", "prefix tree", "overflow")
# What follows a model's id in a row that has a size and is not of its answers.
_FURTHER = {"answer": "", "margin": ", margins", "knockout": ", knock-outs"}
_COST_HEADINGS = ("USD live", "flex", "batch")
_MOST_CHARACTERS = 4000
_KEPT_OF_A_DOCUMENT = 100


def describe_forecast(
    study: Study, rows: Sequence[ForecastRow], plan_file: Path, advice: Iterable[str] = ()
) -> str:
    """Return the text that the target `plan` prints: the rows as a table, with notes and costs."""
    priced = any(row.usd is not None for row in rows)
    paragraphs = [
        "~ marks an estimate; other counts are exact, by the model's tokenizer. The prefix tree is the "
        "work that remains when shared opening articles are computed once.",
        *_overflows(rows),
        *_notes(rows),
        *(_costs(study, rows) if priced else ()),
        *advice,
    ]
    title = f"Plan of the study {study.study}. No model was called."
    return "\n".join(
        ["", title, "", *_table(rows, priced), "", *map(wrapped, paragraphs), f"Saved as {plan_file}"]
    )


def wrapped(paragraph: str) -> str:
    """Return a paragraph broken into lines that fit a terminal."""
    return textwrap.fill(paragraph, _WIDTH, subsequent_indent="  ", break_on_hyphens=False)


def _table(rows: Sequence[ForecastRow], priced: bool) -> list[str]:
    """Return the rows as aligned lines under their headings."""
    lines = [[*_HEADINGS, *(_COST_HEADINGS if priced else ())]]
    for row in rows:
        mark = "" if row.counted == "exact" else "~"
        unsure = mark if row.overflow and row.stored < row.queries else ""
        costs = (row.usd_live, row.usd_flex, row.usd_batch) if priced else ()
        lines.append(
            [
                row.model if row.size is None else row.model + _FURTHER.get(row.task, f", {row.task}"),
                row.task if row.size is None else f"{row.size:,}",
                f"{row.queries:,}",
                f"{row.stored:,}",
                f"{mark}{row.prompt_tokens:,}",
                f"{mark}{row.tree_tokens:,}",
                f"{unsure}{row.overflow:,}",
                *("" if cost is None else f"~{cost:,.2f}" for cost in costs),
            ]
        )
    return aligned(lines)


def aligned(lines: Sequence[Sequence[str]]) -> list[str]:
    """Return lines of cells as a table, with the first column to the left and the others to the right."""
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    return [
        "  ".join([line[0].ljust(widths[0]), *map(str.rjust, line[1:], widths[1:])]).rstrip()
        for line in lines
    ]


def _overflows(rows: Sequence[ForecastRow]) -> list[str]:
    """Return a sentence for each row with prompts that are too long, which counts them by language."""
    return [
        f"Overflow of {row.model} at {row.size:,} words, by language of the haystack: "
        f"{row.overflow_by_language}."
        for row in rows
        if row.overflow_by_language
    ]


def _notes(rows: Sequence[ForecastRow]) -> list[str]:
    """Return each distinct note once, after the models that it is about."""
    models: dict[str, dict[str, None]] = defaultdict(dict)
    for row in rows:
        models[row.note][row.model] = None
    return [f"{', '.join(names)}: {note}" for note, names in models.items() if note]


def _costs(study: Study, rows: Sequence[ForecastRow]) -> list[str]:
    """Return sentences that set the cost to finish against `budget_usd`."""
    rest, spent = sum(row.usd or 0 for row in rows), Spending(study.store, study.study).total()
    certain = sum(row.usd or 0 for row in rows if not row.note.startswith(AT_MOST))
    will = "will" if spent + certain > study.budget_usd and not study.stops_early else "may"
    verdict = f"The run {will} stop at that cap." if spent + rest > study.budget_usd else ""
    return [
        "Costs are of what is not yet stored. Live and flex assume that a haystack's later questions hit the "
        "provider's cache if it has one, and batch that none does.",
        f"To finish in the configured modes: about {usd(rest)}. Spent so far: {usd(spent)}. "
        f"`budget_usd` is {study.budget_usd:g}. {verdict}",
    ]


def sample_prompts(design: Design, has_stand_ins: bool = False) -> Iterator[str]:
    """Yield lines that show one example of each of the study's prompts, as a model would get it."""
    if has_stand_ins:
        yield "\nIn these prompts, the original stands in for text that is not yet translated or written."
    for name, trial in _samples(design).items():
        task = design.task_of(trial)
        documents, cut = task.strategy.readings(design.haystack(trial).documents)[0], ""
        if sum(len(one.text) for one in documents) > _MOST_CHARACTERS:
            documents = tuple(map(_shortened, documents[:2] + documents[2:][-1:]))
            cut = " Documents are shortened or left out here: the target `prompts` writes them whole."
        yield f"\nA prompt of {name}. {task.strategy.note}".rstrip() + cut
        for message in design.prompt(trial, documents=documents).messages:
            yield f"  [{message.role}]"
            yield from (f"  {line}".rstrip() for line in message.content.split("\n"))


def _samples(design: Design) -> dict[str, Trial]:
    """Return an example trial for each prompt, preferring sources in two languages and asking in English."""
    best: dict[str, tuple[int, Trial]] = {}
    for trial in design.trials():
        merit = 2 * (trial.kind == "bilingual_conflict") + (trial.prompt_language == SOURCE_LANGUAGE)
        if merit > best.get(trial.condition["prompt"], (-1,))[0]:
            best[trial.condition["prompt"]] = merit, trial
        if [merit for merit, _ in best.values()] == [3] * len(design.settings.prompts):
            break
    return {name: trial for name, (_, trial) in best.items()}


def _shortened(document: Document) -> Document:
    """Return the document with only the start of its text, for display."""
    body = document.body
    kept = f"{body[:_KEPT_OF_A_DOCUMENT]} […]" if len(body) > _KEPT_OF_A_DOCUMENT else body
    return replace(document, text=kept + BLANK_LINE)
