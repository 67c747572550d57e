"""Copy what a study asked of one model out of a store that other studies may share."""

from collections.abc import Iterator
from pathlib import Path

import polars as pl

from crossneedle.config.local import LocalEntry
from crossneedle.design.handover import line_id
from crossneedle.design.study import Design
from crossneedle.domain.trials import Trial
from crossneedle.inference.attention.probes import Probes
from crossneedle.inference.margins import margin_calls, margin_queries
from crossneedle.inference.protocol import Model
from crossneedle.inference.requests import keys_and_limits, request_for, split_plain
from crossneedle.inference.steps import Steps
from crossneedle.inference.store.answers import Answers
from crossneedle.inference.store.revisions import remember


def copy_records(model: Model, design: Design, queries: pl.DataFrame, store: Path, *, probed: bool) -> None:
    plain, stepped = split_plain(model, queries)
    answers, steps = Answers(model.store, model.identity).refresh(), Steps(model, design)
    trials = [Trial.of_row(row) for row in stepped.iter_rows(named=True)]
    keys = {key for key, _ in keys_and_limits(model, plain)}
    answers.copy(keys | {call.key for trial in trials for call in steps.calls(trial)}, store)
    if steps.translated:
        steps.translated.copy(
            {call.key for one in trials for call in steps.translations(one).values()}, store
        )
    margins = filter(None, margin_calls(model, margin_queries(model, plain), answers))
    Answers(model.store, model.margin_identity).copy({call.key for call in margins}, store)
    if probed:
        probes = Probes(model, design, queries)
        for kind, records in probes.stored.items():
            records.copy({call.key for _, call in probes.calls(kind)}, store)
    # So that the keys are found with no hub, and whatever has been pushed there since.
    for one in filter(None, [model, model.translator]):
        if isinstance(one.entry, LocalEntry) and one.identity.revision:
            remember(store, one.entry.name, one.entry.revision, one.identity.revision)


def answer_lines(model: Model, design: Design) -> Iterator[dict[str, str]]:
    """A user's own system's answers, for `backend: file`. Its records are of no use without its code."""
    answers, seen = Answers(model.store, model.identity).refresh(), set()
    for trial in design.trials():
        for documents in design.task_of(trial).readings(design.haystack(trial).documents):
            call, query_id = request_for(model, design, trial, documents), line_id(design, trial, documents)
            if query_id not in seen and (reply := answers.settled(call.key, call.limits)) and reply.text:
                seen.add(query_id)
                yield {"query_id": query_id, "response": reply.text}
