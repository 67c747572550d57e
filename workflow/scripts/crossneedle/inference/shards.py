"""Split calls into shards. A shard is the work of one job, in a file that holds all that the job needs."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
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
    """Return the model as JSON values, which `parse_model` reads."""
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
    """Return the model that `dump_model` saved."""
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
    """A sample of answered calls that a job asks again first, to see whether the system has changed.

    Its shard holds all calls, in case the sample's answers differ.
    """

    check: str  # an id in the store's checks
    keys: Sequence[str]


@dataclass(frozen=True)
class Shard:
    """The calls that one job makes of one model."""

    model: Model
    calls: Sequence[Call]
    label: str  # for its progress bar
    recheck: Recheck | None = None
    # For a training: the texts to put beside the adapter, by their files' names.
    files: Mapping[str, str] = field(default_factory=dict)

    @property
    def name(self) -> str:
        """Return a name that depends only on the keys of its calls."""
        return digest(sorted(call.key for call in self.calls))[:16]

    def save(self, path: Path) -> None:
        """Write the shard as JSON, in which a text that calls share stands only once."""
        contexts = _numbered(call.context for call in self.calls)
        texts = _numbered(text for context in contexts for text in context)
        messages = _numbered(message for call in self.calls for message in call.lead)
        forks = _numbered(filter(None, (call.fork_search for call in self.calls)))
        payloads = [
            _with_fork(call.payload, None) if call.fork_search else call.payload for call in self.calls
        ]
        rows = [
            [
                call.key,
                contexts[call.context],
                call.question,
                call.limits.answer_budget,
                call.limits.window,
                call.stop,
                [messages[message] for message in call.lead],
                forks.get(call.fork_search),
            ]
            for call in self.calls
        ]
        saved = {
            "model": dump_model(self.model),
            "label": self.label,
            "recheck": self.recheck,
            "files": self.files,
            "texts": list(texts),
            "contexts": [[texts[text] for text in context] for context in contexts],
            "messages": list(messages),
            "forks": _FORKS.dump_python(list(forks)),
            "payloads": _PAYLOADS.dump_python(payloads),
            "libraries": lendable() if forks else {},
            "calls": rows,
        }
        write_json(path, saved)

    @classmethod
    def load(cls, path: Path) -> "Shard":
        """Read a saved shard, and import any libraries that its job needs to find values in answers."""
        saved = read_json(path)
        contexts = [tuple(saved["texts"][index] for index in context) for context in saved["contexts"]]
        messages = [Message(*message) for message in saved["messages"]]
        forks = _FORKS.validate_python(saved["forks"])
        borrow(saved["libraries"])
        calls = []
        for row, payload in zip(saved["calls"], _PAYLOADS.validate_python(saved["payloads"]), strict=True):
            key, context, question, budget, window, stop, numbers, fork = row
            limits, lead = Limits(budget, window), tuple(messages[number] for number in numbers)
            whole = payload if fork is None else _with_fork(payload, forks[fork])
            calls.append(Call(key, contexts[context], question, limits, stop, whole, lead))
        recheck = Recheck(*saved["recheck"]) if saved["recheck"] else None
        return cls(parse_model(saved["model"]), calls, saved["label"], recheck, saved["files"])


def _with_fork(payload: Payload, fork: ForkSearch | None) -> Payload:
    """Return an answer's payload with `fork`, the settings that find where its reply first names a value."""
    assert isinstance(payload, AnswerPayload)
    return replace(payload, fork=fork)


def _numbered(items: Iterable[Any]) -> dict[Any, int]:
    """Return a number for each distinct item, counting from 0 in order of first appearance."""
    return {item: number for number, item in enumerate(dict.fromkeys(items))}


def distinct(calls: Iterable[Call]) -> list[Call]:
    """Return one call for each key: the last, with the largest answer budget that any of them has."""
    chosen: dict[str, Call] = {}
    for call in calls:
        limits = chosen.get(call.key, call).limits
        chosen[call.key] = (
            replace(call, limits=limits) if limits.answer_budget > call.limits.answer_budget else call
        )
    return list(chosen.values())


@cache
def _size_in_bytes(text: str) -> int:
    return len(text.encode())


def tree_tokens(calls: Sequence[Call]) -> int:
    """Estimate the tokens to compute for the calls, when each shared prefix is computed once."""
    pieces = [*unshared_pieces(calls), *(call.question for call in calls)]
    return math.ceil(sum(map(_size_in_bytes, pieces)) / _BYTES_PER_TOKEN)


def split(groups: Sequence[Sequence[Call]], shard_tokens: int) -> list[list[Call]]:
    """Join groups of calls into shards of about equal work, and about `shard_tokens` each.

    A group stays whole, since its calls share a prefix.
    """
    weighed = sorted(((tree_tokens(group), index) for index, group in enumerate(groups)), reverse=True)
    count = min(len(groups), math.ceil(sum(tokens for tokens, _ in weighed) / shard_tokens))
    shards: list[list[Call]] = [[] for _ in range(count)]
    loads = [0] * count
    for tokens, index in weighed:
        lightest = loads.index(min(loads))
        shards[lightest] += groups[index]
        loads[lightest] += tokens
    return shards
