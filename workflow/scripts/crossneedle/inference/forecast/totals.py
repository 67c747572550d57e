"""Estimate what all of a study's answers cost, stored or not, from the forecast of a sample of its facts."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Self

from crossneedle.config.conflicts import LayoutCounts
from crossneedle.config.schema import Study
from crossneedle.corpus.model import Corpus
from crossneedle.domain.conflicts import Conflict, ConflictSet
from crossneedle.domain.errors import UserError
from crossneedle.inference.forecast.build import Forecast
from crossneedle.inference.forecast.rows import ForecastRow
from crossneedle.inference.stages.listing import ANSWERS, JUDGE, STEPS, Stage
from crossneedle.io.notices import notice

_QUERIES_SAMPLED, _FEWEST_FACTS_SAMPLED = 6000, 4
# A language pair has so many times the queries of one language's controls.
_CONTROLS_TO_A_PAIR = 4


@dataclass(frozen=True)
class Bill:
    """Some calls, their prompts' tokens, and what those of the models with a price cost."""

    calls: float
    prompt_tokens: float
    usd: float | None

    @classmethod
    def of(cls, rows: list[ForecastRow]) -> Self:
        """Return the sum of a forecast's rows, with what their stored calls have cost."""
        prices = [row.usd + (row.usd_paid or 0) for row in rows if row.usd is not None]
        calls, tokens = sum(row.queries for row in rows), sum(row.prompt_tokens for row in rows)
        return cls(calls, tokens, sum(prices) if prices else None)

    def times(self, factor: float) -> Self:
        """Return the bill of `factor` times as many such calls."""
        return type(self)(self.calls * factor, self.prompt_tokens * factor, self.usd and self.usd * factor)


@dataclass(frozen=True)
class StudyBill:
    """What a study of the facts at hand costs."""

    # The answers of all models, with the controls and the steps of each strategy.
    answers: Bill
    # The most that a judge would add, if there is one.
    judge: Bill | None


def study_bill(study: Study, corpus: Corpus, files: Mapping[str, str]) -> StudyBill | None:
    """Return the cost of asking all of the study's facts, whatever the store holds. No model is called.

    If the study cannot be forecast yet, give notice of the reason and return None.
    """
    try:
        return _scaled_forecast(study, corpus, files)
    except UserError as error:
        notice(f"The cost is not known. {error}")
        return None


def _scaled_forecast(study: Study, corpus: Corpus, files: Mapping[str, str]) -> StudyBill:
    """Return the forecast of a sample of the facts, scaled to them all."""
    facts = corpus.conflicts
    sample = _sample(study, facts)
    forecast = Forecast(study, replace(corpus, conflicts=sample), files)
    growth = _queries(study, facts.conflicts) / _queries(study, sample.conflicts) if sample != facts else 1

    def bill(*stages: Stage) -> Bill:
        rows = [
            row
            for stage in stages
            for model in stage.models(study)
            if not study.model_catalog[model].frozen
            for row in forecast.work(stage, model).forecast()
            if row.task == stage.kind
        ]
        return Bill.of(rows).times(growth)

    return StudyBill(bill(STEPS, ANSWERS), bill(JUDGE) if study.judge else None)


def _sample(study: Study, facts: ConflictSet) -> ConflictSet:
    """Return some of the facts, enough to fill a haystack, and with every language pair that any has."""
    each = study.queries_per_model(LayoutCounts.of_facts(1))
    count = max(_QUERIES_SAMPLED // each, _FEWEST_FACTS_SAMPLED, *study.conflicts_per_haystack)
    kept = list(facts.limited({one.id for one in facts.conflicts}, count, study.seed).conflicts)
    for needed in map(set, (*study.language_pairs(), *zip(study.question_languages))):
        if not any(one.wordings.keys() >= needed for one in kept):
            kept += [one for one in facts.conflicts if one.wordings.keys() >= needed][:1]
    return facts.limited({one.id for one in kept}, None, study.seed)


def _queries(study: Study, facts: Iterable[Conflict]) -> int:
    """Return a number in proportion to the queries about these facts, each in the languages that it has."""
    pairs, languages = list(map(set, study.language_pairs())), set(study.languages)
    held = (languages if study.translator else languages & one.wordings.keys() for one in facts)
    return sum(len(own) + _CONTROLS_TO_A_PAIR * sum(pair <= own for pair in pairs) for own in held)
