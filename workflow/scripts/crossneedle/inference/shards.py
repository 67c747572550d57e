"""A shard: the requests of one job, in a file that holds all that the job needs."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import Annotated, Any, NamedTuple

from pydantic import Field, TypeAdapter

from crossneedle.config.entries import dump_entry, parse_entry
from crossneedle.domain.calls import AnswerPayload, Call, ForkSearch, Limits, Message, Payload
from crossneedle.domain.hashing import digest
from crossneedle.inference.environments import borrow, lendable
from crossneedle.inference.protocol import Model, unshared_pieces
from crossneedle.inference.store.keys import Identity
from crossneedle.io.files import read_json, write_json

# Near enough to balance shards and to size their jobs, in any script and with no tokenizer.
_BYTES_PER_TOKEN = 4
_FORKS = TypeAdapter(list[ForkSearch])
_PAYLOADS: TypeAdapter[list[Payload]] = TypeAdapter(list[Annotated[Payload, Field(discriminator="kind")]])


def dump_model(model: Model) -> dict[str, Any]:
    return {
        "id": model.id,
        "entry": dump_entry(model.entry),
        "identity": model.identity.declared,
        "store": str(model.store),
        "study": model.study,
        "budget_usd": model.budget_usd,
        "records_margin": model.records_margin,
        "translator": model.translator and dump_model(model.translator),
        "spellings": model.spellings,
    }


def parse_model(saved: dict[str, Any]) -> Model:
    return Model(
        saved["id"],
        parse_entry(saved["entry"]),
        Identity(**saved["identity"]),
        Path(saved["store"]),
        saved["study"],
        budget_usd=saved["budget_usd"],
        records_margin=saved["records_margin"],
        translator=saved["translator"] and parse_model(saved["translator"]),
        spellings=saved["spellings"],
    )


class Recheck(NamedTuple):
    """A sample that is asked again first. Its shard holds all of the model's calls, in case it differs."""

    check: str  # an id in the store's checks
    keys: Sequence[str]


@dataclass(frozen=True)
class Shard:
    model: Model
    requests: Sequence[Call]
    label: str  # for its progress bar
    recheck: Recheck | None = None

    @property
    def name(self) -> str:
        return digest(sorted(request.key for request in self.requests))[:16]

    def save(self, path: Path) -> None:
        contexts = _numbered(request.context for request in self.requests)
        texts = _numbered(text for context in contexts for text in context)
        messages = _numbered(message for request in self.requests for message in request.lead)
        forks = _numbered(filter(None, (request.fork_search for request in self.requests)))
        payloads = [_with_fork(r.payload, None) if r.fork_search else r.payload for r in self.requests]
        requests = [
            [
                r.key,
                contexts[r.context],
                r.question,
                r.limits.answer_budget,
                r.limits.window,
                r.stop,
                [messages[message] for message in r.lead],
                forks.get(r.fork_search),
            ]
            for r in self.requests
        ]
        saved = {
            "model": dump_model(self.model),
            "label": self.label,
            "recheck": self.recheck,
            "texts": list(texts),
            "contexts": [[texts[text] for text in context] for context in contexts],
            "messages": list(messages),
            "forks": _FORKS.dump_python(list(forks)),
            "payloads": _PAYLOADS.dump_python(payloads),
            "libraries": lendable() if forks else {},
            "requests": requests,
        }
        write_json(path, saved)

    @classmethod
    def load(cls, path: Path) -> "Shard":
        saved = read_json(path)
        contexts = [tuple(saved["texts"][index] for index in context) for context in saved["contexts"]]
        messages = [Message(*message) for message in saved["messages"]]
        forks = _FORKS.validate_python(saved["forks"])
        borrow(saved["libraries"])
        requests = []
        for row, payload in zip(saved["requests"], _PAYLOADS.validate_python(saved["payloads"]), strict=True):
            key, context, question, budget, window, stop, numbers, fork = row
            limits, lead = Limits(budget, window), tuple(messages[number] for number in numbers)
            whole = payload if fork is None else _with_fork(payload, forks[fork])
            requests.append(Call(key, contexts[context], question, limits, stop, whole, lead))
        recheck = Recheck(*saved["recheck"]) if saved["recheck"] else None
        return cls(parse_model(saved["model"]), requests, saved["label"], recheck)


def _with_fork(payload: Payload, fork: ForkSearch | None) -> Payload:
    assert isinstance(payload, AnswerPayload)
    return replace(payload, fork=fork)


def _numbered(items: Iterable[Any]) -> dict[Any, int]:
    return {item: number for number, item in enumerate(dict.fromkeys(items))}


def distinct(calls: Iterable[Call]) -> list[Call]:
    """The last of each key, with the largest budget that any of them has."""
    chosen: dict[str, Call] = {}
    for call in calls:
        limits = chosen.get(call.key, call).limits
        chosen[call.key] = (
            replace(call, limits=limits) if limits.answer_budget > call.limits.answer_budget else call
        )
    return list(chosen.values())


@cache
def _bytes(text: str) -> int:
    return len(text.encode())


def tree_tokens(calls: Sequence[Call]) -> int:
    """An estimate of the tokens to compute when each shared opening is computed once."""
    pieces = [*unshared_pieces(calls), *(call.question for call in calls)]
    return math.ceil(sum(map(_bytes, pieces)) / _BYTES_PER_TOKEN)


def split(groups: Sequence[Sequence[Call]], shard_tokens: int) -> list[list[Call]]:
    """A group stays whole, since its haystacks share their opening articles."""
    weighed = sorted(((tree_tokens(group), index) for index, group in enumerate(groups)), reverse=True)
    count = min(len(groups), math.ceil(sum(tokens for tokens, _ in weighed) / shard_tokens))
    shards: list[list[Call]] = [[] for _ in range(count)]
    loads = [0] * count
    for tokens, index in weighed:
        lightest = loads.index(min(loads))
        shards[lightest] += groups[index]
        loads[lightest] += tokens
    return shards
