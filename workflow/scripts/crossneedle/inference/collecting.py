"""Gather a model's answers to the study's queries from the store."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import polars as pl

from crossneedle.core.errors import UserError
from crossneedle.core.files import read_json, write_json
from crossneedle.inference.margins import margin_keys_and_limits, margin_queries, margin_table
from crossneedle.inference.protocol import Model
from crossneedle.inference.requests import keys_and_limits
from crossneedle.inference.shards import parse_model
from crossneedle.store.answers import Answers, Limits, Reply
from crossneedle.store.keys import Identity

_TOKEN_COUNTS = ("prompt_tokens", "cached_tokens", "answer_tokens")
_DESCRIBED = ("engine", "device", "dtype", "window", "served_model")


def collect_answers(plan: Path, queries_file: Path, responses_out: Path, description_out: Path) -> None:
    planned = read_json(plan / "plan.json")
    if "problem" in planned:
        raise UserError(planned["problem"])
    model, queries = parse_model(planned["model"]), pl.read_parquet(queries_file, glob=False)
    replies = _stored(model, model.identity, keys_and_limits(model, queries))
    measured = margin_queries(model, queries)
    margins = margin_table(
        measured, _stored(model, model.margin_identity, margin_keys_and_limits(model, measured))
    )
    responses = pl.DataFrame(
        [
            queries["query"],
            pl.Series("status", [reply.status for reply in replies]),
            # Parquet cannot hold half a surrogate pair, which a server can send.
            pl.Series("response", [reply.text.encode(errors="replace").decode() for reply in replies]),
            *(
                pl.Series(name, [getattr(reply, name) for reply in replies], pl.Int64)
                for name in _TOKEN_COUNTS
            ),
        ]
    )
    simulated = model.entry.backend == "simulated"
    responses.join(margins, on="query", how="left", maintain_order="left").with_columns(
        model=pl.lit(model.id), origin=pl.lit(model.entry.origin, pl.String), simulated=pl.lit(simulated)
    ).write_parquet(responses_out)

    seen = {
        name: {reply.details[name] for reply in replies if reply.details.get(name)} for name in _DESCRIBED
    }
    if model.entry.backend == "openai":
        seen |= _sent(replies)
    description = model.identity.declared | {
        "id": model.id,
        "origin": model.entry.origin,
        "simulated": simulated,
        "template": model.entry.template,
        "answered_with": {name: _in_order(values) for name, values in seen.items() if values},
    }
    del description["kind"]
    write_json(description_out, description)


def _stored(model: Model, identity: Identity, wanted: Sequence[tuple[str, Limits]]) -> list[Reply]:
    records = Answers(model.store, identity).refresh()
    replies = [reply for asked in wanted if (reply := records.settled(*asked))]
    if lost := len(wanted) - len(replies):
        raise UserError(
            f"The store at {model.store} has lost {lost:,} {identity.kind}s of {model.id}.\n"
            "Put it back if it was moved. Otherwise run again, and they will be asked again."
        )
    return replies


def _sent(replies: Sequence[Reply]) -> dict[str, set[Any]]:
    """What the requests to an API held, which differs from the entry where a model turns our choice down."""
    # Only a completion has a tier. A prompt that was never sent, or was rejected, was not sampled either.
    answered = [
        reply.details for reply in replies if "tier" in reply.details and "error" not in reply.details
    ]
    sent = {
        "temperature": {details.get("temperature", "provider's default sampling") for details in answered}
    }
    if any("reasoning_effort" in details for details in answered):
        sent["reasoning_effort"] = {
            details.get("reasoning_effort", "provider's default") for details in answered
        }
    return sent


def _in_order(values: set[Any]) -> list[Any]:
    return sorted(values, key=lambda value: (isinstance(value, str), value))
