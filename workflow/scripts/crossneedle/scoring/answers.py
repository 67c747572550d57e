"""Score every model's responses, and write answers.parquet."""

from collections.abc import Iterable, Sequence
from functools import cache, lru_cache
from pathlib import Path

import polars as pl
import regex

from crossneedle.corpus.conflicts.quantities import value_of
from crossneedle.corpus.phrases import PERSON, Phrases, shipped_files, shipped_phrases
from crossneedle.design.conflicts import ConflictExperiment
from crossneedle.design.experiment import Experiment, Spellings
from crossneedle.design.paper.spellings import surname_values
from crossneedle.domain.conflicts import Value
from crossneedle.domain.errors import UserError
from crossneedle.domain.observations import COLUMNS
from crossneedle.domain.vocabulary import SOURCE_LANGUAGE, Outcome
from crossneedle.io.languages import canonical
from crossneedle.scoring.denials import Phrase, beside_values
from crossneedle.scoring.disputes import Disputes
from crossneedle.scoring.outcomes import Scorer
from crossneedle.scoring.values import with_scales


class Scorers:
    """A study's scorer for each conflict."""

    def __init__(self, experiment: Experiment, spellings: Spellings) -> None:
        self._values = experiment.values(spellings)
        self._experiment = experiment
        given = experiment.given.conflicts if isinstance(experiment, ConflictExperiment) else ()
        self._wordings = {conflict.id: conflict.wordings for conflict in given}
        # Of an answer. The paper's surnames are found alike in every language.
        self.language_columns = ("prompt_language", "l1", "l2") if given else ()
        # The answers to one conflict are scored together.
        self._scorer = lru_cache(maxsize=64)(self._made)
        self._denials = cache(self._denials_in)
        self._disputes = lru_cache(maxsize=64)(self._disputes_in)
        self._affirmed = lru_cache(maxsize=64)(self._affirmed_in)

    def of(self, conflict: str, languages: Iterable[str] = ()) -> Scorer:
        """`languages` are those of an answer's question and sources, or else all of the study's."""
        spoken = frozenset(languages) if self._wordings else None
        return self._scorer(conflict, spoken or frozenset(self._experiment.phrases))

    def is_false_alarm(self, response: str, conflict: str, languages: Iterable[str]) -> bool:
        """Of an answer to sources that agree: it gives two values, or says that they disagree."""
        spoken = frozenset(languages)
        named = {mention.value for mention in self.of(conflict, spoken).remembered(response)}
        return len(named) > 1 or self._disputes(conflict, spoken).is_claimed_in(response)

    def check(self) -> None:
        for values in self._values.values():
            Scorer(values)

    def _made(self, conflict: str, languages: frozenset[str]) -> Scorer:
        wordings = {tag: one for tag, one in self._wordings.get(conflict, {}).items() if tag in languages}
        values = with_scales(self._values[conflict], wordings)
        return Scorer(values, self._denials(languages) - self._affirmed(conflict), languages, wordings)

    def _disputes_in(self, conflict: str, languages: frozenset[str]) -> Disputes:
        own = self._experiment.phrases
        wordings = self._wordings.get(conflict, {}).values()
        given = " ".join(text for one in wordings for text in (one.question, *one.passages))
        return Disputes(_with_shipped(languages or own, (own[tag] for tag in languages or own)), given)

    def _denials_in(self, languages: frozenset[str]) -> set[Phrase]:
        return _denials(languages, (one for tag, one in self._experiment.phrases.items() if tag in languages))

    def _affirmed_in(self, conflict: str) -> set[Phrase]:
        """Sources affirm. So where one has `si {person}`, as in Filipino, Swahili's `si` is no denial."""
        return beside_values(
            self._denials(frozenset(self._experiment.phrases)), self._experiment.affirmations(conflict)
        )


def score(response: str, x1: str | float, x2: str | float, language: str | None = None) -> Outcome:
    """Which of two values an answer gives: "x1", "x2", "both" or "none". Reasoning does not count.

    A value is a number, a date, or its spellings with `|` between them. The forms and the denials ("not X")
    of English apply, and those of `language` if it is given.
    """
    known = canonical(language) if language else None
    return _scorer(str(x1), str(x2), known).outcome(response, str(x1), str(x2))


@lru_cache(maxsize=256)
def _scorer(x1: str, x2: str, known: str | None) -> Scorer:
    preset = {value.id: value for value in surname_values({}, ())}
    values = [preset.get(text) or _value(text, known or SOURCE_LANGUAGE) for text in dict.fromkeys((x1, x2))]
    languages = [known] if known else []
    return Scorer(values, _denials(languages), languages, {}, known)


def _value(text: str, language: str) -> Value:
    spellings = [part.strip() for part in text.split("|") if part.strip()] or [text]
    # As a program writes it. It stood in no passage, so only its forms count.
    if regex.fullmatch(r"-?(?:0|[1-9]\d{0,17})(?:\.\d{0,17}[1-9])?", text, regex.ASCII):
        return Value(text, kind="number", quantity=text)
    try:
        return value_of(text, {language: spellings}, None)
    except UserError:
        return Value(text, tuple(spellings), kind="text")


def _denials(languages: Iterable[str], own: Iterable[Phrases] = ()) -> set[Phrase]:
    return {phrase.partition(PERSON)[::2] for one in _with_shipped(languages, own) for phrase in one.denials}


def _with_shipped(languages: Iterable[str], own: Iterable[Phrases]) -> list[Phrases]:
    """A model may answer in English whatever it is asked in."""
    codes = {SOURCE_LANGUAGE, *(language[:3] for language in languages)}
    return [*own, *map(shipped_phrases, shipped_files(codes))]


def write_answers(scorers: Scorers, queries: Path, responses: Sequence[Path], answers_out: Path) -> None:
    answers = pl.read_parquet(list(responses), glob=False).join(
        pl.read_parquet(queries, glob=False), on="query", validate="m:1", maintain_order="left"
    )
    scored_on = ["status", "category", "response", "x1", "x2", *scorers.language_columns]
    distinct = answers.filter(status="ok").select(scored_on).unique().sort("category")
    scores = [
        (
            scorers.of(conflict, languages).outcome(response, x1, x2),
            scorers.is_false_alarm(response, conflict, languages) if x1 == x2 else None,
        )
        for _, conflict, response, x1, x2, *languages in distinct.iter_rows()
    ]
    distinct = distinct.hstack(pl.DataFrame(scores, {"outcome": str, "false_alarm": bool}, orient="row"))
    columns = [*COLUMNS, *["side"] * answers["side"].is_not_null().any()]
    answers.join(distinct, on=scored_on, how="left", maintain_order="left").select(columns).write_parquet(
        answers_out
    )
