"""One prompt of each task, as a model would get it."""

from collections.abc import Iterator
from dataclasses import replace

from crossneedle.design.study import Design
from crossneedle.domain.trials import BLANK_LINE, Document, Trial
from crossneedle.domain.vocabulary import SOURCE_LANGUAGE

_MOST_CHARACTERS = 4000
_KEPT_OF_A_DOCUMENT = 100
_STRATEGIES = {
    "direct": "",
    "translate_first": " Before it is sent, each document is translated into the question's language.",
    "both_orders": " It is asked again with the documents reversed.",
    "per_document": " Each other document is asked about in the same way.",
}


def sample_prompts(design: Design, is_translated: bool = True) -> Iterator[str]:
    """Lines for a terminal."""
    if not is_translated:
        yield "\nIn these prompts, the original stands in for text that is not yet translated."
    for name, trial in _samples(design).items():
        task = design.task_of(trial)
        documents, cut = task.readings(design.haystack(trial).documents)[0], ""
        if sum(len(one.text) for one in documents) > _MOST_CHARACTERS:
            documents = tuple(map(_shortened, documents[:2] + documents[2:][-1:]))
            cut = " Documents are shortened or left out here: the target `prompts` writes them whole."
        yield f"\nA prompt of {name}.{_STRATEGIES[task.strategy]}{cut}"
        for message in design.prompt(trial, documents=documents).messages:
            yield f"  [{message.role}]"
            yield from (f"  {line}".rstrip() for line in message.content.split("\n"))


def _samples(design: Design) -> dict[str, Trial]:
    """If there is one, the first that shows a conflict between languages and asks in English."""
    best: dict[str, tuple[int, Trial]] = {}
    for trial in design.trials():
        merit = 2 * (trial.kind == "bilingual_conflict") + (trial.prompt_language == SOURCE_LANGUAGE)
        if merit > best.get(trial.condition["prompt"], (-1,))[0]:
            best[trial.condition["prompt"]] = merit, trial
        if [merit for merit, _ in best.values()] == [3] * len(design.settings.prompts):
            break
    return {name: trial for name, (_, trial) in best.items()}


def _shortened(document: Document) -> Document:
    body = document.body
    kept = f"{body[:_KEPT_OF_A_DOCUMENT]} […]" if len(body) > _KEPT_OF_A_DOCUMENT else body
    return replace(document, text=kept + BLANK_LINE)
