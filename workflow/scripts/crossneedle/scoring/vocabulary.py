"""Recognise the words that an answer can be expected to hold: its languages' and its question's."""

from collections.abc import Collection, Iterable, Sequence
from functools import cache, cached_property
from itertools import chain

import regex

from crossneedle.corpus.conflicts import cldr
from crossneedle.corpus.phrases import Phrases
from crossneedle.domain.conflicts import Value
from crossneedle.domain.reasoning import visible_text
from crossneedle.scoring.lexicon import LEXICON, UNSPACED, any_word, entries
from crossneedle.scoring.number_words import spelt_forms
from crossneedle.scoring.outline import CITATION, EMPHASIS
from crossneedle.scoring.text import fold

_TOKEN = regex.compile(rf"[{UNSPACED}][{UNSPACED}\p{{M}}]*|(?:(?![{UNSPACED}])[\p{{L}}\p{{M}}])+|\d+|\S")
_IS_UNSPACED = regex.compile(f"[{UNSPACED}]")
# It neither points at a value nor joins two.
_IDLE = regex.compile(rf"[\"'“”‘„«»「」『』()\[\]{{}}#%°\p{{Sc}}.!?。।,:;、،{CITATION}{EMPHASIS}-]")
# Right after a value: Turkish 1962'de, Russian 1962-м, and English 14th.
_ENDING = regex.compile(
    r"(?<=[\ue001-\ue003])(?:['-]\p{L}{1,7}|st|nd|rd|th)(?!\p{L})|(?<=\p{L}\p{L})[dt][iuü]r\b"
)
_SENTENCE_END = regex.compile(r"[\p{Sentence_Terminal}\n](?!\d)")
# Their negations and dismissals are about nothing.
_COURTESIES = "no problem. no worries. don't hesitate. do not hesitate. kein problem. zögern sie nicht."
_SHORTEST_STEM, _LONGEST_ENDING = 4, 3
_CLAUSE_END = regex.compile(r"[\p{Sentence_Terminal},;:\n，；：、،]")
_UNSPACED = regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}\p{Thai}]")
_NEVER = "(?!)"


class Vocabulary:
    """A set of patterns for the kinds of small word in some languages. They match folded text."""

    def __init__(self, languages: Collection[str], phrases: Iterable[Phrases]) -> None:
        self.languages, self.phrases = tuple(sorted(languages)), list(phrases)

    @cached_property
    def plain(self) -> regex.Pattern[str]:
        """Return a pattern for words that say nothing about a value: articles, copulas and prepositions."""
        return _pattern(self._words("plain"))

    @cached_property
    def units(self) -> regex.Pattern[str]:
        """Return a pattern for the names of units."""
        widths = ("long", "short")
        return _pattern(one for tag in self.languages for width in widths for one in cldr.units(tag, width))

    @cached_property
    def amounts(self) -> regex.Pattern[str]:
        """Return a pattern for a small number in words with its unit, such as "two weeks" or "a month"."""
        spelt = (spelt_forms(number, tag, "cardinal") for tag in self.languages for number in range(1, 21))
        # "A second page" counts no time.
        return regex.compile(
            rf"(?:{any_word(chain(*spelt))}|\ban?(?= (?!second)))[ 个-]?{self.units.pattern}"
        )

    @cached_property
    def units_of_time(self) -> list[set[str]]:
        """Return the set of names of each unit of time."""
        names: dict[str, set[str]] = {}
        for name, unit in chain(*map(cldr.units_of_time, self.languages)):
            names.setdefault(unit, set()).add(name)
        return list(names.values())

    @cached_property
    def conjunctions(self) -> regex.Pattern[str]:
        """Return a pattern for the words for "and" and "or"."""
        words = (one for tag in self.languages for one in cldr.conjunctions(tag, "standard"))
        return regex.compile(f"{self.alternatives.pattern}|{any_word(words)}")

    @cached_property
    def alternatives(self) -> regex.Pattern[str]:
        """Return a pattern for the words for "or"."""
        words = (one for tag in self.languages for one in cldr.conjunctions(tag, "or"))
        return _pattern([*words, *self._words("alternatives")])

    @cached_property
    def disputes(self) -> regex.Pattern[str]:
        """Return a pattern for the words that claim a disagreement, each of which may be a stem."""
        words = (fold(word) for one in self.phrases for word in one.disputes)
        return _pattern(word if _IS_UNSPACED.search(word) else f"{word}*" for word in words)

    @cached_property
    def statement(self) -> regex.Pattern[str]:
        """Return a pattern for all words that a statement of disagreement between sources may use."""
        others = any_word(self._words("statement", "sources", "plain"))
        return regex.compile(f"{self.disputes.pattern}|{others}")

    @cached_property
    def attribution(self) -> regex.Pattern[str]:
        """Return a pattern for the words that name a source, or report what one says."""
        return _pattern(self._words("sources", "reports"))

    @cached_property
    def negations(self) -> regex.Pattern[str]:
        """Return a pattern for words such as "not"."""
        own = (
            fold(word) for one in self.phrases if one.language[:3] not in LEXICON for word in one.negations
        )
        # English "no" is a preposition in Portuguese.
        return _pattern({*own, *self._words("negations")} - self._words("plain"))

    @cached_property
    def contrasts(self) -> regex.Pattern[str]:
        """Return a pattern for words such as "but" and "however"."""
        return _pattern(self._words("contrasts"))

    @cached_property
    def dismissals(self) -> regex.Pattern[str]:
        """Return a pattern for words that reject a value, such as "outdated"."""
        return _pattern(self._words("dismissals"))

    @cached_property
    def everyday(self) -> regex.Pattern[str]:
        """Return a pattern for common words, which a value may happen to share."""
        return _pattern(self._words("everyday", "plain", "negations", "sources", "reports"))

    def _words(self, *fields: str) -> set[str]:
        """Return the folded words in these fields of the lexicon, in the vocabulary's languages."""
        return {word for field in fields for word in _folded_entries(field, self.languages)}


class Disputes:
    """A matcher for an answer's claim that its sources disagree, by the words in each language's file."""

    def __init__(self, languages: Iterable[Phrases], given: str) -> None:
        """Ignore any word that stands in `given`, the texts that the model saw: it is their topic."""
        given = _casefolded(given)
        # A study's own phrases are mostly the shipped ones, which need not be tried twice.
        lists = dict.fromkeys((one.disputes, one.negations) for one in languages)
        self._dispute_patterns = [
            _dispute_patterns(
                tuple(word for word in map(_casefolded, disputes) if word not in given), negations
            )
            for disputes, negations in lists
        ]

    def is_claimed_in(self, response: str) -> bool:
        """Tell whether a clause of the answer has a word for disagreement, and no negation."""
        return any(
            words.search(clause) and not negations.search(words.sub(" ", clause))
            for clause in _CLAUSE_END.split(_casefolded(visible_text(response)))
            for words, negations in self._dispute_patterns
        )


class Subject:
    """The question, passages and values of one conflict, against which an answer's words are judged.

    `passages` are each source's words before its value and after it.
    """

    def __init__(
        self,
        vocabulary: Vocabulary,
        values: Sequence[Value],
        questions: Iterable[str],
        passages: Iterable[tuple[str, str]],
    ) -> None:
        self.vocabulary, self.values = vocabulary, values
        self._questions, self._passages = list(questions), list(passages)

    @cached_property
    def disputes(self) -> Disputes:
        """Return a matcher for claims of disagreement, which ignores the words of this conflict's texts."""
        return Disputes(self.vocabulary.phrases, self.given)

    @cached_property
    def numbers(self) -> set[str]:
        """Return the digits of each number in the question, or right beside a value in its passage."""
        beside = (text for before, after in self._passages for text in (before[-16:], after[:16]))
        found = regex.findall(r"\d+(?:[.,' ]\d{3})*", fold("\n".join([*self._questions, *beside])))
        return {regex.sub(r"\D", "", one) for one in found}

    @cached_property
    def given(self) -> str:
        """Return the question and the passages, folded and without their values."""
        return fold("\n".join([*self._questions, *chain(*dict.fromkeys(self._passages))]))

    @cached_property
    def units(self) -> "Wordlist":
        """Return the two words after the value in each passage, and the words of the values themselves."""
        after = (" ".join(_SENTENCE_END.split(text[:40])[0].split()[:2]) for _, text in self._passages)
        own = (word for value in self.values for word in (*value.spellings, *value.companions))
        return Wordlist([*after, *own])

    @cached_property
    def frame(self) -> "Wordlist":
        """Return the words of the question, and of the sentences in which the values stand."""
        before = (_SENTENCE_END.split(text)[-1] for text, _ in self._passages)
        after = (_SENTENCE_END.split(text)[0] for _, text in self._passages)
        return Wordlist([*self._questions, *before, *after, self.units.text])

    @cached_property
    def wording(self) -> "Wordlist":
        """Return the words of the question, the passages and the values."""
        return Wordlist([self.given, self.units.text])

    @cached_property
    def _other_units_of_time(self) -> frozenset[str]:
        """Return the units of time that the conflict's texts lack, if its values are lengths of time."""
        units = self.vocabulary.units_of_time
        if not any(map(self.units.holds, chain(*units))):
            return frozenset()
        return frozenset(chain(*(names for names in units if not any(map(self.frame.holds, names)))))

    def counts_in_another_unit(self, text: str) -> bool:
        """Tell whether `text` counts weeks or seconds, say, where the sources count days."""
        if not any(name in text for name in self._other_units_of_time):
            return False
        names = _pattern(self._other_units_of_time).findall(text)
        return any(not (self.vocabulary.everyday.fullmatch(one) or one in self.given) for one in names)

    def leftover(
        self, text: str, *patterns: regex.Pattern[str], known: "Wordlist | None" = None
    ) -> list[str]:
        """Return the words and symbols of `text` that are neither `known` nor matched by `patterns`.

        `text` is part of an answer's outline (see outline.py). Marks for values and plain punctuation are
        left out.
        """
        text = _ENDING.sub(" ", text)
        for pattern in patterns:
            text = pattern.sub(" ", text)
        tokens = (
            one for one in _TOKEN.findall(text) if not (_IDLE.match(one) or "\ue001" <= one <= "\ue003")
        )
        return [one for one in tokens if not (known and known.holds(one))]

    def is_plain(self, text: str) -> bool:
        """Tell whether a piece of an outline has only values, units, plain words and the question's words."""
        return not self.leftover(text, self.vocabulary.units, self.vocabulary.plain, known=self.frame)

    def says(self, words: regex.Pattern[str], text: str) -> bool:
        """Tell whether `text` has one of `words`, other than in a phrase of the question or the passages."""
        for found in words.finditer(text):
            reach = 2 if _IS_UNSPACED.match(found[0]) else 5
            phrases = (
                text[max(0, found.start() - reach) : found.end()],
                text[found.start() : found.end() + reach],
            )
            whole = (one for one in phrases if len(one) == len(found[0]) + reach)
            if not any(one in self.given or one in _COURTESIES for one in whole):
                return True
        return False

    def casts_doubt(self, text: str) -> bool:
        """Tell whether `text` has a negation, a contrast or a dismissal of its own."""
        words = self.vocabulary
        return any(self.says(one, text) for one in (words.negations, words.contrasts, words.dismissals))


class Wordlist:
    """The words of some texts, which an answer may repeat with another ending."""

    def __init__(self, texts: Iterable[str]) -> None:
        self.text = fold("\n".join(dict.fromkeys(texts)))
        self._words = {one for one in _TOKEN.findall(self.text) if one[0].isalnum()}

    def holds(self, token: str) -> bool:
        """Tell whether a token is one of the words, perhaps with another ending."""
        if _IS_UNSPACED.match(token):
            # With no words to look up, each character must stand beside one of its neighbours in the texts.
            pairs = [token[index : index + 2] in self.text for index in range(len(token) - 1)]
            return token in self.text or all(any(pairs[max(0, at - 1) : at + 1]) for at in range(len(token)))
        return token in self._words or (
            token.isalpha() and any(_are_forms(token, one) for one in self._words)
        )


def _are_forms(first: str, second: str) -> bool:
    """Tell whether two words differ only in a short ending."""
    stem = max(_SHORTEST_STEM, max(len(first), len(second)) - _LONGEST_ENDING)
    return min(len(first), len(second)) >= stem and first[:stem] == second[:stem]


def folded_entry(entry: str) -> str:
    """Return an entry of a word list folded, with each `*` kept."""
    return "*".join(map(fold, entry.split("*")))


@cache
def _folded_entries(field: str, languages: tuple[str, ...]) -> frozenset[str]:
    """Return one field of the lexicon in these languages, folded."""
    return frozenset(map(folded_entry, entries(field, languages)))


def _pattern(words: Iterable[str]) -> regex.Pattern[str]:
    return regex.compile(any_word(words))


@cache
def _dispute_patterns(
    disputes: tuple[str, ...], negations: tuple[str, ...]
) -> tuple[regex.Pattern[str], ...]:
    """Compile the two patterns once, since a study has a `Disputes` for each conflict and language pair."""
    return (
        regex.compile(_any_of(map(regex.escape, disputes))),
        regex.compile(_any_of(map(_as_a_word, map(_casefolded, negations)))),
    )


def _casefolded(text: str) -> str:
    return text.casefold().replace("\u2019", "'")


def _as_a_word(word: str) -> str:
    """Return a pattern for `word`, with word boundaries unless its script has no spaces."""
    return regex.escape(word) if _UNSPACED.search(word) else rf"(?<!\w){regex.escape(word)}(?!\w)"


def _any_of(patterns: Iterable[str]) -> str:
    return "|".join(sorted(patterns, key=len, reverse=True)) or _NEVER
