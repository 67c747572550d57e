"""The schema of a study. config/README.md describes each key."""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import Field, TypeAdapter, field_validator, model_validator

from crossneedle.config.base import Choices, Count, InputPath, Language, Settings, UserPath
from crossneedle.config.catalog import completed_entry, shipped_entries
from crossneedle.config.corpus import CorpusSettings
from crossneedle.config.entries import AnyEntry
from crossneedle.config.pairs import PairsSetting, check_pairs, parse_pairs
from crossneedle.config.power import PowerSettings
from crossneedle.config.prompts import PROMPTS, TRANSLATION, PromptCatalog
from crossneedle.core.errors import suggestion
from crossneedle.core.vocabulary import HAYSTACK_KINDS, POOLED, SURNAMES, HaystackKind, NameScript
from crossneedle.inputs.numbers import whole_number

_LANGUAGES = ("cmn", "deu", "eng", "rus", "tur")
_LAYOUTS = 36
_MOST_REPLICATES = 1000
_LONGEST_STUDY_NAME = 200
_SOME_LANGUAGES: TypeAdapter[tuple[str, ...]] = TypeAdapter(Annotated[Choices[Language], Field(min_length=1)])


class Study(Settings):
    study: str
    store: UserPath = Path("store")
    seed: int = 1
    corpus: CorpusSettings = CorpusSettings()
    needles: UserPath | None = None
    languages: Choices[Language] = _LANGUAGES
    pairs: PairsSetting = "all"
    prompt_languages: Literal["pair"] | tuple[str, ...] = _LANGUAGES
    sizes: Choices[Count] = Field((1000,), min_length=1)
    prompts: Choices[str] = Field(("name_only",), min_length=1)
    prompt_catalog: PromptCatalog = Field(default_factory=dict)
    name_scripts: Choices[NameScript] = Field(("latin",), min_length=1)
    layouts: Literal["all"] | int = "all"
    replicates: Count = Field(1, le=_MOST_REPLICATES)
    haystacks: Choices[HaystackKind] = Field(tuple(sorted(HAYSTACK_KINDS)), min_length=1)
    models: Choices[str] = ()
    model_catalog: dict[str, AnyEntry] = Field(default_factory=dict)
    margin: bool = False
    translator: str | None = None
    translations: UserPath = Path("translations")
    vllm_python: UserPath | None = None
    shard_tokens: Count = 20_000_000
    budget_usd: float = Field(10, ge=0)
    spellings: dict[str, Choices[str]] = Field(default_factory=dict)
    prior: Literal["weak", "paper"] = "weak"
    counts: Choices[InputPath] = ()
    power: PowerSettings = PowerSettings()

    @property
    def question_languages(self) -> tuple[str, ...]:
        """Every language that some question is asked in."""
        return self.languages if self.prompt_languages == "pair" else self.prompt_languages

    def records_margin(self, model_id: str) -> bool:
        return self.margin and self.model_catalog[model_id].margin

    @model_validator(mode="before")
    @classmethod
    def _fill_in(cls, given: dict[str, Any]) -> dict[str, Any]:
        # A key with nothing after it, as when a list's items are commented out, is unset.
        fields = {
            key: value for key, value in given.items() if value is not None or key not in cls.model_fields
        }
        # A fault in the pairs is reported when they are checked in their turn.
        with suppress(ValueError):
            if isinstance(pairs := parse_pairs(fields.get("pairs", "all")), tuple):
                fields.setdefault("languages", sorted({language for pair in pairs for language in pair}))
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

    @field_validator("prompt_languages", mode="before")
    @classmethod
    def _pair_or_languages(cls, given: object) -> Literal["pair"] | tuple[str, ...]:
        if given in ("pair", ["pair"]):
            return "pair"
        if any(
            str(tag).lower() in ("pair", "pairs") for tag in (given if isinstance(given, list) else [given])
        ):
            raise ValueError(
                "write `pair` alone, for each haystack's own languages, or else a list of languages."
            )
        return _SOME_LANGUAGES.validate_python(given)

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
                known_prompts = (*PROMPTS, *self.prompt_catalog, TRANSLATION)
                _refuse_unknown(f"prompt in the answer_budget of {name}", entry.answer_budget, known_prompts)
        check_pairs(self.pairs, self.languages, self.seed)
        return self

    @model_validator(mode="after")
    def _prompts_have_their_texts(self) -> Self:
        known = (*PROMPTS, *self.prompt_catalog)
        for prompt in self.prompts:
            if prompt not in known:
                raise ValueError(
                    f"prompts: '{prompt}' is not a prompt.{suggestion(prompt, known)} "
                    f"Choose from {', '.join(known)}, or write it under `prompt_catalog`."
                )
            texts = self.prompt_catalog.get(prompt, self.question_languages)
            if lacking := [language for language in self.question_languages if language not in texts]:
                raise ValueError(
                    f"prompt_catalog.{prompt} has no text in {', '.join(lacking)}. "
                    f'Add one, as in `{lacking[0]}: "..."`, or leave that language out of `prompt_languages`.'
                )
        return self

    @model_validator(mode="after")
    def _margins_can_be_had(self) -> Self:
        for name in filter(self.records_margin, self.models):
            if self.model_catalog[name].backend == "openai":
                raise ValueError(
                    f"margin: the back end `openai` of {name} gives no log-probability of a chosen name. "
                    "Run it with `backend: vllm` or `backend: transformers`, or keep it without a margin: "
                    f"`model_catalog: {{{name}: {{margin: false}}}}`."
                )
        return self


def _refuse_unknown(what: str, given: Iterable[str], known: tuple[str, ...]) -> None:
    for name in given:
        if name not in known:
            raise ValueError(
                f"'{name}' is not a {what}.{suggestion(name, known)} Choose from {', '.join(known)}."
            )
