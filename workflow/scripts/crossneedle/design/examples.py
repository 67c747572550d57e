"""Build the examples that teach a model to give every value that its sources give, whatever their language.

A lesson is the examples of one training step, which share most of their text. It shows a passage in one
language, and after it two versions in another. Each fact agrees in one version and conflicts in the other, so
only reading both sources tells the answer. Each lesson has a twin with the languages exchanged, so no
language, place or question's language foretells an answer.
"""

import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import chain, combinations, count
from pathlib import Path
from random import Random

from crossneedle.config.schema import Study
from crossneedle.config.training import ExampleSettings
from crossneedle.corpus.model import NO_ARTICLES
from crossneedle.corpus.phrases import language_files
from crossneedle.design.build import checked_design
from crossneedle.design.passages import SharedPassage, passages_of
from crossneedle.domain.calls import Message
from crossneedle.domain.conflicts import Conflict, ConflictSet
from crossneedle.domain.hashing import draw, uniform
from crossneedle.domain.tasks import Prompt, Task
from crossneedle.domain.trials import Document
from crossneedle.domain.vocabulary import Template
from crossneedle.io.files import write_text

# What stands between two values in an answer. It belongs to no language.
BETWEEN_VALUES = " / "
_SHARE_IN_ONE_LANGUAGE = 0.1
_SHARE_WITH_A_FILLER = 0.3
_QUESTIONS_ON_A_FILLER = 2
# The last lessons keep only some of their conflicts.
_SHARE_OF_LATE_LESSONS = 0.25
_SHARE_OF_LATE_CONFLICTS = 1 / 3


@dataclass(frozen=True)
class Example:
    """A question about some documents, and the answer to learn."""

    documents: tuple[Document, ...]
    fact: Conflict
    language: str  # of the question
    # Each distinct value as its source writes it, in the order of the sources.
    values: tuple[str, ...]

    @property
    def answer(self) -> str:
        """Return the answer to learn."""
        return BETWEEN_VALUES.join(self.values)


Lesson = list[Example]


@dataclass(frozen=True)
class Course:
    """The lessons of one training in their order, and how their questions are put in each language."""

    lessons: Sequence[Lesson]
    tasks: Mapping[str, Task]

    def prompt(self, example: Example, template: Template = "chat") -> Prompt:
        """Render an example's prompt, as a study would."""
        question = example.fact.wordings[example.language].question
        return self.tasks[example.language].prompt(question, example.documents, template)

    def write_chats(self, path: Path) -> None:
        """Write each example as a line of JSON, in the chat format that fine-tuning services take."""
        chats = (
            [*self.prompt(example).messages, Message("assistant", example.answer)]
            for lesson in self.lessons
            for example in lesson
        )
        lines = (
            json.dumps({"messages": [one._asdict() for one in chat]}, ensure_ascii=False) for chat in chats
        )
        write_text(path, "".join(f"{line}\n" for line in lines))


def course_for(study: Study, settings: ExampleSettings, facts: ConflictSet) -> Course:
    """Return the course that `settings` describe, on the `facts` that they name."""
    own = study.training_study(settings)
    design = checked_design(own.design, replace(NO_ARTICLES, conflicts=facts), language_files(own))
    tasks = {language: design.task(settings.prompt, language) for language in own.languages}
    passages = passages_of(facts.conflicts, own.languages)
    return Course(lessons_on(passages, settings.examples, settings.seed), tasks)


def lessons_on(passages: Sequence[SharedPassage], examples: int, seed: int) -> list[Lesson]:
    """Return the lessons that are made of about so many `examples`, in the order of training."""
    drawn: list[list[Lesson]] = []
    for passage in _in_turns(passages, seed):
        drawn.append(list(_twins(passage, passages, Random(draw(seed, "lesson", len(drawn))))))
        if (examples := examples - sum(map(len, drawn[-1]))) <= 0:
            break
    early = len(drawn) - int(_SHARE_OF_LATE_LESSONS * len(drawn))
    late = [
        _with_fewer_conflicts(twins, draw(seed, "late", number)) for number, twins in enumerate(drawn[early:])
    ]
    phases = [list(chain(*drawn[:early])), list(chain(*late))]
    for lessons in phases:
        Random(draw(seed, "order")).shuffle(lessons)
    return list(chain(*phases))


def _in_turns(passages: Sequence[SharedPassage], seed: int) -> Iterator[SharedPassage]:
    """Yield the passages without end, each once before any comes again."""
    for turn in count():
        yield from sorted(passages, key=lambda one: draw(seed, "turn", turn, one.facts[0].id))


def _with_fewer_conflicts(twins: Sequence[Lesson], seed: int) -> list[Lesson]:
    """Return twin lessons without most of their conflicts, which both lose alike.

    A model that has seen as many conflicts as agreements takes any doubt for one, and raises false alarms.
    """
    return [
        [
            one
            for one in lesson
            if len(one.values) == 1 or uniform(seed, one.fact.id) < _SHARE_OF_LATE_CONFLICTS
        ]
        for lesson in twins
    ]


def _twins(passage: SharedPassage, passages: Sequence[SharedPassage], chance: Random) -> Iterator[Lesson]:
    """Yield two lessons on a passage that differ only in which source has which language."""
    pair = chance.choice(list(combinations(passage.languages, 2)))
    if chance.random() < _SHARE_IN_ONE_LANGUAGE:
        pair = (chance.choice(pair),) * 2
    values = passage.drawn_values(chance)
    firsts = [first for first, _ in values]
    sides = [chance.randrange(2) for _ in values]
    versions = [[both[side ^ flip] for both, side in zip(values, sides, strict=True)] for flip in (0, 1)]
    asked = [(fact, chance.choice(pair)) for fact in passage.facts]
    alone = chance.randrange(len(asked))
    filler = _filler(passage, passages, pair, chance) if chance.random() < _SHARE_WITH_A_FILLER else []
    # Most often between the sources, so that the model learns to look far back for the first.
    place = chance.choice((0, 1, 1, 2))
    # A haystack in one language is its own twin.
    for first, second in dict.fromkeys([pair, pair[::-1]]):
        opening = passage.document(first, firsts)
        haystacks = [[opening, passage.document(second, version)] for version in versions]
        for documents in haystacks:
            documents[place:place] = filler[0].documents if filler else ()
        lesson = [
            Example(
                tuple(documents), *question, (one[first],) if one == other else (one[first], other[second])
            )
            for documents, version in zip(haystacks, versions, strict=True)
            for question, one, other in zip(asked, firsts, version, strict=True)
        ]
        # One source must give one value, whether or not other documents stand around it.
        lesson += [Example(tuple(haystacks[0]), one.fact, one.language, one.values) for one in filler]
        yield lesson if filler else [*lesson, Example((opening,), *asked[alone], (firsts[alone][first],))]


def _filler(
    beside: SharedPassage, passages: Sequence[SharedPassage], pair: Sequence[str], chance: Random
) -> list[Example]:
    """Return some examples on one unrelated passage, or none if these languages have no such passage."""
    others = [one for one in passages if one.cluster != beside.cluster and set(pair) <= set(one.languages)]
    if not others:
        return []
    passage, language = chance.choice(others), chance.choice(pair)
    values = [first for first, _ in passage.drawn_values(chance)]
    document = passage.document(language, values)
    stated = list(zip(passage.facts, values, strict=True))
    return [
        Example((document,), fact, chance.choice(pair), (value[language],))
        for fact, value in chance.sample(stated, min(len(stated), _QUESTIONS_ON_A_FILLER))
    ]
