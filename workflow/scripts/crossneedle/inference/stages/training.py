"""The stage that trains a model's adapter. Its calls are the examples, and its one reply is the adapter."""

import json
from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import cached_property
from pathlib import Path

from crossneedle.config.base import Entry
from crossneedle.config.entries import dump_entry, parse_entry
from crossneedle.config.local import TransformersEntry
from crossneedle.config.training import TrainSettings
from crossneedle.corpus.overlap import TRAINED_ON, fingerprints
from crossneedle.design.examples import Course, course_for
from crossneedle.domain.calls import Call, ExamplePayload, Limits
from crossneedle.domain.errors import UserError
from crossneedle.domain.hashing import digest
from crossneedle.inference.backends.inspection import counter_for
from crossneedle.inference.cards import installed_cards, visible_cards
from crossneedle.inference.forecast.rows import Forecaster, ForecastRow
from crossneedle.inference.models import resolve_model
from crossneedle.inference.plans import Plan
from crossneedle.inference.protocol import Model
from crossneedle.inference.stages.work import StageWork
from crossneedle.inference.training.card import card_of
from crossneedle.inference.training.job import adapter_folder, by_step
from crossneedle.io.files import write_text
from crossneedle.io.notices import notice

# Part of an adapter's key. Raise it with any change to the trainer that changes what it learns.
_RECIPE = 1
# The keys of an entry that training heeds. The others are about answering.
_HEEDED = ("name", "revision", "template", "chat_template_kwargs", "dtype", "rope_scaling", "frozen")


class AdapterTraining(StageWork):
    """The training of one model's adapter. It runs through transformers, whichever back end then answers."""

    # A token goes forwards and backwards, and no faster kernel serves both ways.
    work_per_token = 4

    @cached_property
    def _entry(self) -> Entry:
        return parse_entry(self.settings["entry"])

    @cached_property
    def _recipe(self) -> TrainSettings:
        assert self._entry.training
        return self._entry.training

    @cached_property
    def _course(self) -> Course:
        return course_for(self.inputs.study, self._recipe, self.inputs.corpus.training[self.model_id])

    @cached_property
    def _examples(self) -> list[Call]:
        """Return the examples in their order, as calls whose keys are the digests of their prompts."""
        return [
            Call(prompt.digest, prompt.context, prompt.ending, Limits(0, None), None, payload, prompt.lead)
            for step, lesson in enumerate(self._course.lessons)
            for example in lesson
            for prompt in [self._course.prompt(example, self._entry.template)]
            for payload in [ExamplePayload(example.answer, step)]
        ]

    def resolve(self) -> Model:
        """Return the model to train, with an identity that covers all that makes its adapter."""
        heeded = self._entry.model_dump(include=set(_HEEDED))
        entry = TransformersEntry.model_validate(heeded | {"device": self._device()})
        settings = self.settings | {"entry": dump_entry(entry)}
        model = resolve_model(settings, self.stage.kind, must_exist=not self.inputs.is_forecast)
        payloads = [call.payload_as(ExamplePayload) for call in self._examples]
        examples = [
            (call.key, one.answer, one.step) for call, one in zip(self._examples, payloads, strict=True)
        ]
        made_of = self._recipe.model_dump(include={"rank", "learning_rate", "seed"})
        made_of |= {"examples": digest(examples), "recipe": _RECIPE}
        return replace(
            model, identity=replace(model.identity, settings={**model.identity.settings, **made_of})
        )

    def _device(self) -> str:
        """Return the entry's own device, or else a GPU wherever one can be had: on a cluster, or here."""
        if (device := getattr(self._entry, "device", "auto")) != "auto":
            return device
        return "cuda" if self.inputs.run.on_cluster or (installed_cards() and visible_cards()) else "auto"

    def calls(self) -> list[Call]:
        """Return the examples in the order of training."""
        key = self.model.identity.key
        return [replace(call, key=key(call.key, str(number))) for number, call in enumerate(self._examples)]

    def plan(self, plan: Plan, last_round: Plan | None) -> None:
        """Write one shard of all the examples, with the adapter's card, unless the store has the adapter."""
        if adapter_folder(self.model).exists():
            plan.write(self.model, [], self.label)
            return
        facts = self.inputs.corpus.training[self.model_id]
        files = {
            "README.md": card_of(self.model.identity, self._recipe, facts, self._course),
            TRAINED_ON: json.dumps(sorted(fingerprints(facts))) + "\n",
        }
        plan.write(self.model, [self.calls()], self.label, self.work_per_token, files=files)

    def collect(self, outputs: Mapping[str, Path]) -> None:
        """Write down where the adapter lies, and tell the user."""
        folder = adapter_folder(self.model)
        write_text(outputs["folder"], f"{folder}\n")
        if folder.exists():
            notice(f"The adapter of {self.model_id} is in {folder}.")

    def collect_despite(self, error: UserError, outputs: Mapping[str, Path]) -> None:
        """Let the other models go on. The answers of this one are left out, with the same error."""
        write_text(outputs["folder"], "")

    @property
    def has_failed_calls(self) -> bool:
        """Return False: a training gives its adapter, or else an error."""
        return False

    def forecast(self) -> Iterator[ForecastRow]:
        """Yield the row of the examples, which all count as stored once the adapter is."""
        counter, calls, folder = counter_for(self.model), self.calls(), adapter_folder(self.model)
        row = Forecaster(self.model, counter).row(calls)
        steps = by_step(calls)
        answers = sum(counter.piece(call.payload_as(ExamplePayload).answer) for call in calls)
        tokens = round(sum(map(counter.tree, steps)) + answers)
        is_due = not (folder.exists() or self.model.entry.frozen)
        note = f"Training takes {len(steps):,} steps, and a token costs about three that are only read."
        yield replace(
            row,
            stored=len(calls) if folder.exists() else 0,
            tree_tokens=tokens,
            tree_tokens_left=tokens if is_due else 0,
            counted="estimated",
            note=" ".join(filter(None, [row.note, note if is_due else "", f"Its adapter: {folder}"])),
        )
