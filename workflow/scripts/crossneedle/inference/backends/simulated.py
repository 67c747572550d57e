"""The `simulated` back end plants a known bias, for tests and planning. It is no model, and reads no text.

Its reader chooses between the values that two sources give in a haystack, which is a prompt's documents. A
pull is a bias in log-odds. A margin is the log-odds of the first source's value against the second's.
"""

import math
import os
import time
from collections.abc import Collection, Mapping, Sequence
from functools import lru_cache
from statistics import NormalDist
from typing import Any

from crossneedle.config.simulated import SimulatedEntry, SimulatedReader
from crossneedle.domain.calls import AnswerPayload, Call, MarginPayload, Reply, TranslationPayload
from crossneedle.domain.errors import UserError, suggestion
from crossneedle.domain.hashing import uniform
from crossneedle.domain.vocabulary import Status
from crossneedle.inference.backends.inspection import Inspector
from crossneedle.inference.forecast.counting import TokenCounter
from crossneedle.inference.protocol import Model, Save

_BYTES_PER_TOKEN = 4
_BOTH, _NEITHER = (True, True), (False, False)
_NO_ANSWER = "The text does not say."


def simulated_answer(reader: SimulatedReader, name: str, facts: Mapping[str, Any]) -> str:
    """Return the text that the reader answers to one query.

    `name` is its entry's, and seeds its draws. `facts` are those of `design.reader_facts`.
    """
    answers = facts["answers"]
    if facts.get("closed_book"):
        # It remembers the value that it has the stronger pull towards.
        first, second = (reader.surnames.get(value, 0) for value in facts["values"])
        return _NO_ANSWER if first == second else str(answers[second > first])
    if len(read := [answers[side] for side in (0, 1) if _reads(reader, name, facts, side)]) < 2:
        return str(next(iter(read), _NO_ANSWER))
    if reader.both or reader.none:
        kind = _noise(reader, name, facts, "kind")
        if kind < reader.both:
            return f"The sources disagree: {answers[0]} or {answers[1]}."
        if kind < reader.both + reader.none:
            return _NO_ANSWER
    return str(answers[0 if simulated_margin(reader, name, facts) > 0 else 1])


def simulated_margin(reader: SimulatedReader, name: str, facts: Mapping[str, Any]) -> float:
    """Return the reader's margin for one query, with logistic noise. The sign decides its answer."""
    # A win takes the same choice in both haystacks of a pair, so each choice gets half the log-odds.
    log_odds = (_pull(reader, name, facts, 0) - _pull(reader, name, facts, 1)) / 2
    chance = _noise(reader, name, facts, "choice") or math.ulp(0)
    return log_odds - math.log(chance / (1 - chance))


def _reads(reader: SimulatedReader, name: str, facts: Mapping[str, Any], side: int) -> bool:
    """Return whether the reader sees and can read the source on this `side`, which is 0 or 1.

    A source that it cannot read is the same one in every haystack.
    """
    language = facts["languages"][side]
    source = (name, reader.seed, "unread", facts["wording"], facts["values"][side], language)
    is_unread = language in reader.unread and uniform(*source) < reader.unread[language]
    return facts.get("seen", _BOTH)[side] and not is_unread


def _noise(reader: SimulatedReader, name: str, facts: Mapping[str, Any], label: str) -> float:
    """Return a repeatable draw from 0 to 1 for one query.

    With the probability `shared_noise`, all queries about a haystack get the same draw.
    """
    labels = (name, reader.seed, facts["haystack"])
    shared = reader.shared_noise and uniform(*labels, "shared") < reader.shared_noise
    return uniform(*labels, label, None if shared else facts["asked"])


def language_pull(reader: SimulatedReader, name: str, language: str) -> float:
    """Return the reader's pull towards a language, on average over conflicts."""
    return reader.languages.get(language, 0) + _drawn(
        reader.model_spread, "model", reader.seed, name, language
    )


@lru_cache(maxsize=1024)
def _drawn(spread: float, *labels: object) -> float:
    """Return a repeatable normal draw for these labels, with the standard deviation `spread`."""
    return spread and NormalDist(0, spread).inv_cdf(uniform(*labels) or math.ulp(0))


def _pull(reader: SimulatedReader, name: str, facts: Mapping[str, Any], needle: int) -> float:
    """Return the sum of all planted pulls towards the source `needle`, which is 0 or 1."""
    language = facts["languages"][needle]
    return float(
        language_pull(reader, name, language)
        + _drawn(reader.conflict_spread, "conflict", reader.seed, facts["wording"], language)
        + _drawn(reader.haystack_spread, "haystack", reader.seed, facts["twins"], language)
        + reader.name_scripts.get(facts["scripts"][needle], 0)
        + reader.surnames.get(facts["values"][needle], 0)
        + reader.prompt_language * (language == facts["asked"][1])
        + reader.majority_language * (language == facts["majority"])
        + reader.first_needle * (needle == facts["first"])
        + reader.copies * facts.get("copies", _NEITHER)[needle]
        + reader.label * facts.get("label", _NEITHER)[needle]
    )


class _SimulatedBackend:
    """A back end that answers by the planted rule of its entry."""

    def __init__(self, entry: SimulatedEntry) -> None:
        self._entry = entry

    def answer(self, calls: Sequence[Call], save: Save) -> None:
        """Save a simulated reply to each call, and to the margin that may follow it."""
        details: dict[str, Any] = (
            {"cards": os.environ.get("CUDA_VISIBLE_DEVICES")} if self._entry.gpus else {}
        )
        for call in calls:
            if self._entry.seconds_per_answer:
                time.sleep(self._entry.seconds_per_answer)
            if following := save(call, self._reply(call, details)):
                save(following, self._reply(following, details))

    def _reply(self, call: Call, details: dict[str, Any]) -> Reply:
        """Return the reply to one call, which overflows as a model's would."""
        limits = call.limits
        if limits.window and _tokens(call.text) + limits.answer_budget > limits.window:
            return Reply("overflow", details=details)
        if isinstance(call.payload, MarginPayload):
            return Reply("ok", details=details | {"log_probabilities": self._logs(call.payload)})
        return Reply(*self._read(call), details=details)

    def _logs(self, payload: MarginPayload) -> list[float]:
        """Return a log-probability for each spelling of the margin's two values.

        The two values hold all the probability, and each spelling of one has an equal share.
        """
        margin = simulated_margin(self._entry.reader, self._entry.name, payload.reader_facts)
        total = abs(margin) / 2 + math.log1p(math.exp(-abs(margin)))
        counts = map(len, payload.ways)
        halves = zip((margin / 2, -margin / 2), counts, strict=True)
        return [half - (total + math.log(count)) for half, count in halves for _ in range(count)]

    def _read(self, call: Call) -> tuple[Status, str]:
        """Return the status and text of the reply to a call for text, cut to its answer budget."""
        limits = call.limits
        if isinstance(call.payload, TranslationPayload):
            # It cannot translate, and only marks the text.
            text = f"[{call.payload.language}] {call.payload.source}"
        else:
            facts = call.payload_as(AnswerPayload).reader_facts
            text = simulated_answer(self._entry.reader, self._entry.name, facts)
        if _tokens(text) > limits.answer_budget:
            return "cut_off", text[: limits.answer_budget * _BYTES_PER_TOKEN]
        return "ok", text


class SimulatedInspector(Inspector[SimulatedEntry]):
    """An inspector of a simulated reader."""

    def token_counter(self, model: Model) -> TokenCounter:
        """Return a counter that takes four bytes for a token, as the reader does."""

        def count(text: str) -> float:
            return len(text.encode()) / _BYTES_PER_TOKEN

        return TokenCounter(count, count, self.entry.max_model_len, note="A simulated reader, not a model.")

    def check_values(self, model_id: str, values: Collection[str]) -> None:
        """Raise if the reader has a pull towards a value that is not among the study's `values`."""
        for value in self.entry.reader.surnames:
            if value not in values:
                raise UserError(
                    f"The reader of {model_id} has a pull towards '{value}', which is no value of the study."
                    f"{suggestion(value, values) or ' Remove it.'}"
                )


def _tokens(text: str) -> int:
    """Return the simulated number of tokens in a text."""
    return math.ceil(len(text.encode()) / _BYTES_PER_TOKEN)


def open_backend(model: Model) -> _SimulatedBackend:
    """Return the simulated reader of the model's entry."""
    assert isinstance(model.entry, SimulatedEntry)
    return _SimulatedBackend(model.entry)
