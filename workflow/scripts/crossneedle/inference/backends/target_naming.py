"""How each family of sequence-to-sequence models is told the target language."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from crossneedle.domain.errors import UserError

_MOST_CODES_SHOWN = 12


@dataclass(frozen=True)
class Naming:
    # Put before each sentence.
    prefix: str = ""
    # The token that the translation is made to begin with.
    first_token: int | None = None
    # The tokenizer's own code for English, where it marks the source.
    source_code: str | None = None


def namings_of(config: Any, tokenizer: Any) -> dict[str, Naming]:
    """By the model's own code for each language that it can write."""
    vocabulary: dict[str, int] = tokenizer.get_vocab()

    def tokens(pattern: str) -> dict[str, str]:
        return {found[1]: found[0] for found in map(re.compile(pattern).fullmatch, vocabulary) if found}

    if "eng_Latn" in vocabulary:  # NLLB
        codes = tokens("([a-z]{3}_[A-Z][a-z]{3})")
        return {code: Naming(first_token=vocabulary[code], source_code="eng_Latn") for code in codes}
    if "en" in (ids := getattr(tokenizer, "lang_code_to_id", {})):  # M2M-100
        return {code: Naming(first_token=number, source_code="en") for code, number in ids.items()}
    if config.model_type == "marian":
        if (getattr(tokenizer, "source_lang", None) or "en") not in ("en", "eng"):
            return {}
        if named := tokens(r">>(\w+)<<"):
            return {code: Naming(f"{token} ") for code, token in named.items()}
        return {tokenizer.target_lang: Naming()} if getattr(tokenizer, "target_lang", None) else {}
    if named := tokens(r"<2([\w-]+)>"):  # MADLAD-400
        return {code: Naming(f"{token} ") for code, token in named.items()}
    tasks = getattr(config, "task_specific_params", None) or {}  # T5
    return {
        task.removeprefix("translation_en_to_"): Naming(settings["prefix"])
        for task, settings in tasks.items()
        if task.startswith("translation_en_to_") and "prefix" in settings
    }


def choose_naming(
    namings: dict[str, Naming], name: str, language: str, codes: Sequence[str], declared: str | None
) -> Naming:
    """`codes` are the usual ones for `language`, and `declared` is the one that the user gave."""
    for code in codes if declared is None else [declared]:
        if code in namings:
            return namings[code]
    if declared is not None and declared.endswith("{text}"):
        return Naming(declared.removesuffix("{text}"))
    known = sorted(namings)
    listed = ", ".join(known[:_MOST_CODES_SHOWN]) + (" and more" if len(known) > _MOST_CODES_SHOWN else "")
    tried = (
        f"under any of the codes {', '.join(codes)}" if declared is None else f"under the code '{declared}'"
    )
    raise UserError(
        f"{name} does not translate from English into {language} {tried}. "
        f"It names {listed or 'no language'}.\nChoose another `translator`, or give its own code as "
        f"`language_codes: {{{language}: CODE}}` in its entry."
    )
