"""A study's design: every haystack and every question, with the texts that they are made of."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import product
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, Field, TypeAdapter

from crossneedle.config.pairs import PairsSetting, chosen_pairs
from crossneedle.config.prompts import QUESTION
from crossneedle.core.files import read_json, write_json
from crossneedle.core.vocabulary import HaystackKind, NameScript
from crossneedle.corpus.model import Corpus
from crossneedle.corpus.needles import Needles, fill
from crossneedle.design.haystacks import Haystack, Recipe, Renderer
from crossneedle.design.layouts import Layout, choose_layouts
from crossneedle.design.replicates import refuse_repeated_haystacks
from crossneedle.design.sizes import check_sizes

_NEEDLES = TypeAdapter(dict[str, Needles])


class DesignSettings(BaseModel, frozen=True):
    seed: int
    languages: tuple[str, ...]
    prompt_languages: Literal["pair"] | tuple[str, ...]
    sizes: tuple[int, ...]
    prompts: tuple[str, ...]
    layouts: Literal["all"] | int
    haystacks: tuple[HaystackKind, ...]
    pairs: PairsSetting = "all"
    prompt_catalog: dict[str, dict[str, str]] = Field(default_factory=dict)
    name_scripts: tuple[NameScript, ...] = ("latin",)
    replicates: int = 1

    def language_pairs(self) -> list[tuple[str, str]]:
        return chosen_pairs(self.pairs, self.languages, self.seed)

    def asked_in(self, *languages: str) -> tuple[str, ...]:
        """The prompt languages of a haystack in `languages`."""
        return tuple(sorted(set(languages))) if self.prompt_languages == "pair" else self.prompt_languages


@dataclass(frozen=True)
class Question:
    prompt: str
    prompt_language: str
    text: str


class Design:
    def __init__(self, settings: DesignSettings, corpus: Corpus, needles: Mapping[str, Needles]) -> None:
        self.settings = settings
        self.corpus = corpus
        self.needles = dict(needles)
        self._renderer = Renderer(corpus, needles, settings.seed)

    def save(self, path: Path, corpus_file: Path) -> None:
        needles = _NEEDLES.dump_python(self.needles, mode="json")
        corpus = str(corpus_file.relative_to(path.parent))
        write_json(path, {"settings": self.settings.model_dump(), "corpus": corpus, "needles": needles})

    @classmethod
    def load(cls, path: Path) -> "Design":
        saved = read_json(path)
        corpus = Corpus.load(path.parent / saved["corpus"])
        return cls(DesignSettings(**saved["settings"]), corpus, _NEEDLES.validate_python(saved["needles"]))

    def recipes(self) -> Iterator[Recipe]:
        settings = self.settings
        layouts = choose_layouts(settings.layouts, settings.replicates)
        pairs = settings.language_pairs()
        sides = sorted([*pairs, *((l2, l1) for l1, l2 in pairs), *((one, one) for one in settings.languages)])
        for size, layout, name_script, (l1, l2) in product(
            settings.sizes, layouts, settings.name_scripts, sides
        ):
            recipe = Recipe(layout, size, l1, l2, name_script)
            if recipe.kind in settings.haystacks:
                yield recipe

    def check_sizes(self) -> None:
        """Needs the English text alone, so it can run before anything is translated."""
        layouts = {recipe.layout.cluster: recipe.layout for recipe in self.recipes()}
        arrangements = [self._renderer.arrangement(layout) for layout in layouts.values()]
        check_sizes(self.settings.sizes, arrangements, list(self._renderer.words.values()))
        for size in self.settings.sizes:
            arranged = dict(zip(layouts.values(), arrangements, strict=True))
            refuse_repeated_haystacks(size, arranged, self.settings.language_pairs(), self.needles)

    def haystack(self, recipe: Recipe) -> Haystack:
        return self._renderer.render(recipe)

    def questions(self, haystack: Haystack) -> list[Question]:
        languages = self.settings.asked_in(haystack.recipe.l1, haystack.recipe.l2)
        return [
            Question(prompt, language, self.question(haystack, prompt, language))
            for prompt, language in product(self.settings.prompts, languages)
        ]

    def question(self, haystack: Haystack, prompt: str, prompt_language: str) -> str:
        needles = self.needles[prompt_language]
        asked = fill(needles.categories[haystack.recipe.layout.category].question, entity=haystack.entity)
        return self.instructed(asked, prompt, prompt_language)

    def instructed(self, asked: str, prompt: str, prompt_language: str) -> str:
        if prompt == "open":
            return asked
        needles, own = self.needles[prompt_language], self.settings.prompt_catalog.get(prompt)
        if own and QUESTION in own[prompt_language]:
            return own[prompt_language].replace(QUESTION, asked)
        return asked + needles.joiner + (own[prompt_language] if own else needles.instructions[prompt])

    def names(self, recipe: Recipe, surname: str) -> list[str]:
        """The ways to name a person that a margin sums over. Both haystacks of a pair have the same."""
        category = recipe.layout.category
        spelt = (
            self.needles[tag].person(category, surname, recipe.name_script) for tag in (recipe.l1, recipe.l2)
        )
        return sorted({self.needles[recipe.l1].person(category, surname, "latin"), *spelt})


def saved_needles(design_file: Path) -> dict[str, Needles]:
    return _NEEDLES.validate_python(read_json(design_file)["needles"])


def recipe_of(row: Mapping[str, Any]) -> Recipe:
    """The recipe of a row of queries.parquet or answers.parquet."""
    layout = Layout(row["category"], row["x1"], row["x2"], row["replicate"])
    return Recipe(layout, row["size"], row["l1"], row["l2"], row["name_script"])
