"""Needle files: one language's needles, questions and instructions."""

import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from crossneedle.core.errors import UserError, suggestion
from crossneedle.core.paths import RESOURCES
from crossneedle.core.vocabulary import CATEGORIES, FIRST_NAMES, SURNAMES, NameScript
from crossneedle.corpus.checks import refuse_reserved_names
from crossneedle.inputs.folders import language_named_by, listing
from crossneedle.inputs.languages import english_name, is_in_latin_letters, script
from crossneedle.inputs.notices import notice
from crossneedle.inputs.wrapping import join_lines
from crossneedle.inputs.yaml_files import read_mapping

SHIPPED = RESOURCES / "needles"
PROVENANCES = ("model-written", "draft", "reviewed")
# The provenance of a user's file that states none.
UNSTATED = "user-supplied"
_PLACEHOLDER = re.compile(r"\{(person|entity)\}")
_SCRIPTS_WITHOUT_SENTENCE_SPACES = ("Hans", "Hant", "Jpan")


@dataclass(frozen=True)
class CategoryNeedles:
    question: str
    needles: tuple[str, str]
    more_wordings: tuple[tuple[str, str], ...] = ()

    def wording(self, replicate: int) -> tuple[str, str]:
        wordings = (self.needles, *self.more_wordings)
        return wordings[(replicate - 1) % len(wordings)]


@dataclass(frozen=True)
class Needles:
    language: str
    provenance: str
    joiner: str
    instructions: Mapping[str, str]
    categories: Mapping[str, CategoryNeedles]
    spellings: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    # Each first name and surname in the language's own script, and the `separator` between them.
    native_names: Mapping[str, str] = field(default_factory=dict)

    def person(self, category: str, surname: str, name_script: NameScript) -> str:
        first_name, native = FIRST_NAMES[category], self.native_names
        if name_script == "native" and native:
            return native[first_name] + native["separator"] + native[surname]
        return f"{first_name} {surname}"

    @property
    def known_spellings(self) -> dict[str, tuple[str, ...]]:
        """For scoring, which must find whatever a needle has said."""
        native = {name: (spelt,) for name, spelt in self.native_names.items()}
        return {name: self.spellings.get(name, ()) + native.get(name, ()) for name in SURNAMES}


def fill(template: str, *, person: str = "", entity: str = "") -> str:
    """Replace {person} and {entity}. All other braces stay text."""
    return _PLACEHOLDER.sub(lambda found: person if found[1] == "person" else entity, template)


def needle_file(language: str, folder: Path | None) -> Path:
    """The user's file for a language, named by any of its tags, or else the one that we ship."""
    if folder and not folder.exists():
        raise UserError(
            f"The folder {folder}, which `needles` names, does not exist. Check its name, "
            "or run the target `draft_needles`, which makes it."
        )
    files = (
        [path for path in listing(folder) if path.suffix.lower() in (".yaml", ".yml", ".json")]
        if folder
        else []
    )
    own = [path for path in files if language_named_by(path.stem) == language]
    if len(own) > 1:
        raise UserError(f"{own[0]} and {own[1]} are both needle files for {language}. Keep one.")
    if own:
        return own[0]
    for path in files:
        if language_named_by(path.stem) is None:
            notice(f"{path} is not used: a needle file is named by its language alone, as in deu.yaml.")
    if (shipped := SHIPPED / f"{language}.yaml").is_file():
        return shipped
    model = language[:3] if (SHIPPED / f"{language[:3]}.yaml").is_file() else "eng"
    where = folder or "a folder that the config names under `needles`"
    raise UserError(
        f"There are no needles for {language} ({english_name(language)}). Write {language}.yaml in {where}, "
        f"after resources/needles/{model}.yaml, or run the target `draft_needles` for a draft."
    )


def read_needles(path: Path, language: str) -> Needles:
    return _Reader(path, language).needles(read_mapping(path, language))


def _is_a_separator(value: object) -> bool:
    return isinstance(value, str) and len(value) <= 3 and not re.search(r"[\w\n\r\t]", value)


class _Reader:
    """Checks a needle file's content. A `key` is the dotted place of a value, for messages."""

    def __init__(self, path: Path, language: str) -> None:
        self._path = path
        self._language = language

    def needles(self, content: dict[str, Any]) -> Needles:
        top = self._mapping(
            content, "", ("instructions", "categories"), ("provenance", "joiner", "spellings", "native_names")
        )
        instructions = self._mapping(top["instructions"], "instructions", ("name_only",), ("warned",))
        categories = self._mapping(top["categories"], "categories", CATEGORIES)
        spellings = self._mapping(top.get("spellings") or {}, "spellings", (), SURNAMES)
        return Needles(
            language=self._language,
            provenance=self._provenance(top.get("provenance")),
            joiner=self._joiner(top),
            instructions={
                name: self._text(text, f"instructions.{name}") for name, text in instructions.items()
            },
            categories={
                name: self._category(value, f"categories.{name}") for name, value in categories.items()
            },
            spellings={
                name: self._spellings(value, f"spellings.{name}") for name, value in spellings.items()
            },
            native_names=self._native_names(top["native_names"]) if top.get("native_names") else {},
        )

    def _mapping(
        self, value: object, key: str, required: Collection[str], optional: Collection[str] = ()
    ) -> dict[str, Any]:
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
        provenance = UNSTATED if value is None else str(value).casefold()
        if provenance not in (*PROVENANCES, UNSTATED):
            raise self._error("provenance", f"is '{value}'. Write {', '.join(PROVENANCES)}, or leave it out.")
        return provenance

    def _joiner(self, top: dict[str, Any]) -> str:
        if "joiner" not in top:
            return "" if script(self._language) in _SCRIPTS_WITHOUT_SENTENCE_SPACES else " "
        joiner = top["joiner"]
        if not _is_a_separator(joiner):
            raise self._error("joiner", 'must be what stands between two sentences, in quotes: " " or "".')
        return str(joiner)

    def _category(self, value: object, key: str) -> CategoryNeedles:
        category = self._mapping(value, key, ("question", "needles"), ("more_wordings",))
        needles = self._wording(category["needles"], f"{key}.needles")
        more = category.get("more_wordings") or []
        if not isinstance(more, list) or not all(isinstance(wording, list) for wording in more):
            raise self._error(f"{key}.more_wordings", "must be a list of lists, each of two sentences.")
        wordings = tuple(
            self._wording(wording, f"{key}.more_wordings, wording {number}")
            for number, wording in enumerate(more, start=1)
        )
        if len({needles, *wordings}) <= len(wordings):
            raise self._error(f"{key}.more_wordings", "repeats a wording. Remove it.")
        return CategoryNeedles(
            self._text(category["question"], f"{key}.question", "entity"), needles, wordings
        )

    def _wording(self, sentences: object, key: str) -> tuple[str, str]:
        if not isinstance(sentences, list) or len(sentences) != 2:
            raise self._error(key, "must be a list of two sentences, each in quotes.")
        first, second = (
            self._text(sentence, f"{key}, sentence {number}", "person", "entity")
            for number, sentence in enumerate(sentences, start=1)
        )
        if first == second:
            raise self._error(key, "has the same sentence twice. Word the two differently.")
        return first, second

    def _native_names(self, value: object) -> dict[str, str]:
        if is_in_latin_letters(self._language):
            raise self._error(
                "native_names", "has no use: a language in Latin letters is its own `native`. Remove it."
            )
        given = self._mapping(value, "native_names", (*FIRST_NAMES.values(), *SURNAMES), ("separator",))
        separator = given.pop("separator", " ")
        if not _is_a_separator(separator):
            raise self._error("native_names.separator", 'must be what stands between two names, such as " ".')
        for name, spelt in given.items():
            if not isinstance(spelt, str) or not spelt.strip() or re.search("[A-Za-z?\ufffd\n]", spelt):
                raise self._error(
                    f"native_names.{name}",
                    "must be that name in the language's script, with no Latin letter.",
                )
        names = {name: spelt.strip() for name, spelt in given.items()}
        if len(set(names.values())) < len(names):
            raise self._error("native_names", "spells two names alike. Give each its own spelling.")
        return names | {"separator": separator}

    def _spellings(self, value: object, key: str) -> tuple[str, ...]:
        spellings = value if isinstance(value, list) else [value]
        if not all(isinstance(spelling, str) and len(spelling.strip()) > 1 for spelling in spellings):
            raise self._error(key, "must list spellings of that surname, each of two characters or more.")
        return tuple(str(spelling).strip() for spelling in spellings)

    def _text(self, value: object, key: str, *placeholders: str) -> str:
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
        refuse_reserved_names(text, f"{self._path}: `{key}`")
        return text

    def _error(self, key: str, message: str) -> UserError:
        return UserError(f"{self._path}: `{key}` {message}" if key else f"{self._path} {message}")
