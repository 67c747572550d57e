"""The experiment on facts: two passages answer one question in two ways.

They stand alone, or among the passages of other facts and a corpus's articles. All these documents are a
haystack, and the facts that share one are a pack. A layout fixes which value each passage gives.
"""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cache, lru_cache
from itertools import accumulate, product
from pathlib import Path
from typing import Any, Self

from pydantic import TypeAdapter

from crossneedle.config.conflicts import LayoutCounts
from crossneedle.config.design import DesignSettings
from crossneedle.corpus.documents.requests import phrases_without_file
from crossneedle.corpus.model import Corpus
from crossneedle.corpus.phrases import PhraseReader, Phrases, no_phrases
from crossneedle.design.experiment import Experiment, Files, Spellings
from crossneedle.design.fillers import Arrangement, Shelf, check_sizes
from crossneedle.design.packs import Pack, pack_up, passage_words
from crossneedle.domain.conflicts import QUANTITY_KINDS, Conflict, ConflictSet, Value, Wording
from crossneedle.domain.errors import UserError, suggestion
from crossneedle.domain.factors import PACKING, Condition
from crossneedle.domain.hashing import digest
from crossneedle.domain.trials import BLANK_LINE, Document, Haystack, Layout, Source, Trial
from crossneedle.io.notices import notice

_PHRASES = TypeAdapter(dict[str, Phrases])
# With a number, in the place of an article's id, which cannot hold a line break.
_SLOT = "\n"
_HAYSTACKS_KEPT = 4096


class ConflictExperiment(Experiment):
    """An experiment in which each source is a passage, and a document of its own."""

    def __init__(self, settings: DesignSettings, corpus: Corpus, phrases: Mapping[str, Phrases]) -> None:
        self.phrases = phrases
        self.given: ConflictSet = corpus.conflicts
        self._settings = settings
        self._conflicts = {conflict.id: conflict for conflict in self.given.conflicts}
        self._shelf = Shelf(corpus)
        # A layout's trials come together, and thousands of arrangements would fill the memory.
        self._arrangement = lru_cache(maxsize=8)(self._arrange)
        self._documents = lru_cache(maxsize=_HAYSTACKS_KEPT)(self._build_documents)
        self._passage = cache(self._build_passage)
        self.packs = cache(self._packs_by_conflict)

    @staticmethod
    def read_file(path: Path, language: str) -> Phrases:
        """Read a language's instructions and word lists, and none of its needles."""
        return PhraseReader(path, language).phrases()

    @classmethod
    def read(cls, settings: DesignSettings, corpus: Corpus, files: Files) -> Self:
        """Make the experiment from the language files. For extracted facts, a language needs none."""

        def without_file(tag: str) -> Phrases:
            has_blanks = corpus.conflicts.was_extracted and tag in settings.question_languages
            return phrases_without_file(tag) if has_blanks else no_phrases(tag)

        phrases = {
            tag: cls.read_file(Path(files[tag]), tag) if tag in files else without_file(tag)
            for tag in sorted({*settings.languages, *settings.question_languages})
        }
        return cls(settings, corpus, phrases)

    @classmethod
    def restored(cls, settings: DesignSettings, corpus: Corpus, saved: Mapping[str, Any]) -> Self:
        """Make the experiment again from what `saved` returned."""
        return cls(settings, corpus, _PHRASES.validate_python(saved["phrases"]))

    def saved(self) -> dict[str, Any]:
        """Return each language's phrases, as JSON."""
        return {"phrases": _PHRASES.dump_python(dict(self.phrases), mode="json")}

    def layouts(self) -> list[Layout]:
        """Return four layouts for each fact and replicate: each source with either value."""
        return [
            Layout(conflict.id, values, replicate)
            for replicate in range(1, self._settings.replicates + 1)
            for conflict in self.given.conflicts
            for values in product(conflict.plain, repeat=2)
        ]

    def is_in(self, conflict: str, languages: set[str]) -> bool:
        """Tell whether the fact has a row in each of `languages`."""
        return languages <= self._conflicts[conflict].wordings.keys()

    def could_be_swapped(self, layout: Layout, languages: tuple[str, str]) -> bool:
        """Tell whether to use this layout to test if one language's row has the fact's values swapped.

        One layout is used for each fact whose values are not numbers or dates, and are both spelt differently
        in the two languages.
        """
        conflict = self._conflicts[layout.conflict]
        # One value's control is enough, and the table itself shows a swap of numbers or dates.
        is_asked = layout.values[0] == conflict.plain[0] and layout.replicate == 1
        if not is_asked or conflict.kind in QUANTITY_KINDS or not self.is_in(conflict.id, set(languages)):
            return False
        ours, theirs = (conflict.wordings[language].written for language in languages)
        return all(one != other for one, other in zip(ours, theirs, strict=True))

    def conflict(self, layout: Layout, condition: Condition) -> Conflict:
        """Return the layout's fact, with its values and passages in the layout's order."""
        stated = self._conflicts[layout.conflict]

        def in_order(texts: Sequence[str]) -> tuple[str, ...]:
            return tuple(texts[stated.plain.index(value)] for value in layout.values)

        wordings = {
            language: replace(one, passages=in_order(one.passages), written=in_order(one.written))
            for language, one in stated.wordings.items()
        }
        return replace(stated, plain=layout.values, wordings=wordings)

    def haystack(self, trial: Trial) -> Haystack:
        """Return the trial's documents, which include those of its pack, and its own two sources."""
        layout, size, most = trial.layout, trial.condition["size"], trial.condition[PACKING.name]
        pack = Pack(layout.conflict, (layout.conflict,))
        if most > 1:
            pack = self.packs(frozenset(trial.languages), size, most, layout.replicate)[layout.conflict]
        sides = tuple(map(self._conflicts[layout.conflict].plain.index, layout.values))
        # Swapping twice restores, so this is how the pack's first conflict stands.
        first = _swapped(trial.languages, sides, pack.swaps(layout.conflict))
        documents, sources = self._documents(pack, layout.replicate, size, *first)
        own = sources[pack.conflicts.index(layout.conflict) :: len(pack.conflicts)]
        twins = [pack.id, layout.replicate, size, most, sorted(trial.languages), first[1]]
        return Haystack(documents, own, digest(twins)[:16] if most > 1 else None)

    def without_source(self, document: Document) -> Document | None:
        """Return None: the passage is the whole document, so nothing is left without it."""
        return None

    def values(self, spellings: Spellings) -> dict[str, tuple[Value, ...]]:
        """Return each fact's two values with the user's `spellings` added. Refuse those of unknown values."""
        known = {value.id for values in self.given.values.values() for value in values}
        for name in spellings.keys() - known:
            raise UserError(
                f"spellings: {name!r} is no value of the study.{suggestion(name, known)} "
                "Name a value as the columns x1 and x2 of answers.parquet do."
            )

        def widened(value: Value) -> Value:
            added = (part.strip() for entry in spellings.get(value.id, ()) for part in entry.split("|"))
            return replace(value, spellings=(*value.spellings, *added))

        return {conflict: tuple(map(widened, values)) for conflict, values in self.given.values.items()}

    def spellings(self, conflict: str, value: str, languages: Collection[str]) -> list[str]:
        """Return the spellings that the fact's rows in these languages give `value`."""
        wordings = self._conflicts[conflict].wordings
        given = {spelling for language in languages for spelling in wordings[language].spellings}
        own = next(one for one in self.given.values[conflict] if one.id == value)
        return [spelling for spelling in own.spellings if spelling in given]

    def wording_id(self, conflict: Conflict) -> str:
        """Return the id of the fact's group of related facts, which may share their sentences."""
        return conflict.cluster

    def fixed_wordings(self, conflict: str) -> Mapping[str, Wording]:
        """Return the fact's question and passages by language."""
        return self._conflicts[conflict].wordings

    def questions(self, conflict: str, languages: Collection[str]) -> list[str]:
        """Return the fact's question in each of these languages that it has."""
        return [one.question for tag, one in self.fixed_wordings(conflict).items() if tag in languages]

    def affirmations(self, conflict: str) -> list[tuple[str, str]]:
        """Return the words before and after the value in each of the fact's passages."""
        return [
            passage.partition(written)[::2]
            for wording in self._conflicts[conflict].wordings.values()
            for passage, written in zip(wording.passages, wording.written, strict=True)
            if written in passage
        ]

    def check(self, layouts: Sequence[Layout]) -> None:
        """Refuse too many queries, a pair or question language with no fact, and a size that cannot work."""
        settings, conflicts = self._settings, self.given.conflicts
        if fault := settings.too_many_queries(LayoutCounts.of_facts(len(conflicts))):
            raise UserError(f"With {len(conflicts):,} conflicts, {fault}")
        self._check_languages()
        for size in filter(None, settings.sizes):
            alone = [Pack(conflict.id, (conflict.id,)) for conflict in conflicts]
            self._check_size(size, alone, "two passages of a conflict")
        for size, most in product(settings.sizes, settings.conflicts_per_haystack):
            if most > 1:
                self._check_packs(size, most)

    def _check_languages(self) -> None:
        """Refuse a pair or a question language with no fact. Running text may well give some none."""
        settings, name = self._settings, self.given.name
        held = {language for conflict in self.given.conflicts for language in conflict.wordings}
        pairs = settings.language_pairs()
        lacking = self.given.pairs_without_fact(pairs)
        unasked = [tag for tag in settings.question_languages if tag not in held]
        if self.given.was_extracted and lacking != pairs and len(unasked) < len(settings.question_languages):
            if lacking:
                named = ", ".join(map("–".join, lacking))
                notice(
                    f"{name} has no fact in both languages of these pairs, so they are not tested: {named}."
                )
            return
        for l1, l2 in lacking:
            raise UserError(
                f"No conflict of {name} is in both {l1} and {l2}.\n"
                "Add such rows, name a `translator`, or choose other `languages` or `pairs`."
            )
        for language in unasked:
            raise UserError(
                f"No conflict of {name} has a question in {language}.\n"
                "Add such rows, or remove it from `prompt_languages`."
            )

    def _check_size(self, size: int, packs: Iterable[Pack], sources: str) -> None:
        """Refuse a size that one of `packs` exceeds, or that the corpus cannot fill around it."""
        arrangements = [self._arrange(pack, 1, 0) for pack in packs]
        check_sizes([size], arrangements, list(self._shelf.words.values()), sources)

    def _check_packs(self, size: int, most: int) -> None:
        """Check the size for packs of up to `most` facts, and give notice if no pack gets so full."""
        by_pair = [self.packs(frozenset(pair), size, most, 1) for pair in self._settings.language_pairs()]
        packs = {pack for of_conflicts in by_pair for pack in of_conflicts.values()}
        if size:
            self._check_size(size, packs, "passages of a pack")
        if (fullest := max(len(pack.conflicts) for pack in packs)) < min(most, *map(len, by_pair)):
            notice(
                f"At size {size:,} a haystack takes at most {fullest} of the {most} conflicts that "
                "`conflicts_per_haystack` allows. The passages must fit into the size, and conflicts of one "
                "`group`, or with a question or a value in common, stay apart."
            )

    def _packs_by_conflict(
        self, languages: frozenset[str], size: int, most: int, replicate: int
    ) -> dict[str, Pack]:
        """Return the pack that each fact is in, among packs of up to `most` facts."""
        packs = pack_up(self.given, languages, most, size, self._settings.seed, replicate)
        return {conflict: pack for pack in packs for conflict in pack.conflicts}

    def _build_documents(
        self, pack: Pack, replicate: int, size: int, languages: tuple[str, ...], sides: tuple[int, ...]
    ) -> tuple[tuple[Document, ...], tuple[Source, ...]]:
        """Return a pack's documents in reading order, and the sources among them.

        `languages` and `sides` are those of the pack's first fact. A side is the index of a value in its
        table.
        """
        standing = [(name, *_swapped(languages, sides, pack.swaps(name))) for name in pack.conflicts]
        given = [
            self._passage(name, spoken[turn], stated[turn])
            for turn in range(len(sides))
            for name, spoken, stated in standing
        ]
        documents, places = [document for _, document in given], list(range(len(given)))
        if size:
            arrangement = self._arrangement(pack, replicate, sides[0])
            order = self._at_depths(arrangement.articles(size), documents[0].words)
            places, left = [place for place, one in enumerate(order) if _SLOT in one], iter(documents)
            documents = [
                next(left)
                if _SLOT in one
                else self._shelf.document(one, arrangement.language_of(one, languages))
                for one in order
            ]
        before = list(accumulate((document.words for document in documents), initial=0))
        placed = zip(given, places, strict=True)
        return tuple(documents), tuple(Source(*one, before[place] / before[-1]) for one, place in placed)

    def _build_passage(self, conflict: str, language: str, side: int) -> tuple[str, Document]:
        """Return a fact's first or second value, and the document that gives it in `language`."""
        stated = self._conflicts[conflict]
        text = stated.wordings[language].passages[side]
        return stated.plain[side], Document(
            conflict, language, passage_words(stated), text + BLANK_LINE, text
        )

    def _arrange(self, pack: Pack, replicate: int, first: int) -> Arrangement:
        """Return the arrangement of articles around a pack, with a slot for each passage.

        It depends on the values' places in the table, so that respelling a value moves no article.
        """
        layout = Layout(pack.id, ("ab"[first], "ba"[first]), replicate)
        lengths = [passage_words(self._conflicts[name]) for name in pack.conflicts] * len(layout.values)
        slots = {f"{_SLOT}{number}": words for number, words in enumerate(lengths, start=1)}
        # A fact's own article would be a third source, with the real value.
        own = {self._conflicts[name].cluster for name in pack.conflicts if self.given.was_extracted}
        articles = {name: words for name, words in self._shelf.words.items() if name not in own}
        return Arrangement(layout, self._settings.seed, articles | slots, list(slots))

    def _at_depths(self, order: Sequence[str], source_words: int) -> Sequence[str]:
        """Return `order` with each source at the gap between articles that is nearest to its set depth.

        A depth is a share of the haystack's words. Without the key `depths`, nothing moves.
        """
        if not self._settings.depths:
            return order
        placed, slots = [one for one in order if _SLOT not in one], [one for one in order if _SLOT in one]
        before = list(accumulate((self._shelf.words[one] for one in placed), initial=0))
        total, gap = before[-1] + len(slots) * source_words, 0
        for number, (slot, depth) in enumerate(zip(slots, self._settings.depths, strict=True)):
            wanted = depth * total - number * source_words
            gap = min((abs(before[index] - wanted), index) for index in range(gap, len(before)))[1]
            placed.insert(gap + number, slot)
        return placed


def _swapped(
    languages: tuple[str, ...], sides: tuple[int, ...], swaps: tuple[bool, bool]
) -> tuple[tuple[str, ...], tuple[int, ...]]:
    """Reverse `languages` if `swaps[0]`, and flip each value's index in `sides` if `swaps[1]`."""
    return languages[::-1] if swaps[0] else languages, tuple(side ^ swaps[1] for side in sides)
