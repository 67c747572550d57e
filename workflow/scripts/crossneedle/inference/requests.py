"""A model's requests: the design's queries as that model is asked them."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import polars as pl

from crossneedle.config.base import Entry
from crossneedle.config.local import LocalEntry
from crossneedle.core.templates import framed, stop_rule
from crossneedle.design.facts import reader_facts
from crossneedle.design.haystacks import Haystack
from crossneedle.design.study import Design, recipe_of
from crossneedle.inference.hub import resolve_revision
from crossneedle.inference.protocol import Model, Request
from crossneedle.store.answers import Limits
from crossneedle.store.keys import Identity


def identify(model_id: str, entry: Entry, store: Path, kind: str = "answer") -> Identity:
    """Asks the hub only for a model whose revision the store does not yet remember."""
    revision = resolve_revision(entry, store) if isinstance(entry, LocalEntry) else None
    return Identity(kind, entry.backend, entry.name, revision, entry.keyed_settings(model_id))


def keys_and_limits(model: Model, queries: pl.DataFrame) -> list[tuple[str, Limits]]:
    """Of each row of `queries`, with no prompt rendered."""
    entry = model.entry
    prompts = queries["prompt"].unique().to_list()
    limits = {prompt: Limits(entry.budget_for(prompt), entry.max_model_len) for prompt in prompts}
    return [
        (model.identity.key(prompt_digest, stop_rule(prompt, entry.template)), limits[prompt])
        for prompt, prompt_digest in queries.select("prompt", f"{entry.template}_digest").iter_rows()
    ]


def requests_for(
    model: Model, design: Design, queries: pl.DataFrame
) -> Iterator[tuple[Mapping[str, Any], Request]]:
    """Each row of `queries` with its request. Two sizes may give one prompt, and so one key."""
    template = model.entry.template
    haystack: Haystack | None = None
    facts: dict[str, Any] = {}
    for row, (key, limits) in zip(
        queries.iter_rows(named=True), keys_and_limits(model, queries), strict=True
    ):
        recipe = recipe_of(row)
        if haystack is None or haystack.recipe != recipe:
            haystack = design.haystack(recipe)
            facts = reader_facts(haystack) if model.entry.backend == "simulated" else {}
        asked = (row["prompt"], row["prompt_language"])
        question = framed(design.question(haystack, *asked), template)
        stop = stop_rule(row["prompt"], template)
        yield row, Request(key, haystack.parts, question, limits, stop, facts and facts | {"asked": asked})
