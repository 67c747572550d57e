"""The keys `prompt_catalog` and `labels`: the texts that a user writes into prompts.

A prompt of one's own is an instruction for each language, or a whole prompt. Labels mark the sources under
the cue `label`.
"""

import re
from collections.abc import Callable, Iterator, Mapping
from typing import Annotated, Any

from pydantic import BeforeValidator, TypeAdapter

from crossneedle.config.base import Language
from crossneedle.domain.errors import not_one_of, suggestion
from crossneedle.domain.strategies import DIRECT, STRATEGIES
from crossneedle.domain.tasks import FIELD, QUESTION

# A user's own prompt of any other name comes before ours, which may be younger than the config.
_RESERVED = ("name_only", "open", "warned")
# Each strategy but the plain one is also a prompt: the study's usual one, asked in that way.
STEPPED_PROMPTS = tuple(name for name in STRATEGIES if name != DIRECT.name)
NUMBER_ONLY = "number_only"
PROMPTS = (*_RESERVED, "brief", NUMBER_ONLY, "summary", *STEPPED_PROMPTS)
SHORT_PROMPTS = ("name_only", "brief", NUMBER_ONLY)
# An `answer_budget` goes by prompt, and by this.
TRANSLATION = "translation"
# Likewise for the replies of a judge and of a writer.
JUDGEMENT, WRITTEN_QUESTION = "judgement", "question"
# By the key that names a helper, a model that is called but not studied: the kind of its calls.
HELPERS = {"translator": TRANSLATION, "judge": JUDGEMENT, "writer": WRITTEN_QUESTION}
# The texts of a whole prompt, with the placeholders that each needs and those that it may hold besides.
_PARTS = {
    "system": ((), ()),
    "document": (("text",), ("number", "language", "label")),
    "user": (("documents", "question"), ()),
}
_KEYS = (*_PARTS, "strategy")
# A word in braces, unless LaTeX's as in \boxed{name}. JSON has quotes or a colon there.
_PLACEHOLDER = re.compile(r"\\[A-Za-z]+\{|(\{\s*[^\W\d][\w .-]*\})")
_LANGUAGE: TypeAdapter[str] = TypeAdapter(Language)

OwnPrompt = dict[str, Any]
SHIPPED_LABELS = ("official", "forum")
_LABELS_EXAMPLE = 'as in [official, {wiki: {eng: "Company wiki", deu: "Firmenwiki"}}]'

# A name with its text by language. A shipped one has no texts here.
Label = dict[str, dict[str, str]]


def is_whole(prompt: Mapping[str, Any]) -> bool:
    """Tell whether a user's prompt is a whole prompt, and not just an instruction for each language."""
    return not prompt.keys().isdisjoint(_KEYS)


def texts_of(name: str, prompt: OwnPrompt) -> Iterator[tuple[str, str | dict[str, str]]]:
    """Yield (dotted key, text) for each part of a user's prompt. A text may be a mapping by language."""
    if is_whole(prompt):
        yield from ((f"{name}.{part}", prompt[part]) for part in _PARTS if part in prompt)
    else:
        yield name, prompt


def parts_in(prompt: OwnPrompt, language: str) -> dict[str, str]:
    """Return a whole prompt's `system`, `document` and `user` texts in one language, as far as given."""
    given = {part: prompt[part] for part in _PARTS if part in prompt}
    return {part: text if isinstance(text, str) else text[language] for part, text in given.items()}


def _parse_catalog(catalog: object) -> dict[str, OwnPrompt]:
    """Check the value of `prompt_catalog`, and return its prompts by name."""
    if not isinstance(catalog, Mapping):
        raise ValueError(
            'give each prompt a name and its texts, as in {careful: {eng: "Read every article."}}.'
        )
    return {_checked_name(str(name)): _parse_prompt(str(name), given) for name, given in catalog.items()}


def _checked_name(name: str) -> str:
    """Return a prompt's name, or raise if it is reserved or not fit for a file's name."""
    if name in (*_RESERVED, TRANSLATION):
        raise ValueError(f"the name '{name}' is taken. Choose another.")
    if not re.fullmatch(r"[a-z][a-z0-9_-]{0,39}", name):
        raise ValueError(
            f"{name!r:.60} cannot name a prompt. Use up to 40 of a to z, digits, _ and -, from a letter on."
        )
    return name


def _parse_prompt(name: str, given: object) -> OwnPrompt:
    """Check one entry of the catalogue. A whole prompt always comes back with its `strategy`."""
    if not isinstance(given, Mapping):
        raise ValueError(
            f'{name} needs a text for each prompt language, as in {{eng: "Read every article."}}, '
            f"or some of the keys {', '.join(_KEYS)}."
        )
    if not is_whole(given):
        return by_language(name, given, _parse_instruction)
    for key in given.keys() - set(_KEYS):
        raise ValueError(
            f"{name} has the key '{key}'.{suggestion(str(key), _KEYS)} A whole prompt has the keys "
            f"{', '.join(_KEYS)}. Texts by language go under one of them."
        )
    if (strategy := str(given.get("strategy", DIRECT.name))) not in STRATEGIES:
        raise ValueError(f"{name}: {not_one_of(strategy, 'a strategy', STRATEGIES)}")
    texts = {part: _parse_part(f"{name}.{part}", part, given[part]) for part in _PARTS if part in given}
    return texts | {"strategy": strategy}


def by_language(name: str, given: Mapping[Any, Any], check: Callable[[str, object], str]) -> dict[str, str]:
    """Return the texts of `given` by canonical language tag, each passed through `check`."""
    texts: dict[str, str] = {}
    for tag, text in given.items():
        language = _LANGUAGE.validate_python(tag)
        if language in texts:
            raise ValueError(f"{name} has two texts in {language}. Remove one.")
        texts[language] = check(f"{name} in {language}", text)
    return texts


def _parse_part(name: str, part: str, given: object) -> str | dict[str, str]:
    """Check the placeholders of one part of a whole prompt, and return its text or texts by language.

    A text stays exactly as it is written, since it is to be the prompt of the user's own system.
    """
    needed, optional = _PARTS[part]
    allowed = [f"{{{field}}}" for field in (*needed, *optional)]

    def check(place: str, text: object) -> str:
        if not isinstance(text, str) or not text.strip():
            raise ValueError(f"{place} must be a text. Put it in quotes.")
        bare = FIELD.sub(lambda found: "" if found[1] else found[0], text)
        for unknown in (found for found in _PLACEHOLDER.findall(bare) if found not in ("", *allowed)):
            raise ValueError(
                f"{place} holds {unknown}, which nothing fills. It may hold "
                f"{', '.join(allowed) or 'no placeholder'}. To send a word in braces, write {{{{word}}}}."
            )
        for field in allowed[: len(needed)]:
            if field not in bare or (bare.count(field) > 1 and field != QUESTION):
                raise ValueError(f"{place} must hold {field} once, and not {bare.count(field)} times.")
        return text

    # YAML reads an unquoted {text} as a mapping.
    if isinstance(given, Mapping) and any(given.values()):
        return by_language(name, given, check)
    return check(name, given)


def _parse_instruction(place: str, text: object) -> str:
    """Check an instruction, which may hold {question} once and no other placeholder."""
    if not isinstance(text, str) or not text.strip():
        raise ValueError(f"{place} must be a sentence. Put it in quotes.")
    if unknown := [found for found in _PLACEHOLDER.findall(text) if found not in ("", QUESTION)]:
        raise ValueError(
            f"{place} holds {unknown[0]}, which would be sent as it stands. Remove it, or its braces: "
            f"a prompt may hold {QUESTION} once, and no other placeholder. A whole message goes under `user`."
        )
    if text.count(QUESTION) > 1:
        raise ValueError(f"{place} may hold {QUESTION} once, and no other placeholder.")
    # The line break that ends a `|` block is no part of an instruction, which joins the question.
    return text.strip("\n")


PromptCatalog = Annotated[dict[str, OwnPrompt], BeforeValidator(_parse_catalog)]


def _parse_labels(given: object) -> list[Label]:
    """Check the value of `labels`, and return its two labels."""
    items = [{name: given[name]} for name in sorted(given, key=str)] if isinstance(given, Mapping) else given
    if not isinstance(items, list | tuple) or len(items) != 2:
        raise ValueError(f"give two labels, {_LABELS_EXAMPLE}.")
    labels = [_parse_label(item, number) for number, item in enumerate(items, start=1)]
    if labels[0].keys() == labels[1].keys():
        raise ValueError("the two labels have one name, so there is nothing to compare. Change one.")
    return labels


def _parse_label(given: object, number: int) -> Label:
    """Return a label that is given by a shipped name, as texts by language, or as a name with texts."""
    if isinstance(given, Mapping) and [isinstance(one, Mapping) for one in given.values()] == [True]:
        ((name, texts),) = ((str(key), one) for key, one in given.items())
    elif isinstance(given, Mapping):
        name, texts = f"label {number}", given
    else:
        name, texts = str(given), {}
    if not texts and name not in SHIPPED_LABELS:
        raise ValueError(
            f"'{name}' is no shipped label.{suggestion(name, SHIPPED_LABELS)} Choose from "
            f"{', '.join(SHIPPED_LABELS)}, or give it a text for each prompt language, {_LABELS_EXAMPLE}."
        )
    return {name: by_language(name, texts, _parse_label_text)}


def _parse_label_text(place: str, text: object) -> str:
    if not isinstance(text, str) or not text.strip():
        raise ValueError(f"{place} must be a text. Put it in quotes.")
    return " ".join(text.split())


Labels = Annotated[tuple[Label, ...], BeforeValidator(_parse_labels)]
