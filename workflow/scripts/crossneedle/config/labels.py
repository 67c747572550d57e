"""The key `labels`: the two marks that sources carry under the cue `label`."""

from collections.abc import Mapping
from typing import Annotated

from pydantic import BeforeValidator

from crossneedle.config.prompts import by_language
from crossneedle.domain.errors import suggestion

SHIPPED_LABELS = ("official", "forum")
_EXAMPLE = 'as in [official, {wiki: {eng: "Company wiki", deu: "Firmenwiki"}}]'

# A name with its text by language. A shipped one has no texts here.
Label = dict[str, dict[str, str]]


def _checked(given: object) -> list[Label]:
    items = [{name: given[name]} for name in sorted(given, key=str)] if isinstance(given, Mapping) else given
    if not isinstance(items, list | tuple) or len(items) != 2:
        raise ValueError(f"give two labels, {_EXAMPLE}.")
    labels = [_label(item, number) for number, item in enumerate(items, start=1)]
    if labels[0].keys() == labels[1].keys():
        raise ValueError("the two labels have one name, so there is nothing to compare. Change one.")
    return labels


def _label(given: object, number: int) -> Label:
    if isinstance(given, Mapping) and [isinstance(one, Mapping) for one in given.values()] == [True]:
        ((name, texts),) = ((str(key), one) for key, one in given.items())
    elif isinstance(given, Mapping):
        name, texts = f"label {number}", given
    else:
        name, texts = str(given), {}
    if not texts and name not in SHIPPED_LABELS:
        raise ValueError(
            f"'{name}' is no shipped label.{suggestion(name, SHIPPED_LABELS)} Choose from "
            f"{', '.join(SHIPPED_LABELS)}, or give it a text for each prompt language, {_EXAMPLE}."
        )
    return {name: by_language(name, texts, _text)}


def _text(place: str, text: object) -> str:
    if not isinstance(text, str) or not text.strip():
        raise ValueError(f"{place} must be a text. Put it in quotes.")
    return " ".join(text.split())


Labels = Annotated[tuple[Label, ...], BeforeValidator(_checked)]
