"""A model's requests: the design's queries as that model is asked them."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import polars as pl

from crossneedle.config.base import Entry
from crossneedle.design.handover import arguments_digest, line_id
from crossneedle.design.reader_facts import reader_facts
from crossneedle.design.study import Design
from crossneedle.domain.calls import AnswerPayload, Call, Limits
from crossneedle.domain.tasks import stop_rule
from crossneedle.domain.trials import Document, Trial
from crossneedle.inference.backends.inspection import inspector_of
from crossneedle.inference.protocol import Model
from crossneedle.inference.releases import Revision, frozen_identity, successor
from crossneedle.inference.store.checks import Checks
from crossneedle.inference.store.keys import Identity
from crossneedle.io.notices import notice

Row = Mapping[str, Any]


def identify(model_id: str, entry: Entry, store: Path, kind: str = "answer") -> Identity:
    """Asks the hub only for a model whose revision the store does not yet remember."""
    identity = declared_identity(model_id, entry, kind)
    if entry.frozen and entry.system:
        identity = frozen_identity(entry, store, identity)
    else:
        identity = inspector_of(entry).identity(identity, store)
    return Checks(store, identity).generations()[0] if entry.can_change_unnoticed else identity


def declared_identity(model_id: str, entry: Entry, kind: str) -> Identity:
    """As much of an identity as the entry itself tells."""
    return Identity(kind, entry.backend, entry.name, None, entry.keyed_settings(model_id))


def as_it_stands(model_id: str, entry: Entry, store: Path, rivals: Mapping[Revision, bool]) -> Entry:
    """The entry, frozen if a newer revision of its system has taken its place."""
    if (newer := successor(entry, store, declared_identity(model_id, entry, "answer"), rivals)) is None:
        return entry
    notice(
        f"{model_id} counts as frozen, and is not called: its system has since been listed or asked with "
        f"{newer}. Add `frozen: true` to its entry, or give it a new `revision` to ask today's system."
    )
    return entry.model_copy(update={"frozen": True})


def split_plain(model: Model, queries: pl.DataFrame) -> tuple[pl.DataFrame, pl.DataFrame]:
    """The queries that are one call, whose key follows from their row, and those that `steps` must render."""
    plain = (pl.col("strategy") == "direct") & (model.entry.receives == "prompt")
    return queries.filter(plain), queries.filter(~plain)


def keys_and_limits(model: Model, queries: pl.DataFrame) -> list[tuple[str, Limits]]:
    """Of each of these plain queries, with no prompt rendered."""
    entry = model.entry
    prompts = queries.select("prompt", "short").unique().iter_rows()
    limits = {name: Limits(entry.budget_for(name, short), entry.max_model_len) for name, short in prompts}
    rows = queries.select("prompt", "short", f"{entry.template}_digest").iter_rows()
    return [
        (model.identity.key(prompt_digest, stop_rule(short, entry.template)), limits[prompt])
        for prompt, short, prompt_digest in rows
    ]


def requests_for(model: Model, design: Design, queries: pl.DataFrame) -> Iterator[tuple[Row, Call]]:
    """Each of these plain queries with its request. Two sizes may give one prompt, and so one key."""
    for row in queries.iter_rows(named=True):
        trial = Trial.of_row(row)
        yield row, request_for(model, design, trial, design.haystack(trial).documents)


def request_for(model: Model, design: Design, trial: Trial, documents: tuple[Document, ...]) -> Call:
    """The trial's question about `documents`, which are its own, some of them, or their translations."""
    entry, short = model.entry, design.task_of(trial).short
    limits = Limits(entry.budget_for(trial.condition["prompt"], short), entry.max_model_len)
    if entry.receives == "documents":
        key, texts = (
            model.identity.key(arguments_digest(design, trial, documents)),
            (one.text for one in documents),
        )
        marks = AnswerPayload(documents=tuple((one.language, one.label) for one in documents))
        return Call(key, tuple(texts), design.question(trial), limits, payload=marks)
    prompt, stop = design.prompt(trial, entry.template, documents), stop_rule(short, entry.template)
    facts = reader_facts(design, trial, documents) if entry.is_simulated else {}
    key = model.identity.key(prompt.digest, stop)
    payload = AnswerPayload(reader_facts=facts)
    call = Call(key, prompt.context, prompt.ending, limits, stop, payload, prompt.lead)
    if entry.receives == "query_id":
        query_id = line_id(design, trial, documents)
        return replace(call, key=model.identity.key(query_id), payload=AnswerPayload(query_id=query_id))
    return call
