"""Read what a model's reply states, without knowing which values to look for, and compare two replies.

A reply is one of several that a strategy got, each about its own documents. To take two different answers for
one would hide a conflict, so replies are the same only where that is plain.
"""

from collections.abc import Sequence
from difflib import SequenceMatcher
from functools import cache, cached_property, lru_cache
from itertools import product

import regex
from anyascii import anyascii

from crossneedle.corpus.conflicts import cldr
from crossneedle.corpus.phrases import shipped_files, shipped_phrases, shipped_row
from crossneedle.domain.conflicts import BLANK
from crossneedle.domain.trials import Document
from crossneedle.domain.vocabulary import SOURCE_LANGUAGE
from crossneedle.io.files import RESOURCES
from crossneedle.io.languages import script
from crossneedle.scoring.amounts import Amount, amounts_in, number_words, without
from crossneedle.scoring.lexicon import any_word, entries
from crossneedle.scoring.prose import prose_of
from crossneedle.scoring.text import fold
from crossneedle.scoring.vocabulary import Subject, Vocabulary, Wordlist, folded_entry

ANSWER_WORDS = RESOURCES / "answers.tsv"
_CITATION = regex.compile(r"(?<=\S) ?\[\d\d?(?:, ?\d\d?)*\]")
_CLAUSE = regex.compile(r"[^\p{Sentence_Terminal};:\n,，；、،]+")
_FULL_NAME = regex.compile(r"\p{Lu}[\p{Latin}'-]+(?: \p{Ll}{1,3})? \p{Lu}\p{Latin}+")
_YES, _NO = "yes", "no"
_LIKE_A_TRANSLITERATION = 0.8
_SHORTEST_COGNATE = 5
_SCRIPTS_THAT_ASK_FIRST = ("Latn", "Cyrl", "Grek")
_MOST_WORDS_BEFORE_ASKING = 2
_MOST_WORDS_OF_A_QUALIFIER = 2


class Statement:
    """One reply to a question about some documents."""

    def __init__(self, reply: str, question: str, language: str, documents: Sequence[Document]) -> None:
        """Read the reply, which may be in the question's `language`, in a document's or in English."""
        self.reply, self.documents, self._question, self._language = reply, documents, question, language
        languages = tuple(dict.fromkeys([language, *(one.language for one in documents), SOURCE_LANGUAGE]))
        self._subject = Subject(_vocabulary(languages), (), [question], [])
        self._text = _CITATION.sub("", prose_of(reply).text)
        # The language that makes sense of the most is the reply's own.
        parsed = (amounts_in(self._text, tag) for tag in languages)
        amounts, rest = min(parsed, key=lambda one: (len(one[1]), -sum(bool(it.unit) for it in one[0])))
        self.amounts = without(amounts, amounts_in(question, language)[0])
        self._all_amounts, self._rest, self._languages = amounts, fold(rest), languages
        # In a longer reply, a word for a number is too often part of a larger one, or no number at all.
        if not amounts and len(self._new_words) <= _MOST_WORDS_OF_A_QUALIFIER:
            spelt = number_words(languages)
            self.amounts = [Amount(frozenset([spelt[word]])) for word in self._new_words if word in spelt]

    @cached_property
    def _all_words(self) -> list[str]:
        """Return the words that can carry an answer. Any language's yes or no is given as the English one."""
        words, (opening, *others) = self._subject.vocabulary, _CLAUSE.findall(self._rest) or [""]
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
        spelt = number_words(self._languages) if self.amounts else {}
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
    def _silent_clause(self) -> regex.Match[str] | None:
        """Return the first clause that says that the answer is unknown, or that the documents lack it."""
        return next((one for one in _CLAUSE.finditer(fold(self._text)) if self._is_silent(one[0])), None)

    def _is_silent(self, clause: str) -> bool:
        """Tell whether a clause denies that anything is known or told, and not something of the matter."""
        subject, words = self._subject, self._subject.vocabulary
        if subject.says(_phrases(self._languages, "silence"), clause):
            return True
        if not (negation := words.negations.search(clause)):
            return False
        # "It contains no nuts" is an answer, and "the text contains no price" is not.
        columns = (
            ("telling", "holding") if words.attribution.search(clause[: negation.start()]) else ("telling",)
        )
        verbs = (one for column in columns for one in _phrases(self._languages, column).finditer(clause))
        ends = [one.end() for one in verbs if not subject.frame.holds(one[0])]
        # In "the page says that it is not refundable", the page does tell.
        is_last = not subject.leftover(clause[negation.end() :])
        return bool(ends) and (max(ends) > negation.start() or is_last)

    @cached_property
    def says_nothing(self) -> bool:
        """Tell whether it gives no answer at all. "Marble. No more is said" does give one."""
        if self.amounts or not (clause := self._silent_clause):
            return not any(map(str.isalnum, self._text))
        before = clause.string[: clause.start()]
        own = self._subject.leftover(before, self._subject.vocabulary.everyday, known=self._subject.frame)
        is_a_sentence = bool(regex.search(r"[\p{Sentence_Terminal}\n]\s*$", before))
        return not any(len(word) > 1 and (is_a_sentence or self._wording.holds(word)) for word in own)

    @cached_property
    def is_invented(self) -> bool:
        """Tell whether it gives only long numbers, such as years, that its documents do not hold."""
        pairs = list(product(self.amounts, self.documents))
        return bool(pairs) and all(amount.is_invented_for(document) for amount, document in pairs)

    @property
    def is_borne_out(self) -> bool:
        """Tell whether its documents hold every amount that it gives."""
        return all(map(self._holds, self.amounts))

    def agrees_with(self, other: "Statement") -> bool:
        """Tell whether two replies plainly give the same answer."""
        if fold(self._text).strip(" .。") == fold(other._text).strip(" .。"):
            return True
        return self._is_negated == other._is_negated and (self._is_within(other) or other._is_within(self))

    def _is_within(self, other: "Statement") -> bool:
        """Tell whether `other` says all that this reply does, and adds nothing that sets it apart."""
        if not (self.amounts or self._words):
            # It answers with words of the question, as in a choice between two.
            same_amounts = not without(self._all_amounts, other._all_amounts)
            return same_amounts and set(self._all_words) == set(other._all_words) and not other.amounts
        # In their order, since "14 for members, 30 for guests" has the same amounts as its opposite.
        theirs = iter(other.amounts)
        if not all(any(map(one.is_part_of, theirs)) for one in self.amounts):
            return False
        if other.amounts and not self.amounts:
            return False
        # More detail is harmless only if this reply's documents have it too.
        if not all(map(self._holds, without(other.amounts, self.amounts))):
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
        if self._silent_clause or other._silent_clause or set(self.documents) == set(other.documents):
            return False
        if self.amounts or other.amounts:
            ours = filter(self._holds, without(self.amounts, other.amounts))
            theirs = filter(other._holds, without(other.amounts, self.amounts))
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
        # Two sentences differ in many words that are no answer.
        is_terse = max(len(ours_alone), len(theirs_alone)) <= _MOST_WORDS_OF_A_QUALIFIER
        return is_terse and self._copied_from(ours_alone) == other._copied_from(theirs_alone)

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
        return any(map(amount.stands_in, self.documents))


def _is_one_word(word: str, other: str, documents: Sequence[str]) -> bool:
    """Tell whether two folded words are the same, but for their script or a common noun's last letter."""
    if word == other or word.isdecimal() or other.isdecimal():
        return word == other
    if word.isascii() != other.isascii() and not regex.match(r"\p{Latin}+$", word + other):
        return SequenceMatcher(None, anyascii(word), anyascii(other)).ratio() >= _LIKE_A_TRANSLITERATION
    shorter, longer = sorted((word, other), key=len)
    # A name keeps its capital in the documents, and Daniel is not Daniela.
    is_common = any(regex.search(rf"\b{one}\b", text) for one in (word, other) for text in documents)
    return len(shorter) >= _SHORTEST_COGNATE and longer[:-1] == shorter and is_common


@lru_cache(maxsize=1024)
def _wordlist(texts: tuple[str, ...]) -> Wordlist:
    return Wordlist(texts)


@cache
def _vocabulary(languages: tuple[str, ...]) -> Vocabulary:
    return Vocabulary(languages, map(shipped_phrases, shipped_files({tag[:3] for tag in languages})))


@cache
def _yes_and_no(languages: tuple[str, ...]) -> dict[str, str]:
    """Return "yes" or "no" for each of these languages' words for them."""
    return {fold(word): verdict for verdict in (_YES, _NO) for word in entries(verdict, languages)}


@cache
def _phrases(languages: tuple[str, ...], column: str) -> regex.Pattern[str]:
    """Return a pattern for the entries of one column of answers.tsv, which are written as in the lexicon."""
    listed = (one for tag in languages for one in shipped_row(ANSWER_WORDS, tag).get(column, "").split())
    return regex.compile(any_word(folded_entry(one.replace("_", " ")) for one in listed))
