"""The schema of a study: every key of a config, and the checks that involve several.

A margin compares the log-probabilities that a model gives to the two sources' values.
"""

import re
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, Literal, Self

from pydantic import Field, ValidationError, field_validator, model_validator

from crossneedle.config.base import Choices, Count, InOrder, InputPath, UserPath, as_list
from crossneedle.config.catalog import completed_entry, shipped_entries
from crossneedle.config.corpus import CorpusSettings
from crossneedle.config.design import DesignSettings
from crossneedle.config.entries import AnyEntry, refusal_of
from crossneedle.config.explain import BUILT_IN, PropertySource
from crossneedle.config.prompts import HELPERS, PROMPTS
from crossneedle.config.targets import GateSettings, PowerSettings
from crossneedle.config.training import ExampleSettings, TrainSettings
from crossneedle.domain.errors import not_one_of, suggestion
from crossneedle.domain.vocabulary import POOLED, MarginPlace
from crossneedle.io.validation import cause_of

_LONGEST_STUDY_NAME = 200


class Study(DesignSettings):
    """A study's checked settings, with all defaults filled in."""

    study: str
    """Results go to `results/<study>/`. By default, the file's name."""
    store: UserPath = Path("store")
    """The folder that keeps every model call. Studies can share it."""
    corpus: CorpusSettings = CorpusSettings()
    """The articles that fill a haystack."""
    needles: UserPath | None = None
    """A folder of your own language files."""
    models: InOrder[str] = ()
    """Ids from `config/models.yaml` or from `model_catalog`. The report keeps their order: oldest first."""
    model_catalog: dict[str, AnyEntry] = Field(default_factory=dict)
    """Your own model entries by id. One with no `name` changes the shipped entry."""
    margin: MarginPlace = False
    """`fork` also records the margin where the answer comes to a value, and `true` at its start."""
    attention: bool = False
    """Records attention heads, and knocks them out."""
    translator: str | None = None
    """The id of the model that translates what the corpus or the conflicts lack."""
    writer: str | None = None
    """The id of the model that writes natural questions in the place of blanks, such as `smollm3-3b`."""
    translations: UserPath = Path("translations")
    """The folder for their translations and questions, and your corrections."""
    vllm_python: UserPath | None = None
    """An interpreter that has vLLM. Unset, an environment is built on first need."""
    shard_tokens: Count = 20_000_000
    """About how many tokens one job of a local model computes."""
    budget_usd: float = Field(10, ge=0)
    """The most that the study may spend on API calls."""
    spellings: dict[str, Choices[str]] = Field(default_factory=dict)
    """More spellings of a value, as in `{Quellman: [Kwelman]}`."""
    checked: UserPath | None = None
    """The sheet of the target `sample`, with your labels in `choice`. They overrule ours."""
    prior: Literal["weak", "paper"] = "weak"
    """Of the paper's statistical model: `weak`, or the `paper`'s own."""
    counts: Choices[InputPath] = ()
    """Files of counts to analyse, alone or beside your models."""
    explain: Choices[PropertySource] = ()
    """What to fit the ranking on: `script`, `fertility`, and your tables of other properties."""
    power: PowerSettings = PowerSettings()
    """What the target `power` assumes."""
    baseline_model: str | None = None
    """The model to compare others with. By default the first listed; in contrasts.tsv, the first by name."""
    gate: GateSettings | None = None
    """The limits for the target `gate`."""
    judge: str | None = None
    """The id of the model that reads the answers which rules leave open, such as `smollm3-3b`."""
    fine_tuning: ExampleSettings | None = None
    """What the target `examples` writes for a hosted service, with the first five keys of `train`."""

    @property
    def design(self) -> DesignSettings:
        """Return the part of the settings on which the prompts depend."""
        return DesignSettings.model_validate(self.model_dump(include=set(DesignSettings.model_fields)))

    @property
    def chat_helpers(self) -> dict[str, str]:
        """Return the ids of the helpers that must be chat models, by the key that names each."""
        return {key: name for key in ("judge", "writer") if (name := getattr(self, key))}

    @property
    def covariate_tables(self) -> list[str]:
        """Return the paths among `explain`."""
        return [name for name in self.explain if name not in BUILT_IN]

    @property
    def stops_early(self) -> bool:
        """Tell whether the gate asks the facts in rounds, and may leave some unasked."""
        return bool(self.gate and self.gate.stop_early)

    @property
    def trained(self) -> dict[str, TrainSettings]:
        """Return the key `train` of each of the study's models that has it."""
        return {name: one for name in self.models if (one := self.model_catalog[name].training)}

    @property
    def adapters(self) -> dict[str, Path]:
        """Return the key `adapter` of each of the study's models that has it."""
        return {name: one for name in self.models if (one := self.model_catalog[name].adapter_folder)}

    @property
    def examples_to_write(self) -> ExampleSettings:
        """Return the settings of the target `examples`: `fine_tuning`, the first `train`, or the defaults."""
        return self.fine_tuning or next(iter(self.trained.values()), ExampleSettings())

    def training_study(self, settings: ExampleSettings) -> "Study":
        """Return a study of the facts to train on, by which they are read, checked and worded as ours are."""
        given = settings.model_dump(include={"conflicts", "languages", "seed"}, exclude_none=True)
        shared = self.model_dump(include={"study", "needles", "prompt_catalog"})
        return Study.model_validate(given | shared | {"prompts": [settings.prompt]})

    def records_margin(self, model_id: str) -> MarginPlace:
        """Return where this model's margin is read, or False if it has none.

        True is the start of the answer, and "fork" is where the answer first begins to name a value.
        """
        return self.model_catalog[model_id].margin and self.margin

    def records_attention(self, model_id: str) -> bool:
        """Tell whether this model's attention is recorded."""
        return self.model_catalog[model_id].attention and self.attention

    def step_translator(self, model_id: str) -> str | None:
        """Return the model that translates this model's documents, or None if no prompt needs that."""
        return (self.translator or model_id) if self.translates_first else None

    @model_validator(mode="before")
    @classmethod
    def _complete_the_catalogue(cls, given: dict[str, Any]) -> dict[str, Any]:
        """Add the shipped entries that the study uses, and fill in those that it only changes."""
        fields = dict(given)
        catalog = {} if fields.get("model_catalog") is None else fields["model_catalog"]
        if isinstance(catalog, Mapping):
            models = fields.get("models", [])
            used = [*as_list(models), *map(fields.get, HELPERS)]
            shipped: dict[str, Any] = {name: {} for name in map(str, used) if name in shipped_entries()}
            fields["model_catalog"] = {
                str(name): completed_entry(str(name), entry) for name, entry in {**shipped, **catalog}.items()
            }
        return fields

    @field_validator("margin", mode="wrap")
    @classmethod
    def _explain_margin_fault(cls, given: object, read: Callable[[object], MarginPlace]) -> MarginPlace:
        """Read `margin`, and replace pydantic's error with one that names the three choices."""
        try:
            return read(given)
        except ValueError:
            raise ValueError(
                f"{given!r} will not do. Write `fork` to read it where the answer comes to a value, "
                "`true` for the start of the answer, or `false`."
            ) from None

    @field_validator("study")
    @classmethod
    def _name_can_be_a_folder(cls, name: str) -> str:
        """Refuse a study's name that could not name its folder of results."""
        plain = name.isprintable() and name == name.strip() and not set(name) & set("/\\{}")
        if not plain or not name or name.startswith((".", "~")) or len(name.encode()) > _LONGEST_STUDY_NAME:
            raise ValueError(
                f"{name!r} cannot name a folder under results/. "
                "Give a plain name such as my-study, not a path."
            )
        if variable := re.search(r"<[a-z][a-z0-9_]*>", name):
            raise ValueError(f"Snakemake would read {variable[0]} as a variable. Leave out the < and >.")
        return name

    @model_validator(mode="after")
    def _models_are_known(self) -> Self:
        """Refuse a model of any role that the catalogue lacks, and an id that tables could not hold."""
        known = sorted({*shipped_entries(), *self.model_catalog})
        helpers = [(key, getattr(self, key)) for key in HELPERS]
        for key, name in [*(("models", name) for name in self.models), *helpers]:
            if name is not None and name not in self.model_catalog:
                raise ValueError(
                    f"{key}: there is no model '{name}'.{suggestion(name, known)} "
                    "Use an id from config/models.yaml, or describe the model under `model_catalog`."
                )
        for name, entry in self.model_catalog.items():
            if name == POOLED or not name.strip() or not name.isprintable():
                raise ValueError(f"model_catalog: {name!r} cannot be a model's id. Choose another.")
            if isinstance(entry.answer_budget, dict):
                known_prompts = (*PROMPTS, *self.prompt_catalog, *HELPERS.values())
                for prompt in sorted(entry.answer_budget.keys() - set(known_prompts)):
                    raise ValueError(
                        not_one_of(prompt, f"a prompt in the answer_budget of {name}", known_prompts)
                    )
        return self

    @model_validator(mode="after")
    def _not_too_many_queries(self) -> Self:
        """Refuse a study with more queries than a run can hold."""
        # Facts are counted once they are read.
        layouts = self.conflict_source.layout_counts(self)
        if self.models and layouts and (fault := self.too_many_queries(layouts, len(self.models))):
            raise ValueError(fault)
        return self

    @model_validator(mode="after")
    def _translators_can_translate(self) -> Self:
        """Refuse a translator or a model that cannot do the translation which the study asks of it."""
        for name in self.models:
            if self.translates_first and self.model_catalog[name].receives == "query_id":
                raise ValueError(
                    f"prompts: {name} is a file of answers, and the prompts of `translate_first` are not "
                    "known beforehand. Remove that prompt, and translate inside your system."
                )
        for name in filter(None, map(self.step_translator, self.models)):
            if self.model_catalog[name].template == "base":
                raise ValueError(
                    f"prompts: {name} is a base model, whose translation ends at the first line break, so "
                    "`translate_first` would lose text. Name a chat model as `translator`."
                )
        for name in filter(None, [self.translator, *map(self.step_translator, self.models)]):
            if refusal := refusal_of(name, self.model_catalog[name], "translation"):
                raise ValueError(f"translator: {refusal} Name a model as `translator`.")
        return self

    @model_validator(mode="after")
    def _helpers_can_reply(self) -> Self:
        """Refuse a judge or a writer that cannot do its work, and a judge with no answers to read."""
        for key, name in self.chat_helpers.items():
            if refusal := refusal_of(name, self.model_catalog[name], HELPERS[key]):
                raise ValueError(f"{key}: {refusal} Name a model such as `{key}: smollm3-3b`.")
            if self.model_catalog[name].template == "base":
                raise ValueError(
                    f"{key}: {name} is a base model, which would not end its reply. Name a chat model, "
                    f"such as `{key}: smollm3-3b`."
                )
        if self.judge and not self.models:
            raise ValueError("judge: it reads the answers of `models`. List a model, or remove `judge`.")
        return self

    @model_validator(mode="after")
    def _examples_can_be_made(self) -> Self:
        """Refuse training whose settings do not fit together, and a helper that is still to be trained."""
        for key in HELPERS:
            if (name := getattr(self, key)) and self.model_catalog[name].training:
                raise ValueError(f"{key}: only `models` are trained. Give {name} an `adapter` instead.")
        by_key = {f"model_catalog.{name}.train": one for name, one in self.trained.items()}
        for key, settings in {**by_key, "fine_tuning": self.fine_tuning}.items():
            try:
                if settings and not self.training_study(settings).strategy_of(settings.prompt).is_direct:
                    raise ValueError(f"{key}: {settings.prompt} takes several calls. Name a prompt of one.")
            except ValidationError as error:
                raise ValueError(f"{key}: {cause_of(error.errors()[0])}") from None
        return self

    @model_validator(mode="after")
    def _baseline_and_gate_have_models(self) -> Self:
        """Refuse a `baseline_model` that is not among `models`, and a gate with nothing to judge."""
        if self.baseline_model not in (None, *self.models):
            raise ValueError(
                f"baseline_model: '{self.baseline_model}' is not among `models`. Name one of them."
            )
        if self.gate and not (self.models and "bilingual_conflict" in self.haystacks):
            raise ValueError(
                "gate: it judges the answers of `models` to conflicts between two languages. List a model, "
                "and keep bilingual_conflict in `haystacks`."
            )
        return self

    @model_validator(mode="after")
    def _labels_have_answers(self) -> Self:
        """Refuse `checked` in a study that asks no model."""
        if self.checked and not self.models:
            raise ValueError("checked: it labels the answers of `models`. List a model, or remove this key.")
        return self

    @model_validator(mode="after")
    def _models_can_record_attention(self) -> Self:
        """Refuse `attention` where the study's models cannot record it."""
        for name in filter(self.records_attention, self.models):
            if refusal := refusal_of(name, self.model_catalog[name], "attention"):
                raise ValueError(
                    f"attention: {refusal} Or leave it out: "
                    f"`model_catalog: {{{name}: {{attention: false}}}}`."
                )
        if self.attention and "bilingual_conflict" not in self.haystacks:
            raise ValueError("attention: it is recorded in conflicts. Add bilingual_conflict to `haystacks`.")
        return self

    @model_validator(mode="after")
    def _models_can_record_margins(self) -> Self:
        """Refuse `margin` where the study's models cannot record it."""
        for name in filter(self.records_margin, self.models):
            if refusal := refusal_of(name, self.model_catalog[name], "margin"):
                raise ValueError(
                    f"margin: {refusal} Or leave it out: `model_catalog: {{{name}: {{margin: false}}}}`."
                )
        return self
