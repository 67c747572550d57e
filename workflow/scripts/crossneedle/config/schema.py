"""The schema of a study. config/README.md describes each key."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, Literal, Self

from pydantic import Field, field_validator, model_validator

from crossneedle.config.base import Choices, Count, InputPath, Language, Settings, UserPath
from crossneedle.config.catalog import completed_entry, shipped_entries
from crossneedle.config.corpus import CorpusSettings
from crossneedle.config.entries import AnyEntry
from crossneedle.core.errors import suggestion
from crossneedle.core.vocabulary import HAYSTACK_KINDS, POOLED, SURNAMES, HaystackKind
from crossneedle.inputs.numbers import whole_number

PROMPTS = ("name_only", "open")
_LANGUAGES = ("cmn", "deu", "eng", "rus", "tur")
_LAYOUTS = 36
_LONGEST_STUDY_NAME = 200


class Study(Settings):
    study: str
    store: UserPath = Path("store")
    seed: int = 1
    corpus: CorpusSettings = CorpusSettings()
    needles: UserPath | None = None
    languages: Choices[Language] = _LANGUAGES
    prompt_languages: Choices[Language] = Field(_LANGUAGES, min_length=1)
    sizes: Choices[Count] = Field((1000,), min_length=1)
    prompts: Choices[str] = Field(("name_only",), min_length=1)
    layouts: Literal["all"] | int = "all"
    haystacks: Choices[HaystackKind] = Field(tuple(sorted(HAYSTACK_KINDS)), min_length=1)
    models: Choices[str] = ()
    model_catalog: dict[str, AnyEntry] = Field(default_factory=dict)
    translator: str | None = None
    translations: UserPath = Path("translations")
    vllm_python: UserPath | None = None
    shard_tokens: Count = 20_000_000
    budget_usd: float = Field(10, ge=0)
    spellings: dict[str, Choices[str]] = Field(default_factory=dict)
    prior: Literal["weak", "paper"] = "weak"
    counts: Choices[InputPath] = ()

    @model_validator(mode="before")
    @classmethod
    def _fill_in(cls, given: dict[str, Any]) -> dict[str, Any]:
        # A key with nothing after it, as when a list's items are commented out, is unset.
        fields = {
            key: value for key, value in given.items() if value is not None or key not in cls.model_fields
        }
        if "languages" in fields:
            fields.setdefault("prompt_languages", fields["languages"])
        catalog = fields.get("model_catalog", {})
        if isinstance(catalog, Mapping):
            models = fields.get("models", [])
            used = [*(models if isinstance(models, list | tuple) else [models]), fields.get("translator")]
            shipped: dict[str, Any] = {name: {} for name in map(str, used) if name in shipped_entries()}
            fields["model_catalog"] = {
                str(name): completed_entry(str(name), entry) for name, entry in {**shipped, **catalog}.items()
            }
        return fields

    @field_validator("study")
    @classmethod
    def _a_plain_name(cls, name: str) -> str:
        plain = name.isprintable() and name == name.strip() and not set(name) & set("/\\{}")
        if not plain or not name or name.startswith((".", "~")) or len(name.encode()) > _LONGEST_STUDY_NAME:
            raise ValueError(
                f"{name!r} cannot name a folder under results/. "
                "Give a plain name such as my-study, not a path."
            )
        return name

    @field_validator("languages")
    @classmethod
    def _something_to_compare(cls, languages: tuple[str, ...]) -> tuple[str, ...]:
        if len(languages) < 2:
            raise ValueError("a study compares at least two languages. List two or more, such as [deu, eng].")
        return languages

    @field_validator("prompts")
    @classmethod
    def _known_prompts(cls, prompts: tuple[str, ...]) -> tuple[str, ...]:
        _refuse_unknown("prompt", prompts, PROMPTS)
        return prompts

    @field_validator("spellings")
    @classmethod
    def _known_surnames(cls, spellings: dict[str, tuple[str, ...]]) -> dict[str, tuple[str, ...]]:
        _refuse_unknown("surname", tuple(spellings), SURNAMES)
        return spellings

    @field_validator("layouts", mode="plain")
    @classmethod
    def _all_or_even(cls, layouts: object) -> Literal["all"] | int:
        if layouts == "all":
            return "all"
        try:
            count = whole_number(layouts)
        except ValueError:
            count = 0
        if count not in range(2, _LAYOUTS + 1, 2):
            raise ValueError(
                f"{layouts!r} will not do. Give `all`, or an even number from 2 to {_LAYOUTS}, "
                "since each layout needs its mirror."
            )
        return count

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        known = sorted({*shipped_entries(), *self.model_catalog})
        for key, name in [*(("models", name) for name in self.models), ("translator", self.translator)]:
            if name is not None and name not in self.model_catalog:
                raise ValueError(
                    f"{key}: there is no model '{name}'.{suggestion(name, known)} "
                    "Use an id from config/models.yaml, or describe the model under `model_catalog`."
                )
        for name, entry in self.model_catalog.items():
            if name == POOLED or not name.strip() or not name.isprintable():
                raise ValueError(f"model_catalog: {name!r} cannot be a model's id. Choose another.")
            if isinstance(entry.answer_budget, dict):
                known_prompts = (*PROMPTS, "translation")
                _refuse_unknown(f"prompt in the answer_budget of {name}", entry.answer_budget, known_prompts)
        return self


def _refuse_unknown(what: str, given: Iterable[str], known: tuple[str, ...]) -> None:
    for name in given:
        if name not in known:
            raise ValueError(
                f"'{name}' is not a {what}.{suggestion(name, known)} Choose from {', '.join(known)}."
            )
