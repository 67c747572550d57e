"""A study's design: every trial, and the text of each.

A trial is one query, and its haystack is the documents that come before the question.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache, cached_property
from itertools import groupby, product
from pathlib import Path

from crossneedle.config.design import DesignSettings
from crossneedle.corpus.model import Corpus
from crossneedle.design.conflicts import ConflictExperiment
from crossneedle.design.controls import Decoys, beside_a_decoy, closed_book
from crossneedle.design.experiment import Experiment
from crossneedle.design.paper import PaperExperiment
from crossneedle.design.wording import task_in
from crossneedle.domain.conflicts import BLANK, Conflict
from crossneedle.domain.factors import PACKING, Condition
from crossneedle.domain.strategies import DIRECT
from crossneedle.domain.tasks import Prompt, Task
from crossneedle.domain.trials import Document, Haystack, Layout, Source, Trial, haystack_kind
from crossneedle.domain.vocabulary import CONTROLS, Template
from crossneedle.io.files import read_json, write_json

_EXPERIMENTS: dict[str, type[Experiment]] = {"passages": ConflictExperiment, "needles": PaperExperiment}


class Design:
    """A study's trials, which it lists, and their haystacks and prompts, which it renders on demand."""

    def __init__(self, settings: DesignSettings, corpus: Corpus, experiment: Experiment) -> None:
        self.settings = settings
        self.corpus = corpus
        self.experiment = experiment
        self._conflict = cache(experiment.conflict)
        self._tasks = cache(self._build_task)
        self._others = cache(self._other_names)
        self._last: tuple[object, Haystack] | None = None

    def save(self, path: Path, corpus_file: Path) -> None:
        """Write the settings and the language files as JSON. `corpus_file` must be in the same folder."""
        own = {"settings": self.settings.model_dump(mode="json"), "corpus": corpus_file.name}
        write_json(path, own | self.experiment.saved())

    @classmethod
    def load(cls, path: Path) -> "Design":
        """Read what `save` wrote, with the corpus beside it."""
        saved = read_json(path)
        settings, corpus = DesignSettings(**saved["settings"]), Corpus.load(path.with_name(saved["corpus"]))
        return cls(settings, corpus, experiment_of(settings).restored(settings, corpus, saved))

    def trials(self) -> Iterator[Trial]:
        """Yield every trial. Those of one conflict in one haystack come together."""
        settings, pairs = self.settings, self.settings.language_pairs()
        sides = sorted([*pairs, *((l2, l1) for l1, l2 in pairs), *((one, one) for one in settings.languages)])
        alike = [list(group) for _, group in groupby(self._conditions, _haystack_levels)]
        for size, layout, conditions, languages in product(
            settings.sizes, self.experiment.layouts(), alike, sides
        ):
            # Replicates differ in their articles and packs, so with neither they would repeat each other.
            is_new = size or conditions[0][PACKING.name] > 1 or layout.replicate == 1
            if conditions[0]["size"] == size and is_new:
                plain = [
                    Trial(layout, languages, condition, language)
                    for condition, language in product(conditions, self._asked_in(layout, languages))
                    if self.experiment.is_in(layout.conflict, {*languages, language})
                    and not settings.favours_a_source(
                        self.experiment.fixed_wordings(layout.conflict), languages, language
                    )
                ]
                yield from plain
                for variant, side, trial in product(settings.variants, (1, 2), plain):
                    if trial.kind == "bilingual_conflict":
                        yield replace(trial, variant=variant, side=side)
        for layout in self.experiment.layouts():
            # One order of the values will do, and no article or pack is drawn.
            if layout.conflicting and layout.replicate == 1 and layout.values == tuple(sorted(layout.values)):
                yield from self._controls(layout)

    def _controls(self, layout: Layout) -> Iterator[Trial]:
        """Yield a conflict's trials with no source, and those with a decoy, if the study asks for them."""
        settings, conflict, is_in = self.settings, layout.conflict, self.experiment.is_in
        if "closed_book" in settings.haystacks:
            for language, condition in product(self._asked_of_pairs, self._conditions):
                if is_in(conflict, {language}):
                    yield Trial(layout, (language, language), condition, language, "closed_book")
        for language in settings.languages if "comprehension" in settings.haystacks else ():
            asked = settings.comprehension_asked_in(language)
            if asked and is_in(conflict, {language, asked}) and self._decoys.find(conflict, language, asked):
                for condition, side in product(self._conditions, (1, 2)):
                    yield Trial(layout, (language, language), condition, asked, "comprehension", side)

    @cached_property
    def _conditions(self) -> list[Condition]:
        return self.settings.conditions()

    @cached_property
    def _asked_of_pairs(self) -> list[str]:
        """Return the languages in which some language pair is asked."""
        return sorted(
            {tag for pair in self.settings.language_pairs() for tag in self.settings.asked_in(*pair)}
        )

    @cached_property
    def _decoys(self) -> Decoys:
        return Decoys(self.corpus.conflicts, self.settings.seed)

    def _asked_in(self, layout: Layout, languages: tuple[str, ...]) -> list[str]:
        """Return the languages in which a haystack is asked: none, if the study leaves out its kind."""
        kind, wanted = haystack_kind(layout, languages), self.settings.haystacks
        asked = list(self.settings.asked_in(*languages)) if kind in wanted else []
        if kind == "monolingual_agree" and "cross_language_control" in wanted:
            (own,) = set(languages)
            asked += [
                other
                for other in self._partners[own]
                if other not in asked
                and other in self.settings.question_languages
                and self.experiment.could_be_swapped(layout, (own, other))
            ]
        return asked

    @cached_property
    def _partners(self) -> dict[str, list[str]]:
        """Return, for each language, those that it is compared with."""
        partners: dict[str, list[str]] = {language: [] for language in self.settings.languages}
        for l1, l2 in self.settings.language_pairs():
            partners[l1].append(l2)
            partners[l2].append(l1)
        return partners

    def conflict(self, trial: Trial) -> Conflict:
        """Return the conflict that a trial asks about, with its values in the trial's order."""
        return self._conflict(trial.layout, trial.condition)

    def haystack(self, trial: Trial) -> Haystack:
        """Return a trial's haystack, with a source removed, repeated or labelled if its variant says so.

        Consecutive trials of one plain haystack get the same object.
        """
        if trial.variant == "closed_book":
            return closed_book(self.conflict(trial), trial)
        if trial.variant == "comprehension":
            decoy = self._decoys.find(trial.layout.conflict, trial.languages[0], trial.prompt_language)
            assert decoy
            return beside_a_decoy(self.conflict(trial), trial, decoy)
        recipe = trial.layout, trial.languages, _haystack_levels(trial.condition)
        if self._last is None or self._last[0] != recipe:
            self._last = recipe, self.experiment.haystack(trial)
        haystack = self._last[1]
        if trial.side is None:
            return haystack
        side = trial.side - 1
        if trial.variant == "solo":
            return _solo(haystack, side, self.experiment.without_source(haystack.sources[1 - side].document))
        if trial.variant == "copies":
            return _with_copy(haystack, side)
        return _with_labels(haystack, self.labels(trial.prompt_language)[:: 1 - 2 * side])

    def host_of(self, source: Source) -> str | None:
        """Return the id of the article in which a source stands, or None if it is a document of its own."""
        host = self.experiment.without_source(source.document)
        return host.article if host else None

    def labels(self, language: str) -> list[str]:
        """Return the two labels in the question's `language`, so that neither is easier to read."""
        named = self.settings.label_texts.items()
        shipped = self.experiment.phrases[language].labels
        return [texts.get(language, "") if texts else shipped.get(name, "") for name, texts in named]

    def task(self, prompt: str, language: str) -> Task:
        """Return the task that a prompt's name stands for in one language."""
        return self._tasks(prompt, language)

    def _build_task(self, prompt: str, language: str) -> Task:
        """Return how a named prompt is put in one language: its messages, wrappers and strategy."""
        worded = self.settings.worded_as(prompt)
        task = task_in(self.experiment.phrases[language], self.settings.prompt_catalog.get(worded, worded))
        return replace(task, strategy=self.settings.strategy_of(prompt))

    def task_of(self, trial: Trial) -> Task:
        """Return the task with which a trial is asked. A control tests the model itself, so is one call."""
        task = self.task(trial.condition["prompt"], trial.prompt_language)
        return replace(task, strategy=DIRECT) if trial.variant in CONTROLS else task

    def expects_few_tokens(self, trial: Trial) -> bool:
        """Tell whether the lower answer budget will do for a trial.

        It will not for a blank. Models often repeat its sentence, which takes more tokens in some languages
        than in others, so that answers cut off before their value would pass for a bias.
        """
        question = self.conflict(trial).wordings[trial.prompt_language].question
        return self.task_of(trial).short and BLANK not in question

    def question(self, trial: Trial) -> str:
        """Return a trial's question with its instruction, in its prompt language."""
        return self.task_of(trial).ask(self.conflict(trial).wordings[trial.prompt_language].question)

    def prompt(
        self, trial: Trial, template: Template = "chat", documents: Sequence[Document] | None = None
    ) -> Prompt:
        """Render the trial's prompt about `documents`, or else about its whole haystack."""
        question = self.conflict(trial).wordings[trial.prompt_language].question
        return self.task_of(trial).prompt(question, documents or self.haystack(trial).documents, template)

    def names(self, trial: Trial) -> list[list[str]]:
        """Return, for each source, the spellings of its value whose probabilities are summed in a margin.

        A margin compares the two values' log-probabilities. Exchanging the sources' languages changes no
        spelling.
        """
        conflict = self.conflict(trial)
        forms = (conflict.wordings[language].written for language in trial.languages)
        return [sorted(set(ways)) for ways in zip(conflict.plain, *forms, strict=True)]

    def _other_names(self, conflict: str, value: str, languages: frozenset[str]) -> tuple[str, ...]:
        """Return a value's id and its spellings in these languages, sorted."""
        return tuple(sorted({value, *self.experiment.spellings(conflict, value, languages)}))

    def other_names(self, trial: Trial) -> list[tuple[str, ...]]:
        """Return, for each source, more spellings by which to find where an answer first names its value."""
        layout, languages = trial.layout, frozenset({*trial.languages, trial.prompt_language})
        return [self._others(layout.conflict, value, languages) for value in layout.values]


def experiment_of(settings: DesignSettings) -> type[Experiment]:
    """Return the class that puts the study's conflicts into haystacks, in the way that their source names."""
    return _EXPERIMENTS[settings.conflict_source.placement]


@cache
def _haystack_levels(condition: Condition) -> tuple[object, ...]:
    """Return the levels on which a haystack depends: all but the prompt."""
    return tuple(level for factor, level in condition.items() if factor != "prompt")


def _solo(haystack: Haystack, side: int, in_rivals_place: Document | None) -> Haystack:
    """Return the haystack with only the source `side`, and `in_rivals_place`, if any, for the other.

    Its `sources` still list both.
    """
    return _replacing(
        haystack, haystack.sources[1 - side].document, [in_rivals_place] if in_rivals_place else []
    )


def _with_copy(haystack: Haystack, side: int) -> Haystack:
    """Return the haystack with one source twice in a row, so that the first and last source stay the same."""
    document = haystack.sources[side].document
    return _replacing(haystack, document, [document, document])


def _with_labels(haystack: Haystack, labels: Sequence[str]) -> Haystack:
    """Return the haystack with one of `labels` on each source."""
    sources = []
    for source, label in zip(haystack.sources, labels, strict=True):
        sources.append(replace(source, document=replace(source.document, label=label)))
        haystack = _replacing(haystack, source.document, [sources[-1].document])
    return replace(haystack, sources=tuple(sources))


def _replacing(haystack: Haystack, old: Document, new: Sequence[Document]) -> Haystack:
    """Return the haystack with the documents `new` in the place of `old`."""
    place = haystack.documents.index(old)
    return replace(haystack, documents=(*haystack.documents[:place], *new, *haystack.documents[place + 1 :]))
