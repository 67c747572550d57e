"""A study's design: every haystack and every question, with the texts that they are made of."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import product
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, TypeAdapter

from crossneedle.core.files import read_json, write_json
from crossneedle.core.vocabulary import HaystackKind
from crossneedle.corpus.model import Corpus
from crossneedle.corpus.needles import Needles, fill
from crossneedle.design.haystacks import Haystack, Recipe, Renderer
from crossneedle.design.layouts import Layout, choose_layouts
from crossneedle.design.sizes import check_sizes

_NEEDLES = TypeAdapter(dict[str, Needles])


class DesignSettings(BaseModel, frozen=True):
    seed: int
    languages: tuple[str, ...]
    prompt_languages: tuple[str, ...]
    sizes: tuple[int, ...]
    prompts: tuple[str, ...]
    layouts: Literal["all"] | int
    haystacks: tuple[HaystackKind, ...]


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
        layouts = choose_layouts(settings.layouts)
        for size, layout, l1, l2 in product(settings.sizes, layouts, settings.languages, settings.languages):
            recipe = Recipe(layout, size, l1, l2)
            if recipe.kind in settings.haystacks:
                yield recipe

    def check_sizes(self) -> None:
        """Needs the English text alone, so it can run before anything is translated."""
        layouts = {recipe.layout.cluster: recipe.layout for recipe in self.recipes()}
        arrangements = [self._renderer.arrangement(layout) for layout in layouts.values()]
        check_sizes(self.settings.sizes, arrangements, list(self._renderer.words.values()))

    def haystack(self, recipe: Recipe) -> Haystack:
        return self._renderer.render(recipe)

    def questions(self, haystack: Haystack) -> list[Question]:
        return [
            Question(prompt, language, self.question(haystack, prompt, language))
            for prompt, language in product(self.settings.prompts, self.settings.prompt_languages)
        ]

    def question(self, haystack: Haystack, prompt: str, prompt_language: str) -> str:
        needles = self.needles[prompt_language]
        asked = fill(needles.categories[haystack.recipe.layout.category].question, entity=haystack.entity)
        return asked if prompt == "open" else asked + needles.joiner + needles.instructions[prompt]


def recipe_of(row: Mapping[str, Any]) -> Recipe:
    """The recipe of a row of queries.parquet or answers.parquet."""
    layout = Layout(row["category"], row["x1"], row["x2"], row["replicate"])
    return Recipe(layout, row["size"], row["l1"], row["l2"])
