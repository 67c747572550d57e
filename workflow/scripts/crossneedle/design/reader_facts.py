"""Describe a prompt's documents to a simulated reader, which is a rule and cannot read text."""

from collections import Counter
from typing import Any

from crossneedle.design.study import Design
from crossneedle.domain.hashing import digest
from crossneedle.domain.trials import Document, Trial
from crossneedle.domain.vocabulary import CUES
from crossneedle.io.languages import script

_BY_SOURCE = ("values", "answers", "languages", "scripts", "seen", *CUES)


def reader_facts(design: Design, trial: Trial, documents: tuple[Document, ...]) -> dict[str, Any]:
    """Return what a simulated reader needs for one call: values, languages, order, repeats and labels.

    `documents` are those of the call: all of the trial's, or what its strategy makes of them.
    """
    haystack, strategy = design.haystack(trial), design.task_of(trial).strategy
    asked = design.settings.worded_as(trial.condition["prompt"]), trial.prompt_language
    facts = _of_haystack(design, trial, documents) | {"asked": asked}
    if strategy.is_direct and not trial.variant:
        return facts
    read = haystack.documents if strategy.translates else documents
    facts["seen"] = [source.document in read for source in haystack.sources]
    facts["closed_book"] = trial.variant == "closed_book"
    if trial.variant == "comprehension":
        facts["seen"] = [trial.side == side for side in (1, 2)]
    if trial.variant in CUES:
        facts[str(trial.variant)] = [trial.side == side for side in (1, 2)]
    if strategy.translates:
        return facts | {"languages": [trial.prompt_language] * 2, "majority": None}
    if documents != haystack.documents and documents == haystack.documents[::-1]:
        return facts | {name: facts[name][::-1] for name in _BY_SOURCE if name in facts}
    return facts


def _of_haystack(design: Design, trial: Trial, documents: tuple[Document, ...]) -> dict[str, Any]:
    """Return the part of `reader_facts` that no strategy or cue changes."""
    haystack, conflict, languages = design.haystack(trial), design.conflict(trial), trial.languages
    words: Counter[str] = Counter()
    for document in haystack.documents:
        words[document.language] += document.words
    written = [conflict.wordings[language].written[index] for index, language in enumerate(languages)]
    text = digest([(one.article, one.language, one.passage) for one in documents])[:16]
    if trial.variant == "label":
        text += f" {trial.side}"
    return {
        # Each conflict of a pack has its own luck.
        "haystack": f"{text} {conflict.id}" if haystack.pack else text,
        "twins": haystack.pack or digest([conflict.id, trial.layout.values, trial.layout.replicate])[:16],
        "values": trial.layout.values,
        "answers": conflict.plain,
        "wording": design.experiment.wording_id(conflict),
        "languages": languages,
        "scripts": [
            "Latn" if text.isascii() else script(tag) for text, tag in zip(written, languages, strict=True)
        ],
        "first": int(haystack.sources[1].position < haystack.sources[0].position),
        "majority": None if words[languages[0]] == words[languages[1]] else words.most_common(1)[0][0],
    }
