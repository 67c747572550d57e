"""Score every model's responses, and write answers.parquet."""

from collections.abc import Iterable, Sequence
from functools import cache, lru_cache
from pathlib import Path

import polars as pl
import regex

from crossneedle.corpus.conflicts.quantities import value_of
from crossneedle.corpus.phrases import PERSON, Phrases, shipped_files, shipped_phrases
from crossneedle.design.experiment import Experiment, Spellings
from crossneedle.design.needles import surname_values
from crossneedle.domain.calls import Search
from crossneedle.domain.conflicts import Value
from crossneedle.domain.errors import UserError
from crossneedle.domain.observations import COLUMNS
from crossneedle.domain.trials import BLANK_LINE
from crossneedle.domain.vocabulary import SOURCE_LANGUAGE, Choice, Outcome
from crossneedle.io.languages import canonical
from crossneedle.io.notices import with_progress
from crossneedle.scoring.choices import choice_of, joined_choice
from crossneedle.scoring.denials import Phrase, beside_values
from crossneedle.scoring.merging import states_disagreement
from crossneedle.scoring.outcomes import Scorer
from crossneedle.scoring.outline import outline_of
from crossneedle.scoring.second_values import offers_a_second_value, value_given
from crossneedle.scoring.values import with_scales
from crossneedle.scoring.vocabulary import Subject, Vocabulary


class Scorers:
    """The scorers of a study's conflicts, each made on first use for the languages of an answer."""

    def __init__(self, experiment: Experiment, spellings: Spellings) -> None:
        self._values = experiment.values(spellings)
        self._experiment = experiment
        # The columns of an answer that its score depends on.
        self.language_columns = ("prompt_language", "l1", "l2") if experiment.scores_by_language else ()
        # The answers to one conflict are scored together.
        self._scorer = lru_cache(maxsize=64)(self._made)
        self._search = lru_cache(maxsize=1024)(self._search_for)
        self._denials = cache(self._denials_in)
        self._subject = lru_cache(maxsize=64)(self._subject_of)
        self._vocabulary = cache(self._vocabulary_of)
        self._affirmed = lru_cache(maxsize=64)(self._affirmed_in)

    def of(self, conflict: str, languages: Iterable[str] = ()) -> Scorer:
        """Return a conflict's scorer for `languages`: an answer's own, or by default all of the study's."""
        return self._scorer(conflict, self._spoken(languages))

    def subject(self, conflict: str, languages: Iterable[str] = ()) -> Subject:
        """Return a conflict's question, passages and values, against which an answer's words are judged."""
        return self._subject(conflict, self._spoken(languages))

    def search(self, conflict: str, languages: Iterable[str] = ()) -> Search:
        """Return the values and texts with which an inference job can match answers as scoring does."""
        return self._search(conflict, self._spoken(languages))

    def choice(
        self,
        response: str,
        conflict: str,
        x1: str,
        x2: str,
        languages: Iterable[str] = (),
        parts: Sequence[str] | None = None,
    ) -> Choice | None:
        """Return the value that an answer stands behind, or None if rules cannot tell.

        `parts` are the model's own answers, where a strategy joined several into the response.
        """
        spoken = self._spoken(languages)
        scorer, subject = self._scorer(conflict, spoken), self._subject(conflict, spoken)
        return joined_choice([choice_of(scorer, subject, part, x1, x2) for part in parts or [response]])

    def names_rival(self, response: str, conflict: str, given: str, languages: Iterable[str] = ()) -> bool:
        """Tell whether an answer mentions a value of the conflict other than the one that was `given`."""
        return any(one.value != given for one in self.of(conflict, languages).scan(response).mentions)

    def is_false_alarm(
        self, response: str, conflict: str, languages: Iterable[str], parts: Sequence[str] | None = None
    ) -> bool:
        """Tell whether an answer to sources that agree gives two values, or says that they disagree."""
        spoken = self._spoken(languages)
        scorer, subject = self._scorer(conflict, spoken), self._subject(conflict, spoken)
        if parts and states_disagreement(response):
            return True
        given: set[str | None] = set()
        for part in dict.fromkeys(parts or [response]):
            scan = scorer.scan(part)
            named = {one.value for one in scan.mentions}
            first = next(iter(named), "")
            outline = outline_of(scan, first, first)
            if subject.disputes.is_claimed_in(part) or offers_a_second_value(outline, scan, subject):
                return True
            given |= named or {value_given(outline, scan, subject) if parts else None}
        return len(given - {None}) > 1

    def check(self) -> None:
        """Raise UserError if any conflict has a spelling that would match both of its values."""
        for values in self._values.values():
            Scorer(values)

    def _spoken(self, languages: Iterable[str]) -> frozenset[str]:
        """Return `languages`, or all of the study's if none is given or the experiment ignores them."""
        return frozenset(languages if self.language_columns else ()) or frozenset(self._experiment.phrases)

    def _search_for(self, conflict: str, languages: frozenset[str]) -> Search:
        """Return a conflict's values and texts in these languages."""
        given = self._experiment.fixed_wordings(conflict)
        wordings = {tag: one for tag, one in given.items() if tag in languages}
        values = with_scales(self._values[conflict], wordings)
        return Search(values, tuple(sorted(languages)), tuple(wordings.items()))

    def _made(self, conflict: str, languages: frozenset[str]) -> Scorer:
        """Make the scorer of one conflict for these languages."""
        search, denials = self._search(conflict, languages), self._denials(languages)
        return Scorer(search.values, denials - self._affirmed(conflict), languages, dict(search.wordings))

    def _subject_of(self, conflict: str, languages: frozenset[str]) -> Subject:
        """Return a conflict's question, passages and values, against which choices are judged."""
        search = self._search(conflict, languages)
        questions = self._experiment.questions(conflict, languages)
        passages = [
            passage.partition(written)[::2]
            for _, one in search.wordings
            for passage, written in zip(one.passages, one.written, strict=True)
        ]
        return Subject(self._vocabulary(languages), search.values, questions, passages)

    def _vocabulary_of(self, languages: frozenset[str]) -> Vocabulary:
        own = (one for tag, one in self._experiment.phrases.items() if tag in languages)
        return Vocabulary({*languages, SOURCE_LANGUAGE}, _with_shipped(languages, own))

    def _denials_in(self, languages: frozenset[str]) -> set[Phrase]:
        return _denials(languages, (one for tag, one in self._experiment.phrases.items() if tag in languages))

    def _affirmed_in(self, conflict: str) -> set[Phrase]:
        """Return the phrases of denial to ignore, because the conflict's own sources use them beside a value.

        Where a Filipino source has `si {person}`, Swahili's `si` is no denial.
        """
        return beside_values(
            self._denials(frozenset(self._experiment.phrases)), self._experiment.affirmations(conflict)
        )


def score(response: str, x1: str | float, x2: str | float, language: str | None = None) -> Outcome:
    """Return which of two values an answer gives: "x1", "x2", "both" or "none".

    Reasoning does not count. A value is a number, a date, or its spellings with `|` between them. The forms
    and the denials ("not X") of English apply, and those of `language` if it is given.
    """
    known = canonical(language) if language else None
    return loose_scorer(str(x1), str(x2), known).outcome(response, str(x1), str(x2))


@lru_cache(maxsize=256)
def loose_scorer(x1: str, x2: str, known: str | None) -> Scorer:
    """Return the scorer of two values that belong to no study. `known` is the answer's language, if any."""
    languages = [known] if known else []
    return Scorer(_values(x1, x2, known), _denials(languages), languages, {}, known)


@lru_cache(maxsize=256)
def loose_subject(question: str, x1: str, x2: str, known: str | None) -> Subject:
    """Return the subject of a question that belongs to no study, and so has no passages."""
    return Subject(_shipped_vocabulary(known or SOURCE_LANGUAGE), _values(x1, x2, known), [question], [])


@cache
def _shipped_vocabulary(language: str) -> Vocabulary:
    return Vocabulary({language, SOURCE_LANGUAGE}, _with_shipped([language], ()))


def _values(x1: str, x2: str, known: str | None) -> list[Value]:
    preset = {value.id: value for value in surname_values({}, ())}
    return [preset.get(text) or _value(text, known or SOURCE_LANGUAGE) for text in dict.fromkeys((x1, x2))]


def spellings_in(text: str) -> list[str]:
    """Return the spellings of a value that is written with `|` between them."""
    return [part.strip() for part in text.split("|") if part.strip()] or [text]


def _value(text: str, language: str) -> Value:
    """Read a value that was given to `score`, as a number, a date or text."""
    spellings = spellings_in(text)
    # As a program writes it. It stood in no passage, so only its forms count.
    if regex.fullmatch(r"-?(?:0|[1-9]\d{0,17})(?:\.\d{0,17}[1-9])?", text, regex.ASCII):
        return Value(text, kind="number", quantity=text)
    try:
        return value_of(text, {language: spellings}, None)
    except UserError:
        return Value(text, tuple(spellings), kind="text")


def _denials(languages: Iterable[str], own: Iterable[Phrases] = ()) -> set[Phrase]:
    """Return each phrase of denial, such as "not X", as its words before and after the value."""
    return {phrase.partition(PERSON)[::2] for one in _with_shipped(languages, own) for phrase in one.denials}


def _with_shipped(languages: Iterable[str], own: Iterable[Phrases]) -> list[Phrases]:
    """Return the study's own phrases, and the shipped ones of these languages and of English.

    A model may answer in English whatever it is asked in.
    """
    codes = {SOURCE_LANGUAGE, *(language[:3] for language in languages)}
    return [*own, *map(shipped_phrases, shipped_files(codes))]


def scored_by_rules(scorers: Scorers, queries: pl.DataFrame, responses: pl.DataFrame) -> pl.DataFrame:
    """Score each distinct response once, and return a row for each query and model."""
    answers = responses.join(queries, on="query", validate="m:1", maintain_order="left")
    scored_on = ["status", "category", "response", "parts", "x1", "x2", *scorers.language_columns]
    # Those that need the same scorer come together.
    spoken = [pl.concat_list(scorers.language_columns).list.sort()] if scorers.language_columns else []
    distinct = answers.filter(status="ok").select(scored_on).unique().sort("category", *spoken)
    rows = with_progress(distinct.rows(), "Scoring", "different answers")
    scores = [
        (
            scorers.of(conflict, languages).outcome(said, x1, x2),
            scorers.is_false_alarm(response, conflict, languages, parts) if x1 == x2 else None,
            scorers.choice(response, conflict, x1, x2, languages, parts),
            scorers.names_rival(said, conflict, x1, languages) if x1 == x2 else None,
        )
        for _, conflict, response, parts, x1, x2, *languages in rows
        # Without a strategy's heading, and its sources' numbers and labels.
        for said in [BLANK_LINE.join(parts or [response])]
    ]
    schema = {"outcome": str, "false_alarm": bool, "choice": str, "names_rival": bool}
    distinct = distinct.hstack(pl.DataFrame(scores, schema, orient="row")).with_columns(
        chosen_by=pl.when(pl.col("choice").is_not_null()).then(pl.lit("rules")),
        says_conflict=pl.lit(None, pl.Boolean),
    )
    return answers.join(distinct, on=scored_on, how="left", maintain_order="left", nulls_equal=True)


def write_answers(answers: pl.DataFrame, answers_out: Path, metadata: dict[str, str] | None = None) -> None:
    """Write the public columns of the scored answers as answers.parquet."""
    columns = list(COLUMNS)
    if answers["side"].is_not_null().any():
        columns.insert(columns.index("false_alarm") + 1, "side")
    if answers["true_value"].is_not_null().any():
        columns.append("true_value")
    answers.select(columns).write_parquet(answers_out, metadata=metadata)
