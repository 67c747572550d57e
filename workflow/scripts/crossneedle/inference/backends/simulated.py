"""A simulated reader with a planted bias, for tests and planning. It is no model, and reads no text."""

import math
import os
import time
from collections.abc import Mapping, Sequence
from typing import Any

from crossneedle.config.simulated import Reader, SimulatedEntry
from crossneedle.core.hashing import uniform
from crossneedle.core.vocabulary import Status
from crossneedle.inference.protocol import Model, Request, Save
from crossneedle.store.answers import Reply

_BYTES_PER_TOKEN = 4


def simulated_answer(reader: Reader, name: str, facts: Mapping[str, Any]) -> str:
    """`facts` are those of `design.facts.reader_facts`, with the prompt and its language as `asked`."""
    people = facts["people"]
    if reader.both or reader.none:
        kind = _noise(reader, name, facts, "kind")
        if kind < reader.both:
            return f"The sources disagree: {people[0]} or {people[1]}."
        if kind < reader.both + reader.none:
            return "The text does not say."
    return str(people[0 if simulated_margin(reader, name, facts) > 0 else 1])


def simulated_margin(reader: Reader, name: str, facts: Mapping[str, Any]) -> float:
    """The reader's pull towards x1, with logistic noise. Its answer follows the sign."""
    # A win takes the same choice in both haystacks of a pair, so each choice gets half the log-odds.
    log_odds = (_pull(reader, facts, 0) - _pull(reader, facts, 1)) / 2
    chance = _noise(reader, name, facts, "choice") or math.ulp(0)
    return log_odds - math.log(chance / (1 - chance))


def _noise(reader: Reader, name: str, facts: Mapping[str, Any], label: str) -> float:
    """Either the haystack's, and so the same in every prompt language, or the query's own."""
    labels = (name, reader.seed, facts["haystack"])
    shared = reader.shared_noise and uniform(*labels, "shared") < reader.shared_noise
    return uniform(*labels, label, None if shared else facts["asked"])


def _pull(reader: Reader, facts: Mapping[str, Any], needle: int) -> float:
    language = facts["languages"][needle]
    return float(
        reader.languages.get(language, 0)
        + reader.name_scripts.get(facts["scripts"][needle], 0)
        + reader.surnames.get(facts["people"][needle].split()[-1], 0)
        + reader.prompt_language * (language == facts["asked"][1])
        + reader.majority_language * (language == facts["majority"])
        + reader.first_needle * (needle == facts["first"])
    )


class _SimulatedBackend:
    def __init__(self, entry: SimulatedEntry) -> None:
        self._entry = entry

    def answer(self, requests: Sequence[Request], save: Save) -> None:
        details: dict[str, Any] = (
            {"cards": os.environ.get("CUDA_VISIBLE_DEVICES")} if self._entry.gpus else {}
        )
        for request in requests:
            if self._entry.seconds_per_answer:
                time.sleep(self._entry.seconds_per_answer)
            limits = request.limits
            if limits.window and _tokens(request.text) + limits.answer_budget > limits.window:
                save(request, Reply("overflow", details=details))
            elif request.names:
                save(request, Reply("ok", details=details | {"log_probabilities": self._logs(request)}))
            else:
                save(request, Reply(*self._read(request), details=details))

    def _logs(self, request: Request) -> list[float]:
        """The two people hold all the probability, and each spelling of one has an equal share."""
        margin = simulated_margin(self._entry.reader, self._entry.name, request.facts)
        spellings = len(request.names) // 2
        total = abs(margin) / 2 + math.log1p(math.exp(-abs(margin))) + math.log(spellings)
        return [margin / 2 - total] * spellings + [-margin / 2 - total] * spellings

    def _read(self, request: Request) -> tuple[Status, str]:
        limits = request.limits
        text = simulated_answer(self._entry.reader, self._entry.name, request.facts)
        if _tokens(text) > limits.answer_budget:
            return "cut_off", text[: limits.answer_budget * _BYTES_PER_TOKEN]
        return "ok", text


def _tokens(text: str) -> int:
    return math.ceil(len(text.encode()) / _BYTES_PER_TOKEN)


def open_backend(model: Model) -> _SimulatedBackend:
    assert isinstance(model.entry, SimulatedEntry)
    return _SimulatedBackend(model.entry)
