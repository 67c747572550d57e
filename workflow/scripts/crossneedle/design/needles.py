"""The paper's names, and the needles and questions in each language's file.

A needle is a sentence that is inserted into an article, and gives a role to one person.

Surnames and entities are those of its Table 1. The files are in resources/needles/.
"""

import re
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any, ClassVar

from anyascii import anyascii

from crossneedle.corpus.checks import Demands
from crossneedle.corpus.phrases import SHIPPED, PhraseReader, Phrases, fill, is_a_separator, shipped_files
from crossneedle.corpus.writing import is_in_script
from crossneedle.design.experiment import Spellings
from crossneedle.domain.conflicts import Value
from crossneedle.domain.errors import UserError, suggestion
from crossneedle.domain.vocabulary import SOURCE_LANGUAGE
from crossneedle.io.languages import english_name, is_in_latin_letters, script
from crossneedle.io.notices import notice

# With the sounds of each one's two halves. `mute_e` is written and not said, and `ar` is an r after a vowel,
# which many speakers drop. `weak_e` and `schwa` may be heard as unstressed, so they vary more than `e`.
SOUNDS = {
    "Delcroft": ("d weak_e l", "k r o f t"),
    "Pikehart": ("p ai k mute_e", "h a ar t"),
    "Quellman": ("q w e l", "m schwa n"),
}
SURNAMES = tuple(SOUNDS)
ENTITIES = ("Brovencia", "Cinderfax", "Clevantra", "Motelvine", "Noiseweld", "Teraluxis")
FIRST_NAMES = {"vocalist": "John", "editor": "Paul", "ceo": "George", "chairman": "Richard"}
CATEGORIES = tuple(FIRST_NAMES)
DEMANDS = Demands(CATEGORIES, (*SURNAMES, *ENTITIES))
_SEPARATOR = re.compile(r"[,;|/\n、，；｜／،؛]")
# Romanised. A shorter part is an initial, a title or a first name: "J.", "Jr.", "Jon".
_FEWEST_LETTERS = 4


@dataclass(frozen=True)
class CategoryNeedles:
    """One category's question and pairs of needles, in one language."""

    question: str
    needles: tuple[str, str]
    more_wordings: tuple[tuple[str, str], ...] = ()

    def wording(self, replicate: int) -> tuple[str, str]:
        """Return the two needles that a replicate uses. The wordings take turns."""
        wordings = (self.needles, *self.more_wordings)
        return wordings[(replicate - 1) % len(wordings)]


@dataclass(frozen=True)
class Needles(Phrases):
    """A language's whole file: its phrases, its needles and questions, and its spellings of the names."""

    drafted_as: ClassVar[str] = "Needles and questions"

    categories: Mapping[str, CategoryNeedles]
    spellings: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    # Each first name and surname in the language's own script, and the `separator` between them.
    native_names: Mapping[str, str] = field(default_factory=dict)

    def to_translate(self) -> dict[str, Any]:
        """Return the instructions, and each category's question and first pair of needles."""
        categories = {
            name: {"question": one.question, "needles": one.needles} for name, one in self.categories.items()
        }
        return super().to_translate() | {"categories": categories}

    def person(self, category: str, surname: str, *, native: bool) -> str:
        """Return the full name in a needle, in the language's own script if `native` and it has one."""
        first_name, own = FIRST_NAMES[category], self.native_names
        if native and own:
            return own[first_name] + own["separator"] + own[surname]
        return f"{first_name} {surname}"

    @property
    def known_spellings(self) -> dict[str, tuple[str, ...]]:
        """Return each surname's spellings in this language, with its native one, for scoring."""
        native = {name: (spelt,) for name, spelt in self.native_names.items()}
        return {name: self.spellings.get(name, ()) + native.get(name, ()) for name in SURNAMES}

    @property
    def first_names(self) -> list[str]:
        """Return the four first names, in the language's own script where it has them."""
        return [self.native_names.get(name, name) for name in FIRST_NAMES.values()]

    @property
    def statements(self) -> list[str]:
        """Return every needle, in every wording."""
        wordings = (
            wording for one in self.categories.values() for wording in (one.needles, *one.more_wordings)
        )
        return [needle for wording in wordings for needle in wording]

    @property
    def sentences(self) -> list[str]:
        """Return all instructions, questions and needles."""
        questions = (one.question for one in self.categories.values())
        return [*self.instructions.values(), *questions, *self.statements]


def read_needles(path: Path, language: str) -> Needles:
    """Read and check a language's file, with its needles."""
    return _NeedleReader(path, language).needles()


def shipped_needles(codes: Collection[str] | None = None) -> list[Needles]:
    """Return the needles of all shipped files, or of the languages with these three-letter `codes`."""
    return list(map(_read_shipped, shipped_files(codes)))


@cache
def _read_shipped(path: Path) -> Needles:
    return read_needles(path, path.stem)


class _NeedleReader(PhraseReader):
    """A reader that also checks a file's needles, spellings and native names."""

    def needles(self) -> Needles:
        """Return the file's contents, or raise a `UserError` that names the faulty key."""
        top = self._mapping(self._top, "", ("instructions", "categories"), self._top)
        phrases = self.phrases()
        self._mapping(dict(phrases.instructions), "instructions", ("name_only",), phrases.instructions)
        categories = self._mapping(top["categories"], "categories", CATEGORIES)
        spellings = self._mapping(top.get("spellings") or {}, "spellings", (), SURNAMES)
        return Needles(
            **vars(phrases),
            categories={
                name: self._category(value, f"categories.{name}") for name, value in categories.items()
            },
            spellings={
                name: self._spellings(value, f"spellings.{name}") for name, value in spellings.items()
            },
            native_names=self._native_names(top["native_names"]) if top.get("native_names") else {},
        )

    def _text(self, value: object, key: str, *placeholders: str) -> str:
        text = super()._text(value, key, *placeholders)
        DEMANDS.refuse_reserved(text, f"{self._path}: `{key}`")
        return text

    def _category(self, value: object, key: str) -> CategoryNeedles:
        """Read and check one category's question and its wordings of the two needles."""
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
        """Read and check one wording: two different sentences, each with a person and an entity."""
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
        """Read and check how the first names and surnames are spelt in the language's own script."""
        if is_in_latin_letters(self._language):
            raise self._error(
                "native_names", "has no use: a language in Latin letters is its own `native`. Remove it."
            )
        given = self._mapping(value, "native_names", (*FIRST_NAMES.values(), *SURNAMES), ("separator",))
        separator = given.pop("separator", " ")
        if not is_a_separator(separator):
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


def check_languages(files: Mapping[Path, Needles]) -> None:
    """Check that each of a user's files is in the language that it is named for."""
    # English last: of two files with the same sentences, it is the likelier original.
    for path, needles in sorted(files.items(), key=lambda file: file[1].language == SOURCE_LANGUAGE):
        if path.parent == SHIPPED:
            continue
        for other in (*files.values(), *shipped_needles()):
            # Two varieties of one language may well have the same sentences.
            if other.language[:3] != needles.language[:3]:
                _check_copies(path, needles, other)
        _check_script(path, needles)


def _check_copies(path: Path, needles: Needles, other: Needles) -> None:
    """Refuse a file that repeats English sentences or all of `other`'s needles. Mention a lesser overlap."""
    surely_its_own = {one for shipped in shipped_needles([needles.language[:3]]) for one in shipped.sentences}
    suspect = set(other.sentences) - surely_its_own
    shared = [sentence for sentence in needles.sentences if sentence in suspect]
    if not shared:
        return
    message = (
        f"{path} is named for {english_name(needles.language)}, but {len(shared)} of its "
        f"{len(needles.sentences)} sentences are those of {english_name(other.language)}, "
        f"such as: {shared[0]}"
    )
    if other.language[:3] == SOURCE_LANGUAGE or set(needles.statements) <= set(shared):
        raise UserError(f"{message}\nTranslate them, or name the file for the language that it is in.")
    # Neighbours, such as Bosnian and Croatian, can share some.
    notice(message)


def _check_script(path: Path, needles: Needles) -> None:
    """Refuse a file with a sentence that is not in its language's script."""
    expected = script(needles.language)
    # English words, such as CEO, are at home in many scripts.
    loans = " ".join(shipped_needles([SOURCE_LANGUAGE])[0].sentences)
    for sentence in needles.sentences:
        if not is_in_script(fill(sentence), expected, loans):
            raise UserError(
                f"{path} is named for {english_name(needles.language)}, but this sentence is not in its "
                f"script ({expected}): {sentence}\nTranslate it. If the script is meant, put it in the "
                "language's tag, as in hin-Latn."
            )


def surname_values(spellings: Spellings, needles: Iterable[Needles]) -> tuple[Value, ...]:
    """Return the three surnames as values to look for, with the spellings of the user and the files."""
    for surname in spellings.keys() - set(SURNAMES):
        raise UserError(
            f"spellings: {surname!r} is not one of the surnames ({', '.join(SURNAMES)})."
            f"{suggestion(surname, SURNAMES)}"
        )
    files = list(needles)
    first_names = sorted({*FIRST_NAMES.values(), *(name for one in files for name in one.first_names)})
    sources = [spellings, *(one.known_spellings for one in files)]
    values = []
    for surname, sounds in SOUNDS.items():
        entries = (entry for source in sources for entry in source.get(surname, ()))
        spelt = tuple(part for entry in entries for part in _split_spellings(entry, first_names))
        values.append(Value(surname, spelt, sounds, (*first_names, *ENTITIES)))
    return tuple(values)


def _split_spellings(entry: str, first_names: Iterable[str]) -> list[str]:
    """Return the spellings in an entry such as "Pickhardt, Pikhardt", less first names and short parts."""
    parts = [part.strip() for part in _SEPARATOR.split(entry) if part.strip()]
    if len(parts) < 2:
        return parts or [entry]
    shipped = (name for one in shipped_needles() for name in one.first_names)
    unwanted = {anyascii(name).casefold() for name in (*first_names, *shipped)}
    kept = []
    for part in parts:
        romanised = anyascii(part).casefold()
        if romanised in unwanted or sum(map(str.isalpha, romanised)) < _FEWEST_LETTERS:
            notice(f"spellings: {part!r} in {entry!r} is not used: it is a first name, or too short.")
        else:
            kept.append(part)
    return kept
