"""Find and read a language's file: its instructions, labels, and the words that scoring looks for.

The same file has the needles, the sentences that are inserted into articles. design/needles.py reads those.
"""

import csv
import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any, ClassVar

from crossneedle.config.prompts import SHIPPED_LABELS
from crossneedle.config.schema import Study
from crossneedle.domain.errors import UserError, suggestion
from crossneedle.io.files import RESOURCES
from crossneedle.io.languages import english_name, language_named_by, script
from crossneedle.io.notices import notice
from crossneedle.io.text import listing
from crossneedle.io.wrapping import join_lines
from crossneedle.io.yaml_files import read_language_file

SHIPPED = RESOURCES / "needles"
PROVENANCES = ("model-written", "draft", "reviewed")
# The provenance of a user's file that states none.
UNSTATED = "user-supplied"
_PLACEHOLDER = re.compile(r"\{(person|entity)\}")
_SCRIPTS_WITHOUT_SENTENCE_SPACES = ("Hans", "Hant", "Jpan")
# Where a needle, or a denial, names its person.
PERSON = "{person}"
_SUFFIXES = (".yaml", ".yml", ".json")
_LEFT_BY_WINDOWS = ("thumbs.db", "desktop.ini")
_KEYS = (
    "instructions",
    "provenance",
    "joiner",
    "denials",
    "disputes",
    "labels",
    "categories",
    "spellings",
    "native_names",
)
_INSTRUCTIONS = ("name_only", "warned", "brief", "number_only", "summary")


@dataclass(frozen=True)
class Phrases:
    """What a language's file gives every study, whatever its conflicts."""

    # How the first line of a drafted file names what `to_translate` returns.
    drafted_as: ClassVar[str] = "Instructions"

    language: str
    provenance: str
    joiner: str
    instructions: Mapping[str, str]
    # Each starts or ends with {person}, and says that it is not the answer.
    denials: tuple[str, ...]
    # Words by which an answer says that its sources disagree, and those that take that back.
    disputes: tuple[str, ...] = field(default=(), kw_only=True)
    negations: tuple[str, ...] = field(default=(), kw_only=True)
    labels: Mapping[str, str] = field(default_factory=dict, kw_only=True)

    def to_translate(self) -> dict[str, Any]:
        """Return the sentences that a draft for another language needs, nested as in the file."""
        return {"instructions": dict(self.instructions)}


def fill(template: str, *, person: str = "", entity: str = "") -> str:
    """Return `template` with {person} and {entity} replaced. All other braces stay text."""
    return _PLACEHOLDER.sub(lambda found: person if found[1] == "person" else entity, template)


def language_of(path: Path) -> str | None:
    """Return the language that a file is named for, or None if it is not named as a language's file."""
    return language_named_by(path.stem) if path.suffix.lower() in _SUFFIXES else None


def no_phrases(language: str) -> Phrases:
    """Return the empty phrases of a language that has no file."""
    return Phrases(language, UNSTATED, _usual_joiner(language), {}, ())


def language_files(study: Study) -> dict[str, Path]:
    """Return the file of each of the study's languages that has one. A study of needles requires all."""
    languages = sorted({*study.languages, *study.question_languages})
    find = needle_file if study.conflict_source.needs_language_files else phrase_file
    return {tag: path for tag in languages if (path := find(tag, study.needles, languages))}


def needle_file(language: str, folder: Path | None, study_languages: Collection[str] = ()) -> Path:
    """Return the user's file for a language, or else the shipped one, or raise a `UserError`."""
    if found := _own_or_shipped(language, folder, study_languages):
        return found
    model = language[:3] if (SHIPPED / f"{language[:3]}.yaml").is_file() else "eng"
    where = folder or "a folder that the config names under `needles`"
    raise UserError(
        f"There are no needles for {language} ({english_name(language)}). Write {language}.yaml in {where}, "
        f"after resources/needles/{model}.yaml, or run the target `draft_needles` for a draft."
    )


def phrase_file(language: str, folder: Path | None, study_languages: Collection[str] = ()) -> Path | None:
    """Return the user's or the shipped file for a language, or None.

    Needles are not wanted, so the shipped file of another variety in the same script will do.
    """
    alike = (path for path in shipped_files([language[:3]]) if script(path.stem) == script(language))
    return _own_or_shipped(language, folder, study_languages) or next(alike, None)


def _own_or_shipped(language: str, folder: Path | None, study_languages: Collection[str]) -> Path | None:
    """Return the user's file for a language, named by any of its tags, or else the shipped one, or None."""
    if folder and not folder.exists():
        raise UserError(
            f"The folder {folder}, which `needles` names, does not exist. Check its name, "
            "or run the target `draft_needles`, which makes it."
        )
    named = {path: language_of(path) for path in (listing(folder) if folder else ())}
    for path, tag in named.items():
        if tag is None and path.name.lower() not in _LEFT_BY_WINDOWS:
            notice(f"{path} is not used: a needle file is named by its language alone, as in deu.yaml.")
        elif tag and tag[:3] == language[:3] and tag not in (language, *study_languages):
            notice(
                f"{path} is not used for {language}: it is named for {tag}, which counts as another "
                f"language. To use it, rename it {language}{path.suffix}, or put {tag} in `languages`."
            )
    own = [path for path, tag in named.items() if tag == language]
    if len(own) > 1:
        raise UserError(f"{own[0]} and {own[1]} are both needle files for {language}. Keep one.")
    return next(iter(own), shipped if (shipped := SHIPPED / f"{language}.yaml").is_file() else None)


def _usual_joiner(language: str) -> str:
    """Return what stands between two sentences in the language: a space, or nothing."""
    return "" if script(language) in _SCRIPTS_WITHOUT_SENTENCE_SPACES else " "


def shipped_files(codes: Collection[str] | None = None) -> list[Path]:
    """Return all shipped language files, or those for any variety of these three-letter `codes`."""
    return [path for path in sorted(SHIPPED.glob("*.yaml")) if codes is None or path.stem[:3] in codes]


@cache
def shipped_phrases(path: Path) -> Phrases:
    """Return the phrases of a shipped file, which is read only once."""
    return PhraseReader(path, path.stem).phrases()


@cache
def shipped_rows(table: Path) -> list[dict[str, str]]:
    """Return the rows of a shipped table that has one for each language."""
    with table.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file, delimiter="\t"))


@cache
def shipped_row(table: Path, language: str) -> dict[str, str]:
    """Return a shipped table's texts in a language, or in another variety in its script, or nothing."""
    alike = [row for row in shipped_rows(table) if row["language"][:3] == language[:3]]
    return next((row for row in alike if script(row["language"]) == script(language)), {})


def is_a_separator(value: object) -> bool:
    """Tell whether `value` can stand between sentences or names: up to three spaces or punctuation marks."""
    return isinstance(value, str) and len(value) <= 3 and not re.search(r"[\w\n\r\t]", value)


class PhraseReader:
    """A reader that checks a language's file. A `key` is the dotted place of a value, for messages."""

    def __init__(self, path: Path, language: str) -> None:
        self._path = path
        self._language = language
        self._top = self._mapping(read_language_file(path), "", (), _KEYS)

    def phrases(self) -> Phrases:
        """Return the file's phrases, or raise a `UserError` that names the faulty key."""
        top = self._top
        instructions = self._mapping(top.get("instructions") or {}, "instructions", (), _INSTRUCTIONS)
        labels = self._mapping(top.get("labels") or {}, "labels", (), SHIPPED_LABELS)
        disputes = self._mapping(top.get("disputes") or {}, "disputes", (), ("words", "unless"))
        return Phrases(
            self._language,
            self._provenance(top.get("provenance")),
            self._joiner(top),
            {name: self._text(text, f"instructions.{name}") for name, text in instructions.items()},
            self._denials(top.get("denials") or []),
            disputes=self._words(disputes.get("words") or [], "disputes.words"),
            negations=self._words(disputes.get("unless") or [], "disputes.unless"),
            labels={name: self._text(text, f"labels.{name}") for name, text in labels.items()},
        )

    def _mapping(
        self, value: object, key: str, required: Collection[str], optional: Collection[str] = ()
    ) -> dict[str, Any]:
        """Check that `value` has all `required` keys and no unknown one, and return it in their order."""
        allowed = [*required, *optional]
        if not isinstance(value, dict):
            raise self._error(key, f"must hold the keys {', '.join(allowed)}.")
        for name in value:
            if name not in allowed:
                raise self._error(
                    key,
                    f"has the unknown key '{name}'.{suggestion(name, allowed)} "
                    f"The keys are {', '.join(allowed)}.",
                )
        if missing := [name for name in required if name not in value]:
            raise self._error(key, f"lacks {', '.join(missing)}. Follow resources/needles/eng.yaml.")
        return {name: value[name] for name in allowed if name in value}

    def _provenance(self, value: object) -> str:
        """Check the file's `provenance` against the known ones, and return it in lower case."""
        provenance = UNSTATED if value is None else str(value).casefold()
        if provenance not in (*PROVENANCES, UNSTATED):
            raise self._error("provenance", f"is '{value}'. Write {', '.join(PROVENANCES)}, or leave it out.")
        return provenance

    def _joiner(self, top: dict[str, Any]) -> str:
        """Return what stands between two sentences: the file's `joiner`, or else the language's usual one."""
        if "joiner" not in top:
            return _usual_joiner(self._language)
        joiner = top["joiner"]
        if not is_a_separator(joiner):
            raise self._error("joiner", 'must be what stands between two sentences, in quotes: " " or "".')
        return str(joiner)

    def _words(self, value: object, key: str) -> tuple[str, ...]:
        """Check that `value` is a list of non-blank words, and return them trimmed."""
        if not isinstance(value, list) or not all(isinstance(one, str) and one.strip() for one in value):
            raise self._error(key, 'must list words, each in quotes, as in ["contradict", "disagree"].')
        return tuple(word.strip() for word in value)

    def _denials(self, value: object) -> tuple[str, ...]:
        """Check the denials, and return each with {person} at its start or its end."""
        entries = value if isinstance(value, list) else [value]
        if not all(isinstance(entry, str) for entry in entries):
            raise self._error("denials", 'must list phrases, each in quotes, as in ["not {person}"].')
        phrases = [str(entry).strip() for entry in entries]
        for phrase in phrases:
            words = phrase.removeprefix(PERSON) if phrase.startswith(PERSON) else phrase.removesuffix(PERSON)
            # A comma may end a phrase. Inside one, it means that a list has lost its brackets.
            if not any(map(str.isalpha, words)) or re.search(r"[{}]|[,;|、，]\s*\w", words):
                raise self._error(
                    "denials",
                    f"has '{phrase}'. Each entry is one phrase that starts or ends with {PERSON}, "
                    'as in ["not {person}", "{person} değil"].',
                )
        return tuple(phrase if PERSON in phrase else f"{phrase} {PERSON}" for phrase in phrases)

    def _text(self, value: object, key: str, *placeholders: str) -> str:
        """Check that a sentence holds each of `placeholders` once and no other. Return it on one line."""
        if not isinstance(value, str) or not value.strip():
            raise self._error(key, "must be a sentence. Put it in quotes.")
        text = join_lines(value.splitlines())
        found = _PLACEHOLDER.findall(text)
        for name in ("person", "entity"):
            if name not in placeholders and name in found:
                raise self._error(key, f"may not hold the placeholder {{{name}}}. Remove it.")
            if name in placeholders and found.count(name) != 1:
                raise self._error(
                    key,
                    f"must hold the placeholder {{{name}}} once, not {found.count(name)} times.",
                )
        if re.search("\ufffd|[?]{3}", text):
            raise self._error(
                key, "has lost letters to '???' or '\ufffd'. Retype it, and save the file as UTF-8."
            )
        return text

    def _error(self, key: str, message: str) -> UserError:
        return UserError(f"{self._path}: `{key}` {message}" if key else f"{self._path} {message}")
