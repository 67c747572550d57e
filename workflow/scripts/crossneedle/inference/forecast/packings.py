"""Estimate what a study would cost with different numbers of facts in each haystack.

A haystack is a prompt's documents. A fact, or conflict, is a question on which two of them disagree.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from crossneedle.config.base import Entry
from crossneedle.config.schema import Study
from crossneedle.corpus.model import Corpus
from crossneedle.corpus.translation.missing import with_stand_ins
from crossneedle.design.experiment import Files
from crossneedle.design.study import Design, experiment_of
from crossneedle.domain.calls import Call, Limits
from crossneedle.domain.factors import PROMPT
from crossneedle.domain.trials import Trial
from crossneedle.inference.backends.inspection import inspector_of
from crossneedle.inference.forecast.counting import estimating
from crossneedle.inference.protocol import in_prefix_order
from crossneedle.inference.shards import distinct

FULL_PACK = 24
_TRIED = (1, 3, 6, 12, FULL_PACK)
# The cost of more conflicts than these is scaled from these.
_SAMPLE = 96
# Under this, packing is not worth its doubts.
_WORTH_SAYING = 2


@dataclass(frozen=True)
class PackingCost:
    """The cost of one fact in one replicate, over all of the study's conditions."""

    tokens: float  # computed, for each model
    usd: float | None  # for all models that have a price


def costs_by_packing(study: Study, corpus: Corpus, files: Files) -> dict[int, PackingCost]:
    """Return the cost of a fact for each `conflicts_per_haystack` that is worth trying."""
    levels = (1,) if study.depths or study.variants else sorted({*_TRIED, *study.conflicts_per_haystack})
    return {most: _cost(study, corpus, files, most) for most in levels}


def packing_advice(study: Study, corpus: Corpus, files: Files) -> Iterator[str]:
    """Yield a sentence that suggests `conflicts_per_haystack`, if that would at least halve the tokens."""
    could_be_packed = study.conflict_source.can_be_packed and not study.depths and not study.variants
    if not could_be_packed or study.is_packed or not any(study.sizes):
        return
    alone, packed = (_cost(study, corpus, files, most) for most in (1, FULL_PACK))
    if alone.tokens >= _WORTH_SAYING * packed.tokens:
        money = f", and cost about {packed.usd / alone.usd:.0%} as much" if alone.usd and packed.usd else ""
        yield (
            f"With `conflicts_per_haystack: {FULL_PACK}`, these questions would take about "
            f"{alone.tokens / packed.tokens:.0f} times fewer computed tokens{money}. Its haystacks are "
            "others, so no stored answer would serve, and the gap can differ: "
            "see docs/guides/plan-a-study.md."
        )


def _cost(study: Study, given: Corpus, files: Files, most: int) -> PackingCost:
    """Return the cost of one fact when a haystack holds up to `most` facts, estimated from a sample."""
    sample = given.conflicts.limited({one.id for one in given.conflicts.conflicts}, _SAMPLE, study.seed)
    corpus = with_stand_ins(replace(given, conflicts=sample), study)
    settings = study.design.model_copy(update={"conflicts_per_haystack": (most,), "replicates": 1})
    design = Design(settings, corpus, experiment_of(settings).read(settings, corpus, files))
    prices = [
        cost
        for entry in map(study.model_catalog.__getitem__, study.models)
        if (pricing := inspector_of(entry).pricing())
        and (cost := pricing.cost(_calls(design, entry), pricing.mode)) is not None
    ]
    count = len(sample.conflicts)
    return PackingCost(estimating(None).tree(_calls(design)) / count, sum(prices) / count if prices else None)


def _calls(design: Design, entry: Entry | None = None) -> list[Call]:
    """Return the design's distinct calls in prefix order, with the entry's answer budgets if it is given."""

    def calls(trial: Trial) -> Iterator[Call]:
        task, few = design.task_of(trial), design.expects_few_tokens(trial)
        limits = Limits(entry.budget_for(trial.condition[PROMPT.name], few) if entry else 0, None)
        for documents in task.strategy.readings(design.haystack(trial).documents):
            prompt = design.prompt(trial, documents=documents)
            yield Call(prompt.digest, prompt.context, prompt.ending, limits, lead=prompt.lead)

    return in_prefix_order(distinct(call for trial in design.trials() for call in calls(trial)))
