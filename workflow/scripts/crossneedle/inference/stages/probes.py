"""The stages that look inside a model: what its heads attend to, and what changes when they cannot.

Each probe follows from a stored answer that names the value of one of two sources, which is the winning
value. The answer's fork is the place where it begins to name that value.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import polars as pl
from numpy.typing import NDArray

from crossneedle.design.study import Design
from crossneedle.domain.calls import AttentionPayload, Call, Fork, Head, KnockoutPayload, Limits, Reply, Spans
from crossneedle.domain.factors import Condition
from crossneedle.domain.hashing import canonical_json, draw
from crossneedle.domain.strategies import DIRECT
from crossneedle.domain.trials import Trial
from crossneedle.inference.forecast.rows import Forecaster, ForecastRow
from crossneedle.inference.plans import Plan
from crossneedle.inference.protocol import Model
from crossneedle.inference.queries import QueryRow, by_layout, plain_calls
from crossneedle.inference.stages.answers import QueryAnswers
from crossneedle.inference.stages.listing import ANSWERS
from crossneedle.inference.stages.margins import fork_searches
from crossneedle.inference.stages.work import StageWork
from crossneedle.inference.store.answers import Answers
from crossneedle.inference.store.keys import ATTENTION, KNOCKOUT, PROBES
from crossneedle.scoring.forks import fork_in, sides_named

# Whom a knock-out hides the winning value from, in the order of its reply's texts.
ARMS = ("none", "chosen", "random")
_SHARE_CHOSEN = 0.05


@dataclass(frozen=True)
class Probe:
    """A stored answer that names one value, with what is needed to look inside the model as it gave it."""

    row: QueryRow
    answer: Call
    text: str  # of the stored answer
    winner: int  # the source whose value it names
    fork: Fork
    # For each source, where its value stands in the last message.
    spans: Spans

    @property
    def condition(self) -> Condition:
        """Return the condition of the answer's query."""
        return Condition(self.row)


class ProbeWork(StageWork):
    """One model's attention records or knock-outs, by the stage's kind. The analysis reads its `probes`."""

    @cached_property
    def _answers(self) -> QueryAnswers:
        return self.inputs.work_as(QueryAnswers, ANSWERS, self.model_id)

    @cached_property
    def model(self) -> Model:
        """Return the answering model with the identity under which this kind of probe is stored."""
        return _as_kind(self._answers.model, self.stage.kind)

    @cached_property
    def probes(self) -> "Probes":
        """Return the probes of all of the model's answers."""
        return Probes(self._answers.model, self.inputs.design, self._answers.queries)

    def calls(self) -> list[Call]:
        """Return the call of each stored answer that can be probed."""
        return [call for _, call in self.probes.calls(self.stage.kind)]

    def plan(self, plan: Plan, last_round: Plan | None) -> None:
        """Write shards of the missing probes, or an empty plan for a model that did not finish."""
        if self.inputs.is_left_out(self.model_id):
            plan.write_empty()
        else:
            super().plan(plan, last_round)

    def missing(self) -> list[list[Call]]:
        """Return the probes' calls that the store lacks, by layout."""
        calls = self.probes.calls(self.stage.kind)
        return by_layout((probe.row, call) for probe, call in calls if self.is_missing(call))

    def forecast(self) -> Iterator[ForecastRow]:
        """Yield a row for each size. An answer that is not yet stored is taken to name one value."""
        for size in self._answers.forecast_by_size:
            probes = Probes(self._answers.model, self.inputs.design, size.plain)
            calls, unknown = [call for _, call in probes.calls(self.stage.kind)], probes.unanswered
            if self.stage.kind == KNOCKOUT and not calls:
                # Knock-outs take half of the answers.
                unknown = [*unknown[::2], *(one.answer for one in probes.all if not probes.chooses(one))]
            if calls or unknown:
                row = Forecaster(self.model, self._answers.counter).row([*calls, *unknown], size.row.size)
                yield replace(row, counted="estimated")


def _as_kind(model: Model, kind: str) -> Model:
    """Return the model with the identity under which one kind of probe is stored."""
    return replace(model, identity=replace(model.identity, kind=kind), records_margin=False)


class Probes:
    """One model's probes: which answers have one, their calls, and what the store holds of those."""

    def __init__(self, model: Model, design: Design, queries: pl.DataFrame) -> None:
        self._design, self._queries = (
            design,
            queries.filter(haystack="bilingual_conflict", strategy=DIRECT.name),
        )
        self._model = model
        self.models = {kind: _as_kind(model, kind) for kind in PROBES}
        self.stored = {kind: Answers(one.store, one.identity).refresh() for kind, one in self.models.items()}
        clusters = sorted(
            set(self._queries["cluster"]), key=lambda one: draw(design.settings.seed, "half", one)
        )
        self._choosing = set(clusters[: len(clusters) // 2])
        # The calls of the answers that are still to come, each of which may be probed.
        self.unanswered: list[Call] = []
        self.all = list(self._found())

    def chooses(self, probe: Probe) -> bool:
        """Tell whether the probe is in the half used to choose heads. The other half is used to test them."""
        return probe.row["cluster"] in self._choosing

    def attention_call(self, probe: Probe) -> Call:
        """Return the call that records the attention to both values at the answer's fork."""
        variant = canonical_json([probe.fork.before, probe.fork.ways, probe.spans])
        return replace(
            probe.answer,
            key=self.models[ATTENTION].identity.key(probe.answer.key, variant),
            limits=Limits(0, probe.answer.limits.window),
            payload=AttentionPayload(probe.spans, probe.fork),
        )

    def attention(self, probe: Probe) -> NDArray[np.float64] | None:
        """Return the stored attention to the winning and the losing value, by layer and head, or None."""
        reply = self.reply(ATTENTION, self.attention_call(probe))
        return np.array(reply.details["attention"])[[probe.winner, 1 - probe.winner]] if reply else None

    def reply(self, kind: str, call: Call) -> Reply | None:
        """Return the stored reply to a probe's call of one kind, or None unless it is `ok`."""
        reply = self.stored[kind].settled(call.key, call.limits)
        return reply if reply and reply.status == "ok" else None

    @cached_property
    def heads(self) -> dict[Condition, tuple[list[Head], list[Head]]]:
        """Return for each condition the chosen heads, which favour the winning value most, and all others."""
        totals: dict[Condition, NDArray[np.float64] | float] = defaultdict(float)
        for probe in filter(self.chooses, self.all):
            if (attention := self.attention(probe)) is not None:
                totals[probe.condition] += attention[0] - attention[1]
        found = {}
        for condition, leads in totals.items():
            ranked = sorted(np.ndenumerate(np.asarray(leads)), key=lambda one: -one[1])
            heads, count = (
                [(layer, head) for (layer, head), _ in ranked],
                max(1, round(_SHARE_CHOSEN * len(ranked))),
            )
            found[condition] = sorted(heads[:count]), sorted(heads[count:])
        return found

    def knockouts(self) -> Iterator[tuple[Probe, Call]]:
        """Yield each probe of the test half, with the call that hides its value from the chosen heads.

        Each answer has random heads of its own to compare with, so that no one draw's luck decides.
        """
        for probe in self.all:
            if not self.chooses(probe) and probe.condition in self.heads:
                chosen, others = self.heads[probe.condition]
                luck = np.random.default_rng(draw(self._design.settings.seed, probe.answer.key))
                random = [others[at] for at in sorted(luck.permutation(len(others))[: len(chosen)])]
                payload = KnockoutPayload((probe.spans[probe.winner],), ((), tuple(chosen), tuple(random)))
                # An arm that runs out of the budget counts as changed, so the budget is part of the key.
                hidden = {"spans": payload.spans, "heads": payload.heads}
                variant = canonical_json([hidden, probe.answer.limits.answer_budget])
                key = self.models[KNOCKOUT].identity.key(probe.answer.key, variant)
                yield probe, replace(probe.answer, key=key, payload=payload)

    def calls(self, kind: str) -> list[tuple[Probe, Call]]:
        """Return each probe that has a call of this kind, with that call."""
        return (
            [(one, self.attention_call(one)) for one in self.all]
            if kind == ATTENTION
            else [*self.knockouts()]
        )

    def _found(self) -> Iterator[Probe]:
        """Yield a probe for each stored answer that names one value, and note the answers still to come."""
        answers = Answers(self._model.store, self._model.identity).refresh()
        asked = plain_calls(self._model, self._design, self._queries)
        forks = fork_searches(self._model, self._design, self._queries)
        for (row, call), sought in zip(asked, forks, strict=True):
            if (reply := answers.settled(call.key, call.limits)) is None:
                self.unanswered += [] if answers.failure(call.key) else [call]
                continue
            named = list(sides_named(sought, reply.text))
            fork, spans = fork_in(sought, reply.text), self._spans(Trial.of_row(row), call)
            if reply.status == "ok" and fork and len(named) == 1 and all(spans):
                yield Probe(row, call, reply.text, named[0], fork, spans)

    def _spans(self, trial: Trial, call: Call) -> Spans:
        """Return for each source the character ranges of its value in the call's last message."""
        haystack, wordings = self._design.haystack(trial), self._design.conflict(trial).wordings
        # A template may put a piece before the documents.
        first, spans = len(call.context) - len(haystack.documents), []
        for side, source in enumerate(haystack.sources):
            place, passage = first + haystack.documents.index(source.document), source.document.passage or ""
            start = sum(map(len, call.context[:place])) + call.context[place].index(passage)
            value = re.escape(wordings[source.document.language].written[side])
            found = re.finditer(rf"(?<!\d){value}(?!\d)", passage)
            spans.append(tuple((start + one.start(), start + one.end()) for one in found))
        return tuple(spans)
