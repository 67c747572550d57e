"""Define the types that all config keys share, and the base class of every model's entry.

A model's answers are stored under a key, which is made from the call and the entry's keyed settings.
"""

from collections.abc import Hashable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, ClassVar, Literal, TypeVar

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field

from crossneedle.domain.errors import UserError
from crossneedle.io.files import expanded, own_or_shipped
from crossneedle.io.numbers import whole_number

if TYPE_CHECKING:
    from crossneedle.config.training import TrainSettings

_Item = TypeVar("_Item", bound=Hashable)

_SHORT_BUDGET = 128
_EXPLAINING_BUDGET = 1024


def _language(tag: object) -> str:
    """Return the canonical form of a language tag that the user wrote."""
    # Imported here because a vLLM environment, which reads entries too, has no language library.
    from crossneedle.io.languages import canonical

    try:
        return canonical(tag)
    except UserError as error:
        raise ValueError(str(error)) from None


def _number_as_text(value: object) -> object:
    """Return a number as text, since a folder may be called 2026."""
    return str(value) if isinstance(value, int | float) and not isinstance(value, bool) else value


def as_list(value: object) -> Sequence[object]:
    """Return a list as it is, and anything else as a list of one item."""
    return value if isinstance(value, list | tuple) else [value]


def _without_repeats(items: Sequence[_Item]) -> tuple[_Item, ...]:
    """Return the items in sorted order, or raise if one is listed twice."""
    for index, item in enumerate(items):
        if item in items[:index]:
            raise ValueError(f"'{item}' is listed twice. Remove one of them.")
    return tuple(items)


Language = Annotated[str, BeforeValidator(_language)]
Count = Annotated[int, BeforeValidator(whole_number), Field(gt=0)]
UserPath = Annotated[Path, BeforeValidator(_number_as_text), AfterValidator(expanded)]
InputPath = Annotated[UserPath, AfterValidator(own_or_shipped)]
InOrder = Annotated[tuple[_Item, ...], BeforeValidator(as_list), AfterValidator(_without_repeats)]
# Sorted, so that the order in a user's file never reaches a result or causes a rerun.
Choices = Annotated[InOrder[_Item], AfterValidator(lambda items: tuple(sorted(items)))]


class Settings(BaseModel):
    """A group of config keys, which refuses unknown keys. The text under each key is its manual entry."""

    model_config = ConfigDict(
        extra="forbid",
        frozen=True,
        coerce_numbers_to_str=True,
        allow_inf_nan=False,
        # Every job imports these classes, and most use few of them.
        defer_build=True,
    )


class Entry(Settings):
    """A model's entry in the catalogue. Each back end has a subclass, which declares what it can do.

    Code outside the back ends reads these declarations, and never tests a back end's name or class.
    """

    # The module under `inference.backends` that has `open_backend(model)`.
    module: ClassVar[str]
    # The class there that tells about the model without calling it.
    inspector: ClassVar[str] = "inspection:Inspector"
    # The kinds of call that it can answer.
    kinds: ClassVar[tuple[str, ...]] = ("answer", "translation", "judgement", "question")
    # What it is handed: a prompt, a question and its documents, or the id of a line of prompts.jsonl.
    receives: ClassVar[Literal["prompt", "documents", "query_id"]] = "prompt"
    # One job on the user's own machine makes all of its calls, so that its concurrency and budget hold.
    runs_as_one_job: ClassVar[bool] = False
    # Its weights are downloaded first, and loaded by each job.
    has_weights: ClassVar[bool] = False
    # Its calls count against `budget_usd`.
    spends_budget: ClassVar[bool] = False
    # It is no model, and every result that rests on it says so.
    is_simulated: ClassVar[bool] = False
    # It is the user's own system: a digest of its files keys its answers, and it sets its own limits.
    is_own_system: ClassVar[bool] = False
    # A call that failed may succeed in a later run, so it is never given up.
    has_passing_faults: ClassVar[bool] = False
    # Its failures are exceptions in the user's own code, whose messages can hold secrets.
    runs_users_code: ClassVar[bool] = False

    backend: str
    """`transformers` (the default), `vllm`, `openai`, `python`, `file` or `simulated`."""
    name: str = Field(min_length=1)
    """A Hugging Face id, a folder, an API's name for the model, a file of answers, or a function as
    `file.py:function` or `package.module:function`."""
    origin: str | None = Field(None, min_length=1)
    """Any label, such as `east`. Two or more origins are compared."""
    template: Literal["chat", "base"] = "chat"
    """`base` is for a model with no chat template."""
    answer_budget: Count | dict[str, Count] | None = None
    """Tokens for an answer, reasoning included: a number, or one for each prompt, `translation`,
    `judgement` and `question`. Unset, it is 128 under `name_only`, `brief`, `number_only` and the shipped
    strategies, and 1,024 otherwise or for a blank. An API model at an effort of `low` or above gets 4,096
    more."""
    max_model_len: Count | None = None
    """The window in tokens, by default the model's. A longer prompt is `overflow`."""
    frozen: bool = False
    """`true` uses its stored answers only. It is never called or loaded, and other queries are unanswered."""
    margin: bool = True
    """`false` leaves it out of the study's `margin`."""
    attention: bool = True
    """`false` leaves it out of the study's `attention`."""

    @property
    def gpus_needed(self) -> int:
        """The number of GPUs that one job takes."""
        return 0

    @property
    def needs_gpu_environment(self) -> bool:
        """Whether it runs in an environment of its own, since the main one's PyTorch has no CUDA."""
        return self.has_weights and self.gpus_needed > 0

    @property
    def stated_revision(self) -> str | None:
        """The entry's `revision`, or None if it has no such key."""
        return getattr(self, "revision", None)

    @property
    def training(self) -> "TrainSettings | None":
        """The entry's `train`, or None if it has no such key."""
        return getattr(self, "train", None)

    @property
    def adapter_folder(self) -> Path | None:
        """The entry's `adapter`, or None if it has no such key."""
        return getattr(self, "adapter", None)

    @property
    def may_reason(self) -> bool:
        """Whether it may reason before it replies. Only `enable_thinking: false` rules that out."""
        return getattr(self, "chat_template_kwargs", {}).get("enable_thinking") is not False

    @property
    def can_change_unnoticed(self) -> bool:
        """Whether the model can change while its answers' keys do not, so that only asking again tells."""
        return False

    @property
    def system(self) -> str | None:
        """An id for the function, file or server that the entry calls, the same for all its revisions.

        It is None for a model whose old revisions can still be called.
        """
        return self.system_named(self.name)

    def system_named(self, name: str) -> str | None:
        """Return what `system` would be if the entry had this `name`. Stores hold it, so never change it."""
        return None

    def serves(self, kind: str) -> bool:
        """Return whether it can answer calls of this kind."""
        return kind in self.kinds

    def fields_for_export(self, folder: str, revision: str | None) -> dict[str, Any]:
        """Return the keys to replace in a published entry, so that it names nothing that can be called.

        A local path is put under `folder`. `revision` is the one in the keys of its answers.
        """
        return {}

    def sets_budget_for(self, prompt: str) -> bool:
        """Tell whether the entry itself gives the token limit for an answer to `prompt`."""
        return isinstance(self.answer_budget, int) or prompt in (self.answer_budget or {})

    def budget_for(self, prompt: str, short: bool = False) -> int:
        """Return the token limit for an answer to the prompt named `prompt`. `short` lowers the default."""
        if isinstance(self.answer_budget, int):
            return self.answer_budget
        default = _SHORT_BUDGET if short else _EXPLAINING_BUDGET
        return (self.answer_budget or {}).get(prompt, default)

    def helper_budget(self, kind: str, enough: int) -> int:
        """Return the token limit for a helper's short reply: `enough`, unless it may reason or sets one."""
        is_short = not self.may_reason and not self.sets_budget_for(kind)
        return enough if is_short else max(enough, self.budget_for(kind))

    def keyed_settings(self, model_id: str) -> dict[str, Any]:
        """Return the declared settings that can change an answer, with None for those that are unset.

        They are part of every stored answer's key, so a subclass must add each such setting of its own.
        """
        return {"template": None if self.template == "chat" else self.template}


class DecodingEntry(Entry):
    """The entry of a language model, whose decoding is greedy unless these keys say otherwise."""

    temperature: float | None = Field(None, ge=0)
    """Unset, decoding is greedy where the model allows."""
    top_p: float | None = Field(None, gt=0, le=1)
    """For sampling."""
    seed: int | None = None
    """For sampling. Locally, each query draws its own from it."""

    def keyed_settings(self, model_id: str) -> dict[str, Any]:
        """Return the keyed settings, with those of sampling."""
        decoding = {"temperature": self.temperature or None, "top_p": self.top_p, "seed": self.seed}
        return super().keyed_settings(model_id) | decoding
