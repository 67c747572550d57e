"""The config keys that fix a study's prompts, and what follows from them.

A haystack is the documents that come before a question. A layout fixes its content and order, but not its
languages.
"""

from collections.abc import Collection, Mapping
from contextlib import suppress
from itertools import product
from typing import Annotated, Any, Literal, Self, cast

from pydantic import BeforeValidator, Field, ValidationError, field_validator, model_validator

from crossneedle.config.base import Choices, Count, Language, Settings, as_list
from crossneedle.config.conflicts import ConflictSettings, ConflictSource, LayoutCounts
from crossneedle.config.pairs import PairsSetting, check_pairs, chosen_pairs, parse_pairs
from crossneedle.config.prompts import (
    PROMPTS,
    SHIPPED_LABELS,
    STEPPED_PROMPTS,
    Labels,
    PromptCatalog,
    texts_of,
)
from crossneedle.config.question_languages import (
    SOME_LANGUAGES,
    PromptLanguages,
    Third,
    all_asked_in,
    asked_in,
    parse_prompt_languages,
    shares_words_unevenly,
    third_language,
    widely_read_first,
)
from crossneedle.domain.conflicts import ConflictSet, Wording
from crossneedle.domain.errors import suggestion
from crossneedle.domain.evidence import UnitOfEvidence
from crossneedle.domain.factors import FACTORS, PROMPT, Condition
from crossneedle.domain.strategies import DIRECT, STRATEGIES, Strategy
from crossneedle.domain.vocabulary import HAYSTACK_KINDS, Control, Cue, HaystackKind, NameScript, Variant
from crossneedle.io.numbers import whole_number

DEFAULT_LANGUAGES = ("cmn", "deu", "eng", "rus", "tur")
# Without these, a system that ignores its documents would pass, and so would a table with swapped values.
_GATE_CONTROLS = ("monolingual_agree", "cross_language_control")
ALL_LAYOUTS = 36
_MOST_REPLICATES = 1000
_MOST_QUERIES_PER_MODEL = 2_000_000
_MOST_QUERIES = 20_000_000
_Size = Annotated[int, BeforeValidator(whole_number), Field(ge=0)]
_Depth = Annotated[float, Field(ge=0, le=1)]


class DesignSettings(Settings):
    """The part of a study's settings on which its prompts depend."""

    seed: int = 1
    """Of the layouts, tests and fits. A new one changes every prompt."""
    conflicts: ConflictSettings = Field(default_factory=ConflictSettings)
    """What the sources disagree about: the path of your table or documents, or a source's name."""
    languages: Choices[Language] = DEFAULT_LANGUAGES
    """Of the sources: two or more."""
    pairs: PairsSetting = "all"
    """The language pairs: `all`, `{per_language: 4}`, or a list that connects all languages. In over six
    languages, documents pair the leading one with each other, and NTREX gives each four partners."""
    prompt_languages: PromptLanguages = DEFAULT_LANGUAGES
    """Of the question: by default `languages`, `pair` for each haystack's own two, or `third` for one that
    favours neither, as in `{third: [eng, cmn, rus]}`."""
    sizes: Choices[_Size] = Field((1000,), min_length=1)
    """Of a haystack, in English words. Outside the paper's conflicts, 0 is the two sources alone."""
    depths: tuple[_Depth, ...] | None = None
    """Where the two sources stand among the articles, as in `[0.1, 0.9]`. Unset, by chance."""
    prompts: Choices[str] = Field(("name_only",), min_length=1)
    """Shipped prompts, and those of `prompt_catalog`."""
    prompt_catalog: PromptCatalog = Field(default_factory=dict)
    """Your own instructions and whole prompts."""
    name_scripts: Choices[NameScript] = Field(("latin",), min_length=1)
    """`native` spells each needle's person in its language's own script. For the paper's conflicts only."""
    conflicts_per_haystack: Choices[Count] = Field((1,), min_length=1)
    """The most conflicts that share a haystack. Several numbers are compared."""
    layouts: Literal["all"] | int = "all"
    """An even number up to 36 gives a trial of the paper's conflicts. The first 24 conflict."""
    replicates: Count = Field(1, le=_MOST_REPLICATES)
    """How many times articles, order and packs are drawn. Raising it asks only the new ones."""
    haystacks: Choices[Literal[HaystackKind, Control, "solo", "cross_language_control"]] = Field(
        tuple(sorted(HAYSTACK_KINDS)), min_length=1
    )
    """The kinds to ask. Add `solo` for each source without its rival, `closed_book` for no source,
    `comprehension` to test reading, and `cross_language_control` to find values that are swapped in one
    language. A `gate` adds the last and `monolingual_agree`."""
    cues: Choices[Cue] = ()
    """`copies`, `label` or both: pulls to set beside that of language."""
    labels: Labels = Field(cast(Any, SHIPPED_LABELS), validate_default=True)
    """The two marks of the cue `label`."""

    @property
    def label_texts(self) -> dict[str, dict[str, str]]:
        """Return each label's texts by language, in the order of `labels`. A shipped label has none."""
        return {name: texts for label in self.labels for name, texts in label.items()}

    @property
    def variants(self) -> tuple[Variant, ...]:
        """Return the altered forms in which each conflicting haystack is also asked.

        `solo` leaves one source out. The cues repeat one source (`copies`) or label both (`label`).
        """
        return ("solo", *self.cues) if "solo" in self.haystacks else self.cues

    @property
    def conflict_source(self) -> ConflictSource:
        """Return the source that the key `conflicts` names."""
        return self.conflicts.open()

    @property
    def unit(self) -> UnitOfEvidence:
        """Return the study's unit of evidence, which its source of conflicts declares."""
        return self.conflict_source.unit

    @property
    def is_packed(self) -> bool:
        """Tell whether any condition puts several conflicts into one haystack."""
        return max(self.conflicts_per_haystack) > 1

    def worded_as(self, prompt: str) -> str:
        """Return the name of the prompt whose wording `prompt` uses.

        That is its own name, except that a shipped strategy uses the study's usual prompt, so that only the
        strategy differs.
        """
        if prompt in STEPPED_PROMPTS and prompt not in self.prompt_catalog:
            return self.conflict_source.usual_prompt
        return prompt

    def strategy_of(self, prompt: str) -> Strategy:
        """Return the strategy with which a prompt is asked."""
        if self.worded_as(prompt) != prompt:
            return STRATEGIES[prompt]
        return STRATEGIES[self.prompt_catalog.get(prompt, {}).get("strategy", DIRECT.name)]

    @property
    def translates_first(self) -> bool:
        """Tell whether any prompt has its documents translated before it is asked."""
        return any(self.strategy_of(prompt).translates for prompt in self.prompts)

    def conditions(self) -> list[Condition]:
        """Return every combination of the factors' levels.

        Those that differ in the prompt alone come together, since they share their haystacks.
        """
        factors = sorted(FACTORS, key=lambda factor: factor is PROMPT)
        levels = product(*(getattr(self, factor.setting) for factor in factors))
        return [
            Condition({factor.name: level for factor, level in zip(factors, one, strict=True)})
            for one in levels
        ]

    def language_pairs(self) -> list[tuple[str, str]]:
        """Return the language pairs that the study compares, each in alphabetical order."""
        return chosen_pairs(self.pairs, self.languages, self.seed)

    def asked_in(self, *languages: str) -> tuple[str, ...]:
        """Return the prompt languages of a haystack whose sources are in `languages`."""
        return asked_in(self.prompt_languages, languages)

    def fact_asked_in(self, wordings: Mapping[str, Wording], *languages: str) -> tuple[str, ...]:
        """Return those of `asked_in` in which a fact with these texts has a question that can serve."""
        if not wordings.keys() >= set(languages):
            return ()
        return tuple(
            tag
            for tag in self.asked_in(*languages)
            if tag in wordings and not self.favours_a_source(wordings, languages, tag)
        )

    def pairs_not_asked(self, facts: ConflictSet) -> list[tuple[str, str]]:
        """Return the language pairs for which none of `facts` has both passages and a question."""
        return [
            pair
            for pair in self.language_pairs()
            if not any(self.fact_asked_in(one.wordings, *pair) for one in facts.conflicts)
        ]

    def favours_a_source(self, wordings: Mapping[str, Wording], sources: Collection[str], asked: str) -> bool:
        """Tell whether a fact's question in a third language fails to be fair to its sources."""
        return isinstance(self.prompt_languages, Third) and shares_words_unevenly(wordings, sources, asked)

    def comprehension_asked_in(self, language: str) -> str | None:
        """Return the question language that tests whether `language` is read, or None if no other is used."""
        setting = self.prompt_languages
        others = setting.third if isinstance(setting, Third) else widely_read_first(self.question_languages)
        return third_language(others, frozenset([language]))

    @property
    def question_languages(self) -> tuple[str, ...]:
        """Return every language in which some question is asked."""
        return all_asked_in(self.prompt_languages, self.languages)

    def too_many_queries(self, layouts: LayoutCounts, models: int = 1) -> str | None:
        """Return a message if the study would exceed the limits on queries, and otherwise None."""
        each = self.queries_per_model(layouts)
        if each <= _MOST_QUERIES_PER_MODEL and each * models <= _MOST_QUERIES:
            return None
        return (
            f"the study has {each:,} queries for each model, and {each * models:,} in all. "
            f"The limits are {_MOST_QUERIES_PER_MODEL:,} and {_MOST_QUERIES:,}. Use fewer `replicates`, "
            "`sizes` or `models`, or set `pairs: {per_language: 4}` and `prompt_languages: pair`."
        )

    def queries_per_model(self, layouts: LayoutCounts) -> int:
        """Return how many queries a model gets, if every layout is in every language."""
        bilingual = 2 * sum(len(self.asked_in(*pair)) for pair in self.language_pairs())
        monolingual = sum(len(self.asked_in(language)) for language in self.languages)
        by_kind = {
            "bilingual_conflict": bilingual * layouts.conflicting,
            "bilingual_agree": bilingual * layouts.agreeing,
            "monolingual_conflict": monolingual * layouts.conflicting,
            "monolingual_agree": monolingual * layouts.agreeing,
            "closed_book": len(self.question_languages) * layouts.conflicting // 2,
            "comprehension": len(self.languages) * layouts.conflicting,
        }
        variants = 2 * len(self.variants) * by_kind["bilingual_conflict"]
        each = variants + sum(by_kind.get(kind, 0) for kind in self.haystacks)
        return self.replicates * len(self.conditions()) * each

    @model_validator(mode="before")
    @classmethod
    def _fill_in_defaults(cls, given: dict[str, Any]) -> dict[str, Any]:
        """Add the defaults that depend on other keys: on `conflicts`, `pairs`, `languages`, `gate`."""
        # A key with nothing after it, as when a list's items are commented out, is unset.
        fields = {
            key: value for key, value in given.items() if value is not None or key not in cls.model_fields
        }
        # A fault in the pairs is reported when they are checked in their turn.
        with suppress(ValueError):
            if isinstance(pairs := parse_pairs(fields.get("pairs", "all")), tuple):
                fields.setdefault("languages", sorted({language for pair in pairs for language in pair}))
        # So is one in `conflicts`.
        with suppress(ValidationError):
            source = ConflictSettings.model_validate(fields.get("conflicts", {})).open()
            fields = {**source.defaults, **fields}
            if "languages" not in fields:
                fields["languages"] = source.languages()
            if "pairs" not in fields:
                fields["pairs"] = source.usual_pairs(SOME_LANGUAGES.validate_python(fields["languages"]))
            if fields.get("prompt_languages") in ("third", ["third"]):
                fields["prompt_languages"] = Third(third=widely_read_first(source.languages()))
        if "languages" in fields:
            fields.setdefault("prompt_languages", fields["languages"])
        if "gate" in fields:
            kinds = as_list(fields.get("haystacks", HAYSTACK_KINDS))
            fields["haystacks"] = [*kinds, *(kind for kind in _GATE_CONTROLS if kind not in kinds)]
        return fields

    @field_validator("languages")
    @classmethod
    def _something_to_compare(cls, languages: tuple[str, ...]) -> tuple[str, ...]:
        if len(languages) < 2:
            raise ValueError("a study compares at least two languages. List two or more, such as [deu, eng].")
        return languages

    @field_validator("prompt_languages", mode="before")
    @classmethod
    def _pair_third_or_languages(cls, given: object) -> PromptLanguages:
        return parse_prompt_languages(given)

    @field_validator("layouts", mode="plain")
    @classmethod
    def _all_or_even(cls, layouts: object) -> Literal["all"] | int:
        """Read `layouts`: the word `all`, or an even number within range."""
        if layouts == "all":
            return "all"
        try:
            count = whole_number(layouts)
        except ValueError:
            count = 0
        if count not in range(2, ALL_LAYOUTS + 1, 2):
            raise ValueError(
                f"{layouts!r} will not do. Give `all`, or an even number from 2 to {ALL_LAYOUTS}, "
                "since each layout needs its mirror."
            )
        return count

    @field_validator("depths")
    @classmethod
    def _one_for_each_source(cls, depths: tuple[float, ...] | None) -> tuple[float, ...] | None:
        """Require two depths, one for each source's place in the haystack, and return them sorted."""
        if depths is not None and len(depths) != 2:
            raise ValueError("give one depth for each of the two sources, from 0 to 1, as in [0.1, 0.9].")
        return depths and tuple(sorted(depths))

    @model_validator(mode="after")
    def _keys_fit_the_conflicts(self) -> Self:
        for fault in self.conflict_source.faults_in(self):
            raise ValueError(fault)
        return self

    @model_validator(mode="after")
    def _variants_can_be_made(self) -> Self:
        """Refuse `solo` and `cues` where the other keys leave no way to build their haystacks."""
        if self.variants and "bilingual_conflict" not in self.haystacks:
            raise ValueError(
                f"haystacks: {self.variants[0]} is set against bilingual_conflict. Add that too."
            )
        if self.variants and self.is_packed:
            raise ValueError(
                "conflicts_per_haystack: `solo` and `cues` change a haystack for one conflict, so that no "
                "other could share it. Remove one or the other."
            )
        for name, texts in self.label_texts.items():
            lacking = [tag for tag in self.question_languages if tag not in texts]
            if texts and lacking and "label" in self.cues:
                raise ValueError(f"labels: {name} has no text in {', '.join(lacking)}. Add one for each.")
        return self

    @model_validator(mode="after")
    def _pairs_connect_the_languages(self) -> Self:
        check_pairs(self.pairs, self.languages, self.seed)
        return self

    @model_validator(mode="after")
    def _prompts_have_their_texts(self) -> Self:
        """Refuse a prompt that is unknown, or that lacks a text in one of the question's languages."""
        known = tuple(dict.fromkeys((*PROMPTS, *self.prompt_catalog)))
        for prompt in self.prompts:
            if prompt not in known:
                raise ValueError(
                    f"prompts: '{prompt}' is not a prompt.{suggestion(prompt, known)} "
                    f"Choose from {', '.join(known)}, or write it under `prompt_catalog`."
                )
            own = self.prompt_catalog.get(name := self.worded_as(prompt))
            for place, texts in texts_of(name, own) if own is not None else ():
                lacking = [tag for tag in self.question_languages if tag not in texts]
                if lacking and not isinstance(texts, str):
                    raise ValueError(
                        f"prompt_catalog.{place} has no text in {', '.join(lacking)}. Add one, as in "
                        f'`{lacking[0]}: "..."`, or leave that language out of `prompt_languages`.'
                    )
        return self
