"""Define how a study learns about a model from its back end, without calling the model.

An entry is a model's settings in the catalogue. An identity is the model's name, revision and settings, under
which its replies are stored.
"""

from abc import ABC, abstractmethod
from collections.abc import Collection, Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from pkgutil import resolve_name
from typing import Any, Generic, Protocol, TypeVar

from crossneedle.config.base import Entry
from crossneedle.domain.calls import Call, Reply
from crossneedle.domain.errors import UserError
from crossneedle.inference.forecast.counting import TokenCounter, estimating
from crossneedle.inference.protocol import Model
from crossneedle.inference.store.answers import Answers
from crossneedle.inference.store.keys import Identity

_Entry = TypeVar("_Entry", bound=Entry)


class Pricing(Protocol):
    """A forecast of what one model's calls will cost."""

    @property
    def mode(self) -> str:
        """The mode that the entry asks for, such as `batch`."""

    def cost(self, calls: Sequence[Call], mode: str) -> float | None:
        """Return the likely US dollars for calls in prefix order, or None if the price is not known."""

    def notes(self, *, unfinished: bool) -> list[str]:
        """Return what the user should know about the cost. `unfinished` says that calls are left to make."""


class Inspector(Generic[_Entry]):
    """The part of a back end that tells about a model without loading it or asking it anything.

    An entry names its own subclass in `inspector`. These defaults suit a model with no files of its own.
    """

    def __init__(self, entry: _Entry) -> None:
        self.entry = entry

    def identity(self, declared: Identity, store: Path) -> Identity:
        """Return `declared`, completed with what the entry does not state, such as a commit or a digest."""
        return declared

    def files_state(self, store: Path) -> Any:
        """Return JSON that changes when the model's local files do, or None if it has none."""
        return None

    def download(self, model: Model, calls: Iterable[Call]) -> int:
        """Download the weights that these calls need, and return their size in bytes."""
        return 0

    def token_counter(self, model: Model) -> TokenCounter:
        """Return a counter of the tokens in the model's prompts."""
        return estimating(self.entry.max_model_len)

    def token_digests(self, model: Model, calls: Iterable[Call]) -> list[str] | None:
        """Return a digest of the tokens that each call would be sent as now, or None if that is not known."""
        return None

    def pricing(self, stored: Answers | None = None) -> Pricing | None:
        """Return a forecast of costs that allows for the `stored` replies, or None if calls are free."""
        return None

    def check_values(self, model_id: str, values: Collection[str]) -> None:
        """Raise if the entry names a value that no source in the study gives. `values` has their ids."""

    def check_helper(self, model: Model, key: str) -> None:
        """Raise if the model cannot serve under `key`, such as `judge`, though its entry says so."""

    def check_stored(self, model: Model, stored: Answers) -> None:
        """Raise or warn if the model's stored answers cannot be trusted."""

    def check_calls(self, calls: Iterable[Call]) -> None:
        """Raise or warn if the model cannot answer these calls.

        For a user's own function or file of answers, they are all of the study's calls.
        """

    def applied_settings(self, replies: Sequence[Reply]) -> dict[str, set[Any]]:
        """Return every value that a setting took among the replies, where that can differ from the entry."""
        return {}


class SystemInspector(Inspector[_Entry], ABC):
    """An inspector of the user's own system, whose answers are keyed by a digest of its files."""

    @abstractmethod
    def files_digest(self, store: Path) -> str:
        """Return a digest of the system's files as they are now, or raise if they are missing."""

    def identity(self, declared: Identity, store: Path) -> Identity:
        """Return the identity with the digest of the files as its revision."""
        return replace(declared, revision=self.files_digest(store))

    def files_state(self, store: Path) -> str | None:
        """Return the digest of the files, or None if they are missing.

        Missing files are reported with the model's plan, so that they hold up no other model.
        """
        with suppress(UserError):
            return self.files_digest(store)
        return None

    def token_counter(self, model: Model) -> TokenCounter:
        """Return an estimator of the tokens that the system is handed."""
        return estimating(
            None, "Your own system: the tokens are of what it is handed, and its cost is not known."
        )

    def refuse_if_changed(self, model: Model) -> None:
        """Raise if the files have changed since the plan, so that no answer is stored under an old key."""
        if self.files_digest(model.store) != model.identity.revision:
            raise UserError(f"The files of {self.entry.name} changed after this run began. Run again.")


def inspector_of(entry: Entry) -> Inspector[Any]:
    """Return the inspector that the entry names."""
    # Imports by name: inference/backends/**/*.py
    inspector: Inspector[Any] = resolve_name(f"crossneedle.inference.backends.{entry.inspector}")(entry)
    return inspector


def counter_for(model: Model) -> TokenCounter:
    """Return a counter of the model's prompt tokens.

    A frozen model, which is never called, gets an estimator, so that its tokenizer is never fetched.
    """
    if model.entry.frozen:
        return estimating(None, "It is frozen, so nothing is asked: what is not stored is unanswered.")
    return inspector_of(model.entry).token_counter(model)
