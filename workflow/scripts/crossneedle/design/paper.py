"""The experiment of Östling and Kurfalı: two needles, in two host articles, give one role to two people.

A needle is an inserted sentence. A layout fixes which person each names, and its mirror exchanges the two.
"""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from functools import cache
from itertools import combinations
from pathlib import Path
from typing import Any, Literal, Self

from pydantic import TypeAdapter

from crossneedle.config.design import DesignSettings
from crossneedle.config.prompts import texts_of
from crossneedle.corpus.model import Corpus
from crossneedle.corpus.phrases import PERSON, fill
from crossneedle.design.experiment import Experiment, Files, Spellings
from crossneedle.design.fillers import Arrangement, Shelf, check_sizes
from crossneedle.design.needles import (
    CATEGORIES,
    DEMANDS,
    ENTITIES,
    FIRST_NAMES,
    SURNAMES,
    Needles,
    check_languages,
    read_needles,
    surname_values,
)
from crossneedle.domain.conflicts import Conflict, Value, Wording
from crossneedle.domain.errors import UserError
from crossneedle.domain.factors import Condition
from crossneedle.domain.hashing import draw
from crossneedle.domain.trials import Document, Haystack, Layout, Source, Trial
from crossneedle.domain.vocabulary import SOURCE_LANGUAGE
from crossneedle.io.languages import english_name, is_in_latin_letters

_NEEDLES = TypeAdapter(dict[str, Needles])


def choose_layouts(count: Literal["all"] | int, replicates: int = 1) -> list[Layout]:
    """Return the first `count` layouts of each replicate.

    Conflicting layouts come first, each beside its mirror, with the categories in turn.
    """
    pairs = list(combinations(SURNAMES, 2))
    layouts = []
    # Surnames shift with the category, so that a short trial meets all of them.
    for turn in range(len(pairs)):
        for shift, category in enumerate(CATEGORIES):
            pair = pairs[(turn + shift) % len(pairs)]
            layouts += [Layout(category, pair), Layout(category, pair[::-1])]
    for turn in range(len(SURNAMES)):
        for shift, category in enumerate(CATEGORIES):
            layouts.append(Layout(category, (SURNAMES[(turn + shift) % len(SURNAMES)],) * 2))
    chosen = layouts if count == "all" else layouts[:count]
    return [replace(layout, replicate=number) for number in range(1, replicates + 1) for layout in chosen]


class PaperExperiment(Experiment):
    """An experiment in which each source is a needle: a sentence added to a host article."""

    demands = DEMANDS
    # The three surnames are found alike in every language.
    scores_by_language = False

    phrases: Mapping[str, Needles]

    def __init__(self, settings: DesignSettings, corpus: Corpus, needles: Mapping[str, Needles]) -> None:
        self.phrases = needles
        self._settings = settings
        self._hosts = corpus.hosts
        self._shelf = Shelf(corpus)
        self._arrangement = cache(self._arrange)
        self._conflict = cache(self._word_conflict)

    read_file = staticmethod(read_needles)

    @classmethod
    def read(cls, settings: DesignSettings, corpus: Corpus, files: Files) -> Self:
        """Make the experiment from the needle files. Refuse `native` names that a file does not spell."""
        needles = {language: read_needles(Path(path), language) for language, path in files.items()}
        check_languages({Path(files[language]): one for language, one in needles.items()})
        for language in settings.languages if "native" in settings.name_scripts else ():
            if not needles[language].native_names and not is_in_latin_letters(language):
                raise UserError(
                    f"`name_scripts` has native, and {files[language]} does not spell the names in the "
                    f"script of {english_name(language)}.\nAdd `native_names` to it, after "
                    "resources/needles/rus.yaml, or use `name_scripts: [latin]`."
                )
        return cls(settings, corpus, needles)

    @classmethod
    def restored(cls, settings: DesignSettings, corpus: Corpus, saved: Mapping[str, Any]) -> Self:
        """Make the experiment again from what `saved` returned."""
        return cls(settings, corpus, _NEEDLES.validate_python(saved["needles"]))

    def saved(self) -> dict[str, Any]:
        """Return each language's needles, as JSON."""
        return {"needles": _NEEDLES.dump_python(dict(self.phrases), mode="json")}

    def layouts(self) -> list[Layout]:
        """Return the layouts that the key `layouts` asks for, in every replicate."""
        return choose_layouts(self._settings.layouts, self._settings.replicates)

    def is_in(self, conflict: str, languages: set[str]) -> bool:
        """Return True, since every language's file has every category."""
        return True

    def could_be_swapped(self, layout: Layout, languages: tuple[str, str]) -> bool:
        """Return False, since the surnames are the same in every language."""
        return False

    def conflict(self, layout: Layout, condition: Condition) -> Conflict:
        """Return the layout's question and needles, with names in the condition's script."""
        return self._conflict(layout, condition["name_script"] == "native")

    def haystack(self, trial: Trial) -> Haystack:
        """Return the trial's articles in order, with a needle added to each of the two hosts."""
        layout, shelf = trial.layout, self._shelf
        conflict, arrangement = self.conflict(layout, trial.condition), self._arrangement(layout)
        order = arrangement.articles(trial.condition["size"])
        lengths = [shelf.words[article] for article in order]
        sources = {}
        for index, (host, tag) in enumerate(zip(self._hosts[layout.conflict], trial.languages, strict=True)):
            needle = conflict.wordings[tag].passages[index]
            document = shelf.document(host.article, tag, needle, self.phrases[tag].joiner, host.paragraph)
            opening = shelf.articles[host.article].paragraphs[SOURCE_LANGUAGE][: host.paragraph]
            before = sum(lengths[: order.index(host.article)]) + sum(len(line.split()) for line in opening)
            sources[host.article] = Source(layout.values[index], document, before / sum(lengths))
        documents = tuple(
            sources[article].document
            if article in sources
            else shelf.document(article, arrangement.language_of(article, trial.languages))
            for article in order
        )
        return Haystack(documents, tuple(sources.values()))

    def without_source(self, document: Document) -> Document:
        """Return the host article without its needle."""
        return self._shelf.document(document.article, document.language)

    def values(self, spellings: Spellings) -> dict[str, tuple[Value, ...]]:
        """Return the three surnames for every category, with the user's `spellings` added."""
        return dict.fromkeys(CATEGORIES, surname_values(spellings, self.phrases.values()))

    def spellings(self, conflict: str, value: str, languages: Collection[str]) -> list[str]:
        """Return no spellings, since the surnames are found by their sound."""
        return []

    def wording_id(self, conflict: Conflict) -> str:
        """Return the category, whose layouts all share its needles."""
        return conflict.id

    def fixed_wordings(self, conflict: str) -> dict[str, Wording]:
        """Return no texts, since a category's needles differ from one layout to the next."""
        return {}

    def questions(self, conflict: str, languages: Collection[str]) -> list[str]:
        """Return the category's question in these languages, with its placeholder for the entity."""
        return [one.categories[conflict].question for tag, one in self.phrases.items() if tag in languages]

    def affirmations(self, conflict: str) -> list[tuple[str, str]]:
        """Return the words before and after the person in every needle."""
        return [needle.partition(PERSON)[::2] for one in self.phrases.values() for needle in one.statements]

    def check(self, layouts: Sequence[Layout]) -> None:
        """Refuse an empty study, a reserved name in a prompt, an unworkable size and repeated haystacks.

        It needs the English text alone, so it can run before anything is translated.
        """
        settings = self._settings
        if not layouts:
            raise UserError(
                f"`layouts: {settings.layouts}` gives conflicting layouts alone, and `haystacks` asks for "
                "none of those, so the study is empty.\n"
                "Add bilingual_conflict to `haystacks`, or set `layouts: all`."
            )
        for name, prompt in settings.prompt_catalog.items():
            for place, texts in texts_of(name, prompt):
                for language, text in (
                    {"every language": texts} if isinstance(texts, str) else texts
                ).items():
                    DEMANDS.refuse_reserved(text, f"prompt_catalog: {place} in {language}")
        for name, texts in settings.label_texts.items():
            DEMANDS.refuse_reserved(" ".join(texts.values()), f"labels: {name}")
        one_of_each = {layout.with_mirror: layout for layout in layouts}.values()
        arranged = {layout: self._arrangement(layout) for layout in one_of_each}
        words = list(self._shelf.words.values())
        check_sizes(settings.sizes, list(arranged.values()), words, "two hosts of a category")
        drawn = {layout: (self._entity(layout), arrangement) for layout, arrangement in arranged.items()}
        for size in settings.sizes:
            _refuse_repeated_haystacks(size, drawn, settings.language_pairs(), self.phrases)

    def _entity(self, layout: Layout) -> str:
        """Return the invented band, magazine or company that a layout and its mirror are about."""
        return ENTITIES[draw(self._settings.seed, layout.with_mirror, "entity") % len(ENTITIES)]

    def _arrange(self, layout: Layout) -> Arrangement:
        hosts = [host.article for host in self._hosts[layout.conflict]]
        return Arrangement(layout, self._settings.seed, self._shelf.words, hosts)

    def _word_conflict(self, layout: Layout, native: bool) -> Conflict:
        """Return the layout's conflict, with its people and entity filled into each language's texts."""
        category, entity = layout.conflict, self._entity(layout)
        wordings = {}
        for language, needles in self.phrases.items():
            own = needles.categories[category]
            people = tuple(needles.person(category, surname, native=native) for surname in layout.values)
            passages = tuple(
                fill(needle, person=person, entity=entity)
                for needle, person in zip(own.wording(layout.replicate), people, strict=True)
            )
            wordings[language] = Wording(fill(own.question, entity=entity), passages, people)
        plain = tuple(f"{FIRST_NAMES[category]} {surname}" for surname in layout.values)
        cluster = f"{category}/{'-'.join(sorted(layout.values))}/{layout.replicate}"
        return Conflict(category, plain, wordings, cluster, entity=entity)


def _refuse_repeated_haystacks(
    size: int,
    clusters: Mapping[Layout, tuple[str, Arrangement]],
    pairs: Sequence[tuple[str, str]],
    needles: Mapping[str, Needles],
) -> None:
    """Raise a `UserError` if two replicates have the same haystack, whose answer would count twice.

    `clusters` has one layout of each cluster, the same in every replicate, with its entity and arrangement.
    """
    alike = defaultdict(list)
    for layout, (entity, arrangement) in clusters.items():
        articles = tuple((article, arrangement.coins.get(article)) for article in arrangement.articles(size))
        alike[layout.conflict, layout.values, entity, articles].append(layout.replicate)
    repeats = [
        (later, earlier)
        for (category, *_), replicates in alike.items()
        for earlier, later in combinations(replicates, 2)
        for pair in pairs
        if all(
            needles[tag].categories[category].wording(earlier)
            == needles[tag].categories[category].wording(later)
            for tag in pair
        )
    ]
    if repeats:
        later, earlier = min(repeats)
        raise UserError(
            f"Size {size:,} leaves so little room for fillers that replicate {later} repeats a haystack of "
            f"replicate {earlier}, whose answer would count twice.\n"
            f"Use a larger size, set `replicates: {later - 1}`, or add `more_wordings` to the needle files."
        )
