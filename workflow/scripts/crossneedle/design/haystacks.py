"""Haystacks as recipes, rendered when they are needed."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

from crossneedle.core.vocabulary import SOURCE_LANGUAGE, HaystackKind, NameScript
from crossneedle.corpus.model import Corpus
from crossneedle.corpus.needles import Needles, fill
from crossneedle.design.layouts import Arrangement, Layout

BLANK_LINE = "\n\n"


@dataclass(frozen=True)
class Recipe:
    """Host 1 is in l1 and carries x1; host 2 is in l2 and carries x2."""

    layout: Layout
    size: int
    l1: str
    l2: str
    name_script: NameScript = "latin"

    @property
    def kind(self) -> HaystackKind:
        if self.l1 == self.l2:
            return "monolingual_conflict" if self.layout.conflicting else "monolingual_agree"
        return "bilingual_conflict" if self.layout.conflicting else "bilingual_agree"


@dataclass(frozen=True)
class PlacedArticle:
    article: str
    language: str
    words: int  # of its English text
    text: str  # with its needle, and the blank line that follows it
    needle: str | None = None


@dataclass(frozen=True)
class Haystack:
    recipe: Recipe
    entity: str
    articles: tuple[PlacedArticle, ...]
    # Of needles 1 and 2: the share of the English words that comes before it.
    positions: tuple[float, float]

    @cached_property
    def parts(self) -> tuple[str, ...]:
        return tuple(article.text for article in self.articles)

    @property
    def size_reached(self) -> int:
        return sum(article.words for article in self.articles)


class Renderer:
    """Renders haystacks. Each article's text is built once and shared, so that thousands fit in memory."""

    def __init__(self, corpus: Corpus, needles: Mapping[str, Needles], seed: int) -> None:
        self.words = {article.id: article.words for article in corpus.articles}
        self._corpus = corpus
        self._articles = {article.id: article for article in corpus.articles}
        self._needles = needles
        self._seed = seed
        self._arrangements: dict[Layout, Arrangement] = {}
        self._orders: dict[tuple[Layout, int], list[str]] = {}
        self._placed: dict[tuple[str, str, str | None], PlacedArticle] = {}

    def arrangement(self, layout: Layout) -> Arrangement:
        if layout not in self._arrangements:
            first, second = self._corpus.hosts[layout.category]
            hosts = (first.article, second.article)
            self._arrangements[layout] = Arrangement(layout, self._seed, self.words, hosts)
        return self._arrangements[layout]

    def render(self, recipe: Recipe) -> Haystack:
        layout = recipe.layout
        arrangement = self.arrangement(layout)
        if (layout, recipe.size) not in self._orders:
            self._orders[layout, recipe.size] = arrangement.articles(recipe.size)
        order = self._orders[layout, recipe.size]

        hosts = {
            arrangement.hosts[0]: self._host(recipe, 0, recipe.l1, layout.x1, arrangement.entity),
            arrangement.hosts[1]: self._host(recipe, 1, recipe.l2, layout.x2, arrangement.entity),
        }
        # Sorted, so that the two haystacks of a pair differ in their hosts alone.
        languages = sorted((recipe.l1, recipe.l2))
        articles = tuple(
            hosts.get(article) or self._place(article, languages[arrangement.coins[article]])
            for article in order
        )
        positions = (self._position(layout, 0, order), self._position(layout, 1, order))
        return Haystack(recipe, arrangement.entity, articles, positions)

    def _host(self, recipe: Recipe, index: int, language: str, surname: str, entity: str) -> PlacedArticle:
        layout, needles = recipe.layout, self._needles[language]
        host = self._corpus.hosts[layout.category][index]
        template = needles.categories[layout.category].wording(layout.replicate)[index]
        needle = fill(
            template, person=needles.person(layout.category, surname, recipe.name_script), entity=entity
        )
        return self._place(host.article, language, needle, host.paragraph)

    def _place(
        self, article: str, language: str, needle: str | None = None, paragraph: int = 0
    ) -> PlacedArticle:
        key = (article, language, needle)
        if key not in self._placed:
            paragraphs = list(self._articles[article].paragraphs[language])
            if needle is not None:
                paragraphs[paragraph - 1] += self._needles[language].joiner + needle
            text = "\n".join(paragraphs) + BLANK_LINE
            self._placed[key] = PlacedArticle(article, language, self.words[article], text, needle)
        return self._placed[key]

    def _position(self, layout: Layout, index: int, order: list[str]) -> float:
        host = self._corpus.hosts[layout.category][index]
        opening = self._articles[host.article].paragraphs[SOURCE_LANGUAGE][: host.paragraph]
        lengths = [self.words[article] for article in order]
        before = sum(lengths[: order.index(host.article)]) + sum(len(line.split()) for line in opening)
        return before / sum(lengths)
