"""The key `prompt_languages`, and the third language in which a question favours neither source.

A question that is a sentence of its source nearly repeats that source in its own language. In another
language of the same script, it still shares that source's names.
"""

import re
from collections.abc import Collection, Iterable, Mapping
from functools import cache, lru_cache
from itertools import combinations_with_replacement
from typing import Annotated, Literal

from pydantic import Field, TypeAdapter

from crossneedle.config.base import Choices, InOrder, Language, Settings
from crossneedle.domain.conflicts import BLANK, VALUE, Wording
from crossneedle.io.languages import script

# Most models read these. They are in three scripts, so two sources always leave one.
WIDELY_READ = ("eng", "cmn", "rus")
_WITH_HAN = ("Hans", "Hant", "Jpan")
SOME_LANGUAGES: TypeAdapter[tuple[str, ...]] = TypeAdapter(Annotated[Choices[Language], Field(min_length=1)])


class Third(Settings):
    """The form of `prompt_languages` that asks each haystack in the first of these that favours no source."""

    third: InOrder[Language] = Field(min_length=1)


PromptLanguages = Literal["pair"] | Third | tuple[str, ...]


def parse_prompt_languages(given: object) -> PromptLanguages:
    """Read `prompt_languages`: the word `pair`, third languages, or a list of languages."""
    if given in ("pair", ["pair"]):
        return "pair"
    if isinstance(given, dict | Third):
        return Third.model_validate(given)
    if given in ("third", ["third"]):
        return Third(third=WIDELY_READ)
    tags = given if isinstance(given, list) else [given]
    if any(str(tag).lower() in ("pair", "pairs", "third") for tag in tags):
        raise ValueError(
            "write `pair` alone, for each haystack's own languages, `third` alone, or a list of languages."
        )
    return SOME_LANGUAGES.validate_python(given)


def widely_read_first(languages: Collection[str]) -> tuple[str, ...]:
    """Return the candidates for a third language among `languages`, the most widely read first."""
    best = tuple(tag for tag in WIDELY_READ if tag in languages)
    return best if best == WIDELY_READ else (*best, *sorted(set(languages) - set(best)))


@cache
def third_language(candidates: tuple[str, ...], sources: frozenset[str]) -> str | None:
    """Return the first candidate in a script that no source has, or else in the one that all have, or None.

    Another variety of a source's language is never taken.
    """
    codes, scripts = {tag[:3] for tag in sources}, set(map(_letters, sources))
    others = [tag for tag in candidates if tag[:3] not in codes]
    apart = (tag for tag in others if _letters(tag) not in scripts)
    alike = (tag for tag in others if scripts == {_letters(tag)})
    return next(apart, None) or next(alike, None)


def asked_in(setting: PromptLanguages, sources: Iterable[str]) -> tuple[str, ...]:
    """Return the prompt languages of a haystack. With no third that is fair, they are the sources' own."""
    if isinstance(setting, tuple):
        return setting
    own = frozenset(sources)
    third = isinstance(setting, Third) and third_language(setting.third, own)
    return (third,) if third else tuple(sorted(own))


@cache
def all_asked_in(setting: PromptLanguages, languages: tuple[str, ...]) -> tuple[str, ...]:
    """Return every language in which a haystack in one or two of `languages` is asked."""
    if not isinstance(setting, Third):
        return languages if setting == "pair" else setting
    haystacks = combinations_with_replacement(languages, 2)
    return tuple(sorted({tag for sources in haystacks for tag in asked_in(setting, sources)}))


def shares_words_unevenly(wordings: Mapping[str, Wording], sources: Collection[str], third: str) -> bool:
    """Tell whether a blank in a script of its own shares a word with one source and not with the other.

    Chinese and Russian keep some names in Latin letters, which would point to a source in those.
    """
    if third not in wordings or BLANK not in (question := wordings[third].question):
        return False
    if _letters(third) in map(_letters, sources):
        return False
    passages = (wordings[one].template or wordings[one].passages[0] for one in sources)
    return len({_words(question) & _words(passage) for passage in passages}) > 1


@lru_cache(maxsize=1024)
def _words(text: str) -> frozenset[str]:
    """Return a text's words in lower case. One in Latin letters also ends where another script starts."""
    return frozenset(re.findall(r"[a-zà-ɏ]+|[^\W\d_a-zà-ɏ]+", text.replace(VALUE, " ").casefold()))


def _letters(language: str) -> str:
    """Return a language's script, with all that use Chinese characters as one."""
    return "Hani" if script(language) in _WITH_HAN else script(language)
