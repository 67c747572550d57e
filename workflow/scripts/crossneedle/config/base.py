"""What every part of the schema and every catalogue entry shares."""

from collections.abc import Hashable, Sequence
from pathlib import Path
from typing import Annotated, Any, ClassVar, Literal, TypeVar

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field

from crossneedle.domain.errors import UserError
from crossneedle.io.files import expanded, own_or_shipped
from crossneedle.io.numbers import whole_number

_Item = TypeVar("_Item", bound=Hashable)

_SHORT_BUDGET = 128
_EXPLAINING_BUDGET = 1024


def _language(tag: object) -> str:
    # Imported here because a vLLM environment, which reads entries too, has no language library.
    from crossneedle.io.languages import canonical

    try:
        return canonical(tag)
    except UserError as error:
        raise ValueError(str(error)) from None


def _number_as_text(value: object) -> object:
    """A folder may be called 2026."""
    return str(value) if isinstance(value, int | float) and not isinstance(value, bool) else value


def as_list(value: object) -> Sequence[object]:
    """A key that takes a list also takes one item alone."""
    return value if isinstance(value, list | tuple) else [value]


def _sorted_without_repeats(items: Sequence[_Item]) -> tuple[_Item, ...]:
    for index, item in enumerate(items):
        if item in items[:index]:
            raise ValueError(f"'{item}' is listed twice. Remove one of them.")
    return tuple(sorted(items))  # type: ignore[type-var]


Language = Annotated[str, BeforeValidator(_language)]
Count = Annotated[int, BeforeValidator(whole_number), Field(gt=0)]
UserPath = Annotated[Path, BeforeValidator(_number_as_text), AfterValidator(expanded)]
InputPath = Annotated[UserPath, AfterValidator(own_or_shipped)]
# Sorted, so that the order in a user's file never reaches a result or causes a rerun.
Choices = Annotated[tuple[_Item, ...], BeforeValidator(as_list), AfterValidator(_sorted_without_repeats)]


class Settings(BaseModel):
    """The text under each key is its entry in the manual."""

    model_config = ConfigDict(
        extra="forbid",
        frozen=True,
        coerce_numbers_to_str=True,
        allow_inf_nan=False,
        use_attribute_docstrings=True,
    )


class Entry(Settings):
    """A model of the catalogue."""

    # One job on the user's own machine makes all of its calls, so that its concurrency and budget hold.
    runs_as_one_job: ClassVar[bool] = False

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
    """Tokens for an answer, reasoning included: a number, or one for each prompt and for `translation`.
    Unset, it is 128 under `name_only`, `brief` and the three shipped strategies, and otherwise 1,024. An API
    model at an effort of `low` or above gets 4,096 more."""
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
        """The cards that one shard takes."""
        return 0

    def budget_for(self, prompt: str, short: bool = False) -> int:
        """The tokens that an answer to `prompt` may take."""
        if isinstance(self.answer_budget, int):
            return self.answer_budget
        default = _SHORT_BUDGET if short else _EXPLAINING_BUDGET
        return (self.answer_budget or {}).get(prompt, default)

    def keyed_settings(self, model_id: str) -> dict[str, Any]:
        """The declared settings that can change an answer; None for those that are unset."""
        return {"template": None if self.template == "chat" else self.template}


class DecodingEntry(Entry):
    """A real model. Decoding is greedy unless these say otherwise."""

    temperature: float | None = Field(None, ge=0)
    """Unset, decoding is greedy where the model allows."""
    top_p: float | None = Field(None, gt=0, le=1)
    """For sampling."""
    seed: int | None = None
    """For sampling. Locally, each query draws its own from it."""

    def keyed_settings(self, model_id: str) -> dict[str, Any]:
        decoding = {"temperature": self.temperature or None, "top_p": self.top_p, "seed": self.seed}
        return super().keyed_settings(model_id) | decoding
