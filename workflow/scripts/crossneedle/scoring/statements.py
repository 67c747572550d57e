"""Read what a model's reply states, without knowing which values to look for, and compare two replies.

A reply is one of several that a strategy got, each about its own documents. To take two different answers for
one would hide a conflict, so replies are the same only where that is plain.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from functools import cache, cached_property, lru_cache
from itertools import product

import regex
from anyascii import anyascii

from crossneedle.corpus.conflicts import cldr
from crossneedle.corpus.conflicts.false_values import NUMERAL
from crossneedle.corpus.documents import units
from crossneedle.corpus.documents.model import PagePassage
from crossneedle.corpus.documents.stated_values import stated_values
from crossneedle.corpus.phrases import shipped_files, shipped_phrases, shipped_row
from crossneedle.domain.conflicts import BLANK
from crossneedle.domain.trials import Document
from crossneedle.domain.vocabulary import SOURCE_LANGUAGE
from crossneedle.io.files import RESOURCES
from crossneedle.io.languages import script
from crossneedle.scoring.lexicon import any_word, entries
from crossneedle.scoring.number_words import spelt_forms
from crossneedle.scoring.prose import prose_of
from crossneedle.scoring.text import fold
from crossneedle.scoring.vocabulary import Subject, Vocabulary, Wordlist

ANSWER_WORDS = RESOURCES / "answers.tsv"
_CITATION = regex.compile(r"(?<=\S) ?\[\d\d?(?:, ?\d\d?)*\]")
_CLAUSE_END = regex.compile(r"[\p{Sentence_Terminal};:\n,，；、،]")
_MINUS = regex.compile(r"(?:^|[\s(:])[-−]$")
_FULL_NAME = regex.compile(r"\p{Lu}[\p{Latin}'-]+(?: \p{Ll}{1,3})? \p{Lu}\p{Latin}+")
_YES, _NO = "yes", "no"
# A smaller number may well have been counted or converted, and so stand in no document.
_FEWEST_DIGITS_COPIED = 3
_LIKE_A_TRANSLITERATION = 0.8
_SHORTEST_COGNATE = 5
_SCRIPTS_THAT_ASK_FIRST = ("Latn", "Cyrl", "Grek")
_MOST_WORDS_BEFORE_ASKING = 2
_MOST_WORDS_OF_A_QUALIFIER = 2


@dataclass(frozen=True)
class Amount:
    """A number, a date or a time in a text."""

    # All that it can mean, as plain digits or an ISO date.
    readings: frozenset[str]
    unit: str = ""
    digits: str = ""  # as written
    is_a_time: bool = False

    def equals(self, other: "Amount") -> bool:
        """Tell whether two amounts are plainly the same. A time is read on a clock of twelve hours."""
        if self.is_a_time and self.digits.strip("0") != other.digits.strip("0"):
            return False
        same_unit = self.unit == other.unit or not (self.unit and other.unit)
        return same_unit and not self.readings.isdisjoint(other.readings)

    def is_part_of(self, other: "Amount") -> bool:
        """Tell whether it equals the other, or is the year of that date."""
        is_its_year = any(date.startswith(f"{self.digits}-") for date in other.readings)
        return self.equals(other) or (is_its_year and bool(self.digits) and not self.unit)

    def may_equal(self, other: "Amount") -> bool:
        """Tell whether two amounts could be one: in other units, on another clock, or a date and its year."""
        pairs = list(product(self.readings, other.readings))
        if units.are_convertible(self.unit, other.unit):
            return any(units.are_same_amount(a, self.unit, b, other.unit) for a, b in pairs)
        is_part = self.is_part_of(other) or other.is_part_of(self) or any(a == b for a, b in pairs)
        return is_part or units.may_be_converted(self.unit, other.unit)


class Statement:
    """One reply to a question about some documents."""

    def __init__(self, reply: str, question: str, language: str, documents: Sequence[Document]) -> None:
        """Read the reply, which may be in the question's `language`, in a document's or in English."""
        self.reply, self.documents, self._question, self._language = reply, documents, question, language
        languages = tuple(dict.fromkeys([language, *(one.language for one in documents), SOURCE_LANGUAGE]))
        self._subject = Subject(_vocabulary(languages), (), [question], [])
        self._text = _CITATION.sub("", prose_of(reply).text)
        # The language that makes sense of the most is the reply's own.
        parsed = (_amounts_in(self._text, tag) for tag in languages)
        amounts, rest = min(parsed, key=lambda one: (len(one[1]), -sum(bool(it.unit) for it in one[0])))
        asked = _amounts_in(question, language)[0]
        self.amounts = [one for one in amounts if not any(map(one.equals, asked))]
        self._all_amounts, self._rest, self._languages = amounts, fold(rest), languages
        if not amounts:
            spelt = _number_words(languages)
            self.amounts = [Amount(frozenset([spelt[word]])) for word in self._new_words if word in spelt]

    @cached_property
    def _all_words(self) -> list[str]:
        """Return the words that can carry an answer. Any language's yes or no is given as the English one."""
        words, (opening, *others) = self._subject.vocabulary, _CLAUSE_END.split(self._rest.strip(" *"))
        verdict = _yes_and_no(self._languages).get(opening.strip(" *"))
        rest = " ".join(others) if verdict else self._rest
        tokens = self._subject.leftover(
            rest, words.attribution, *([words.units] if self._all_amounts else [])
        )
        return [
            *filter(None, [verdict]),
            *(one for one in tokens if one[0].isalnum() and not self._is_small(one)),
        ]

    def _is_small(self, word: str) -> bool:
        """Tell whether a word is an article, a copula or the like. The A of "plan A" is not."""
        is_a_letter = len(word) == 1 and regex.search(rf"(?<!\w){word.upper()}(?!\w| \p{{Ll}})", self._text)
        return not is_a_letter and not self._subject.leftover(word, self._subject.vocabulary.plain)

    @cached_property
    def _new_words(self) -> list[str]:
        """Return those of its words that the question lacks."""
        return [word for word in self._all_words if not self._subject.frame.holds(word)]

    @cached_property
    def _words(self) -> list[str]:
        """Return the words that it answers with, beside its amounts."""
        spelt = _number_words(self._languages) if not self._all_amounts else {}
        return [word for word in self._new_words if word not in spelt]

    @cached_property
    def _periods(self) -> set[str]:
        """Return the units of time that stand apart from its amounts, as in "$5 a month"."""
        words = set(regex.findall(r"\w{3,}|\p{Han}", self._rest))
        return {unit for tag in self._languages for name, unit in cldr.units_of_time(tag) if name in words}

    @cached_property
    def _is_negated(self) -> bool:
        return _NO in self._all_words[:1] or self._subject.says(
            self._subject.vocabulary.negations, self._rest
        )

    @cached_property
    def admits_ignorance(self) -> bool:
        """Tell whether a clause says that the answer is unknown, or that the documents do not give it."""
        silence, telling = (_phrases(self._languages, column) for column in ("silence", "telling"))
        negations, clauses = self._subject.vocabulary.negations, _CLAUSE_END.split(fold(self._text))
        # In "No, the page says that it is not refundable", the page does tell.
        return any(
            self._subject.says(silence, clause)
            or (
                (negation := negations.search(clause))
                and (verbs := list(telling.finditer(clause)))
                and (
                    verbs[-1].end() > negation.start() or not self._subject.leftover(clause[negation.end() :])
                )
            )
            for clause in clauses
        )

    @cached_property
    def says_nothing(self) -> bool:
        """Tell whether it gives no answer at all."""
        return not any(map(str.isalnum, self._text)) or (self.admits_ignorance and not self.amounts)

    @cached_property
    def is_invented(self) -> bool:
        """Tell whether it gives only long numbers, such as years, that its documents do not hold."""
        is_long = all(len(one.digits) >= _FEWEST_DIGITS_COPIED and not one.unit for one in self.amounts)
        return bool(self.amounts) and is_long and not any(map(self._may_hold, self.amounts))

    def agrees_with(self, other: "Statement") -> bool:
        """Tell whether two replies plainly give the same answer."""
        if fold(self._text).strip(" .。") == fold(other._text).strip(" .。"):
            return True
        return self._is_negated == other._is_negated and (self._is_within(other) or other._is_within(self))

    def _is_within(self, other: "Statement") -> bool:
        """Tell whether `other` says all that this reply does, and adds nothing that sets it apart."""
        if not (self.amounts or self._words):
            # It answers with words of the question, as in a choice between two.
            same_words = set(self._all_words) == set(other._all_words)
            return same_words and _same(self._all_amounts, other._all_amounts) and bool(self._all_words)
        lacking = [one for one in self.amounts if not any(map(one.is_part_of, other.amounts))]
        if lacking or bool(self.amounts) != bool(other.amounts):
            return False
        # More detail is harmless only if this reply's documents have it too.
        if not all(map(self._holds, _without(other.amounts, self.amounts))):
            return False
        if self.amounts:
            # In "Delcroft, in 1990" the number may not be the answer, and "before 1990" is not "after 1990".
            is_wordy = max(len(self._words), len(other._words)) > _MOST_WORDS_OF_A_QUALIFIER
            same_words = (is_wordy and self._is_asked_for_an_amount) or not self._words_beyond(other)
            return same_words and self._periods <= other._periods
        if self._words[0] in (_YES, _NO):
            return self._words[:1] == other._words[:1]
        return not self._words_beyond(other) and all(map(self._wording.holds, other._words_beyond(self)))

    @property
    def _is_asked_for_an_amount(self) -> bool:
        """Tell whether the question asks "how many", "when" or the like, or has a blank."""
        found = _phrases((self._language,), "asks_amount").search(question := fold(self._question))
        if found and script(self._language) in _SCRIPTS_THAT_ASK_FIRST:
            # In "Who led it when it opened?" the word asks nothing.
            return len(question[: found.start()].split()) <= _MOST_WORDS_BEFORE_ASKING
        return bool(found) or BLANK in question

    def contradicts(self, other: "Statement") -> bool:
        """Tell whether two replies that do not agree show that their documents disagree.

        They may only differ in language, in unit, or by the model's misreading of one document.
        """
        if self.admits_ignorance or other.admits_ignorance or set(self.documents) == set(other.documents):
            return False
        if self.amounts or other.amounts:
            ours = filter(self._holds, _without(self.amounts, other.amounts))
            theirs = filter(other._holds, _without(other.amounts, self.amounts))
            return any(
                not a.may_equal(b) and not (other._holds(a) and self._holds(b))
                for a, b in product(ours, theirs)
            )
        if {*self._all_words[:1], *other._all_words[:1]} == {_YES, _NO}:
            return True
        ours_alone, theirs_alone = self._words_beyond(other), other._words_beyond(self)
        if all(map(other._wording.holds, ours_alone)) or all(map(self._wording.holds, theirs_alone)):
            return False
        if _FULL_NAME.search(self._text) and _FULL_NAME.search(other._text):
            return True
        return self._copied_from(ours_alone) == other._copied_from(theirs_alone)

    def _copied_from(self, words: Sequence[str]) -> set[str]:
        """Return the languages that these words may be in: their documents', or else the question's."""
        is_copied = all(map(self._wording.holds, words))
        return {one.language for one in self.documents} if is_copied else {self._language}

    def _words_beyond(self, other: "Statement") -> list[str]:
        """Return its words that have no counterpart in the other reply."""
        bodies = [one.body for one in (*self.documents, *other.documents)]
        return [
            word for word in self._words if not any(_is_one_word(word, it, bodies) for it in other._words)
        ]

    @cached_property
    def _wording(self) -> Wordlist:
        return _wordlist(tuple(one.body for one in self.documents))

    def _holds(self, amount: Amount) -> bool:
        """Tell whether one of its documents gives this amount."""
        return any(
            any(map(amount.equals, _amounts_in(one.body, one.language)[0]))
            or (not amount.unit and amount.digits in _numerals_in(one.body))
            or any(word in self._wording.text for word in _spelt(amount, one.language))
            for one in self.documents
        )

    def _may_hold(self, amount: Amount) -> bool:
        """Tell whether one of its documents gives this amount in any form, such as a year in another era."""
        stated = (it for one in self.documents for it in _amounts_in(one.body, one.language)[0])
        has_other_era = any(one.language[:3] in ("jpn", "tha", "fas", "arb", "heb") for one in self.documents)
        is_part = any(not it.unit and amount.may_equal(it) for it in stated)
        return self._holds(amount) or is_part or has_other_era


def _without(amounts: Sequence[Amount], others: Sequence[Amount]) -> list[Amount]:
    """Return the amounts that equal none of the `others`."""
    return [one for one in amounts if not any(map(one.equals, others))]


def _same(amounts: Sequence[Amount], others: Sequence[Amount]) -> bool:
    return not (_without(amounts, others) or _without(others, amounts))


def _is_one_word(word: str, other: str, documents: Sequence[str]) -> bool:
    """Tell whether two folded words are the same, but for their script or a common noun's last letter."""
    if word == other or word.isdecimal() or other.isdecimal():
        return word == other
    if word.isascii() != other.isascii() and not regex.match(r"\p{Latin}+$", word + other):
        latin = (anyascii(one).lower() for one in (word, other))
        return SequenceMatcher(None, *latin).ratio() >= _LIKE_A_TRANSLITERATION
    shorter, longer = sorted((word, other), key=len)
    # A name keeps its capital in the documents, and Daniel is not Daniela.
    is_common = any(regex.search(rf"\b{one}\b", text) for one in (word, other) for text in documents)
    return len(shorter) >= _SHORTEST_COGNATE and longer[:-1] == shorter and is_common


@lru_cache(maxsize=4096)
def _amounts_in(text: str, language: str) -> tuple[list[Amount], str]:
    """Return the amounts in a text, and the text without them."""
    amounts, rest = [], text
    for one in reversed(stated_values(PagePassage(text), language)):
        start, end = one.span
        sign = "-" if _MINUS.search(text[max(0, start - 2) : start]) else ""
        readings = frozenset(sign + reading for reading in one.readings)
        amounts.append(Amount(readings, one.unit, _digits(text[start:end]), one.form == "time"))
        rest = f"{rest[:start]} {rest[end:]}"
    return amounts[::-1], rest


@lru_cache(maxsize=1024)
def _numerals_in(text: str) -> set[str]:
    """Return the digits of every number in a text, whether or not it states an amount."""
    return {
        _digits(one)
        for one in (*(found[0] for found in NUMERAL.finditer(text)), *regex.findall(r"\d+", text))
    }


def _digits(text: str) -> str:
    return anyascii(regex.sub(r"\D", "", text))


def _spelt(amount: Amount, language: str) -> Iterator[str]:
    """Yield the ways to write an amount in words, if it is a whole number with no unit."""
    for reading in amount.readings:
        if reading.isdecimal() and not amount.unit and len(reading) <= 9:
            yield from spelt_forms(int(reading), language, "cardinal")


@lru_cache(maxsize=1024)
def _wordlist(texts: tuple[str, ...]) -> Wordlist:
    return Wordlist(texts)


@cache
def _vocabulary(languages: tuple[str, ...]) -> Vocabulary:
    return Vocabulary(languages, map(shipped_phrases, shipped_files({tag[:3] for tag in languages})))


@cache
def _number_words(languages: tuple[str, ...]) -> dict[str, str]:
    """Return the number that each word for 2 to 20 means. The word for 1 is too often an article."""
    spelt = ((number, spelt_forms(number, tag, "cardinal")) for tag in languages for number in range(2, 21))
    return {word: str(number) for number, words in spelt for word in words}


@cache
def _yes_and_no(languages: tuple[str, ...]) -> dict[str, str]:
    """Return "yes" or "no" for each of these languages' words for them."""
    return {fold(word): verdict for verdict in (_YES, _NO) for word in entries(verdict, languages)}


@cache
def _phrases(languages: tuple[str, ...], column: str) -> regex.Pattern[str]:
    """Return a pattern for the entries of one column of answers.tsv, which are written as in the lexicon."""
    listed = (one for tag in languages for one in shipped_row(ANSWER_WORDS, tag).get(column, "").split())
    return regex.compile(any_word("*".join(map(fold, one.replace("_", " ").split("*"))) for one in listed))
