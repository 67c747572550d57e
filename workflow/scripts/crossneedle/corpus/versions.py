"""Whether an article's versions are in the languages that they are filed under."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from crossneedle.corpus.writing import is_in_script
from crossneedle.domain.vocabulary import SOURCE_LANGUAGE
from crossneedle.io.languages import english_name, script
from crossneedle.io.notices import notice

# Close languages, such as Bosnian and Croatian, share some sentences. None is so close to English.
_MOST_SHARED = 0.9
_MOST_SHARED_WITH_ENGLISH = 0.5
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")
_MOST_LINES_NAMED = 5

Versions = Mapping[str, Sequence[str]]


def copies(versions: Versions) -> dict[str, str]:
    """The fault of each version that repeats another language's. Varieties, such as eng-GB, may be alike."""
    languages = sorted(versions, key=lambda language: language != SOURCE_LANGUAGE)
    shared: Counter[tuple[str, str]] = Counter()
    for texts in zip(*(versions[language] for language in languages), strict=True):
        first_with: dict[str, str] = {}
        for language, text in zip(languages, texts, strict=True):
            shared[language, first_with.setdefault(" ".join(text.split()), language)] += len(text)
    faults = {}
    for (language, other), size in shared.items():
        most = _MOST_SHARED_WITH_ENGLISH if other == SOURCE_LANGUAGE else _MOST_SHARED
        if language[:3] != other[:3] and size > most * sum(map(len, versions[language])):
            faults[language] = f"repeats the {english_name(other)} text"
    return faults


def wrong_scripts(versions: Versions) -> dict[str, str]:
    """The fault of each version that is not in its language's script."""
    english = " ".join(versions[SOURCE_LANGUAGE])
    return {
        language: f"is not in the script of {english_name(language)} ({script(language)})"
        for language, texts in versions.items()
        if not is_in_script(" ".join(texts), script(language), "" if script(language) == "Latn" else english)
    }


def mention_odd_lines(path: Path, lines: Iterable[tuple[int, str]]) -> None:
    """Such a line is likely to be damage. It stays as it is, since stored answers depend on it."""
    found: dict[str, list[int]] = {}
    for number, line in lines:
        if not any(map(str.isalpha, line)):
            found.setdefault("no letters", []).append(number)
        if _CONTROL.search(line):
            found.setdefault("a control character", []).append(number)
    for fault, numbers in found.items():
        named = ", ".join(map(str, numbers[:_MOST_LINES_NAMED]))
        more = f" and {len(numbers) - _MOST_LINES_NAMED:,} more" if numbers[_MOST_LINES_NAMED:] else ""
        notice(f"{path}, line {named}{more}: the text has {fault}. It is used as it is.")
