"""Prepare text for a sequence-to-sequence model: mark its target language, and split it into sentences."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from crossneedle.domain.errors import UserError

_MOST_CODES_SHOWN = 12
_BREAK = re.compile(r"""([.!?…]["'”’)\]]*) +(?=["'“‘(\[]*[A-ZÀ-Þ0-9])""")
_ABBREVIATION = re.compile(
    r"\b(?:[A-Za-z]|Mrs?|Ms|Dr|Prof|St|Mt|Ft|Gen|Col|Capt|Lt|Sgt|Sen|Rep|Gov|Rev|Jr|Sr|Inc|Ltd|Corp|Co|Nos?|vs"
    r"|approx|Jan|Feb|Aug|Sept?|Oct|Nov|Dec)\.$"
)


@dataclass(frozen=True)
class TargetMarker:
    """The way in which one model is told to translate into one language."""

    # Put before each sentence.
    prefix: str = ""
    # The token that the translation is made to begin with.
    first_token: int | None = None
    # The tokenizer's own code for English, where it marks the source.
    source_code: str | None = None


def known_markers(config: Any, tokenizer: Any) -> dict[str, TargetMarker]:
    """Return a marker for each language that the model can write, by the model's own code for it."""
    vocabulary: dict[str, int] = tokenizer.get_vocab()

    def tokens(pattern: str) -> dict[str, str]:
        return {found[1]: found[0] for found in map(re.compile(pattern).fullmatch, vocabulary) if found}

    if "eng_Latn" in vocabulary:  # NLLB
        codes = tokens("([a-z]{3}_[A-Z][a-z]{3})")
        return {code: TargetMarker(first_token=vocabulary[code], source_code="eng_Latn") for code in codes}
    if "en" in (ids := getattr(tokenizer, "lang_code_to_id", {})):  # M2M-100
        return {code: TargetMarker(first_token=number, source_code="en") for code, number in ids.items()}
    if config.model_type == "marian":
        if (getattr(tokenizer, "source_lang", None) or "en") not in ("en", "eng"):
            return {}
        if named := tokens(r">>(\w+)<<"):
            return {code: TargetMarker(f"{token} ") for code, token in named.items()}
        return {tokenizer.target_lang: TargetMarker()} if getattr(tokenizer, "target_lang", None) else {}
    if named := tokens(r"<2([\w-]+)>"):  # MADLAD-400
        return {code: TargetMarker(f"{token} ") for code, token in named.items()}
    tasks = getattr(config, "task_specific_params", None) or {}  # T5
    return {
        task.removeprefix("translation_en_to_"): TargetMarker(settings["prefix"])
        for task, settings in tasks.items()
        if task.startswith("translation_en_to_") and "prefix" in settings
    }


def choose_marker(
    markers: dict[str, TargetMarker], name: str, language: str, codes: Sequence[str], declared: str | None
) -> TargetMarker:
    """Return the marker for `language`, or raise if the model `name` has none.

    `codes` are the usual ones for the language, and `declared` is the one that the user gave.
    """
    for code in codes if declared is None else [declared]:
        if code in markers:
            return markers[code]
    if declared is not None and declared.endswith("{text}"):
        return TargetMarker(declared.removesuffix("{text}"))
    known = sorted(markers)
    listed = ", ".join(known[:_MOST_CODES_SHOWN]) + (" and more" if len(known) > _MOST_CODES_SHOWN else "")
    tried = (
        f"under any of the codes {', '.join(codes)}" if declared is None else f"under the code '{declared}'"
    )
    raise UserError(
        f"{name} does not translate from English into {language} {tried}. "
        f"It names {listed or 'no language'}.\nChoose another `translator`, or give its own code as "
        f"`language_codes: {{{language}: CODE}}` in its entry."
    )


def split_sentences(paragraph: str) -> list[str]:
    """Return the sentences of an English paragraph, since some models drop one when given several.

    In doubt it does not split: half a sentence translates worse than two.
    """
    sentences, start = [], 0
    for found in _BREAK.finditer(paragraph):
        sentence = paragraph[start : found.end(1)]
        if any(map(str.isalpha, sentence)) and not _ABBREVIATION.search(sentence):
            sentences.append(sentence)
            start = found.end()
    return [*sentences, paragraph[start:]]
