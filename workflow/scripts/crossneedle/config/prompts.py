"""The key `prompt_catalog`: a user's own prompts, each with a text for every prompt language."""

import re
import unicodedata
from collections.abc import Mapping
from typing import Annotated

from pydantic import BeforeValidator, TypeAdapter

from crossneedle.config.base import Language
from crossneedle.core.errors import UserError
from crossneedle.corpus.checks import refuse_reserved_names

PROMPTS = ("name_only", "open", "warned")
# An `answer_budget` goes by prompt, and by this.
TRANSLATION = "translation"
QUESTION = "{question}"
_LANGUAGE: TypeAdapter[str] = TypeAdapter(Language)


def _checked(catalog: object) -> dict[str, dict[str, str]]:
    if not isinstance(catalog, Mapping):
        raise ValueError(
            'give each prompt a name and its texts, as in {careful: {eng: "Read every article."}}.'
        )
    return {_name(str(name)): _texts(str(name), texts) for name, texts in catalog.items()}


def _name(name: str) -> str:
    if name in (*PROMPTS, TRANSLATION):
        raise ValueError(f"the name '{name}' is taken. Choose another.")
    if not re.fullmatch(r"[a-z][a-z0-9_-]{0,39}", name):
        raise ValueError(
            f"{name!r:.60} cannot name a prompt. Use up to 40 of a to z, digits, _ and -, from a letter on."
        )
    return name


def _texts(name: str, given: object) -> dict[str, str]:
    if not isinstance(given, Mapping):
        raise ValueError(
            f'{name} needs a text for each prompt language, as in {{eng: "Read every article."}}.'
        )
    texts: dict[str, str] = {}
    for tag, text in given.items():
        language = _LANGUAGE.validate_python(tag)
        if language in texts:
            raise ValueError(f"{name} has two texts in {language}. Remove one.")
        texts[language] = _text(f"{name} in {language}", text)
    return texts


def _text(place: str, text: object) -> str:
    if not isinstance(text, str) or not text.strip():
        raise ValueError(f"{place} must be a sentence. Put it in quotes.")
    if text.count(QUESTION) > 1 or re.search(r"\{(?!question\})\s*(?i:question|person|entity)\s*\}", text):
        raise ValueError(f"{place} may hold {QUESTION} once, and no other placeholder.")
    try:
        refuse_reserved_names(text, place)
    except UserError as error:
        raise ValueError(str(error)) from None
    return "\n".join(line.strip() for line in unicodedata.normalize("NFC", text).strip().splitlines())


PromptCatalog = Annotated[dict[str, dict[str, str]], BeforeValidator(_checked)]
