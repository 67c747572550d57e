"""Read and check the texts that a study's prompts are made of: its articles and its conflicts."""

from collections.abc import Iterable, Set
from dataclasses import replace

from crossneedle.config.conflicts import LayoutCounts
from crossneedle.config.schema import Study
from crossneedle.config.training import ExampleSettings
from crossneedle.corpus.model import NO_ARTICLES, Corpus
from crossneedle.corpus.overlap import fingerprints, fingerprints_of_adapter, refuse_overlap
from crossneedle.corpus.sources import read_corpus
from crossneedle.design.study import experiment_of
from crossneedle.domain.conflicts import ConflictSet
from crossneedle.domain.errors import UserError, refuse
from crossneedle.io.notices import notice
from crossneedle.runner.scans import scanned_facts
from crossneedle.scoring.leaks import faults_in, without_faults

_MOST_NAMED = 5


def read_material(study: Study) -> Corpus:
    """Return the study's articles and facts, as they are before any translation."""
    return with_articles(study, read_facts(study))


def with_articles(study: Study, facts: ConflictSet) -> Corpus:
    """Return a corpus of `facts`, the articles that the study's sizes need, and any facts to train on.

    It raises if a model of the study is trained on any of `facts`.
    """
    demands = experiment_of(study).demands
    corpus = read_corpus(study.corpus, study.languages, demands) if any(study.sizes) else NO_ARTICLES
    for name, folder in study.adapters.items():
        refuse_overlap(facts, fingerprints_of_adapter(folder), f"The adapter of {name} was trained")
    if study.fine_tuning:
        training_facts(study, study.fine_tuning, facts, "The examples of `fine_tuning` are")
    trained = study.trained.items()
    training = {name: training_facts(study, one, facts, f"{name} is trained") for name, one in trained}
    return replace(corpus, conflicts=facts, training=training)


def training_facts(
    study: Study, settings: ExampleSettings, measured: ConflictSet, subject: str
) -> ConflictSet:
    """Return the facts to train on, or raise if any is among the `measured`. `subject` opens that message."""
    facts = read_facts(study.training_study(settings))
    refuse_overlap(measured, fingerprints(facts), subject)
    return facts


def read_facts(study: Study) -> ConflictSet:
    """Return the facts to ask: those that pass the checks and have enough languages, up to `limit`."""
    # Imports by name: corpus/conflicts/*.py
    source, languages = study.conflict_source, {*study.languages, *study.question_languages}
    if not study.translator:
        source.require_languages(languages)
    _refuse_too_many_queries(study, source.languages_by_fact().values())
    given = _sound_facts(study, languages)
    usable = {conflict.id for conflict in given.conflicts if _is_usable(conflict.wordings.keys(), study)}
    left_out = tuple(conflict.id for conflict in given.conflicts if conflict.id not in usable)
    if left_out and not usable:
        held = sorted({language for conflict in given.conflicts for language in conflict.wordings})
        raise UserError(
            f"No conflict of {given.name} is in two of the study's languages ({', '.join(study.languages)}). "
            f"It has {', '.join(held)}.\nChoose other `languages`, or name a `translator`."
        )
    if left_out:
        named = ", ".join(left_out[:_MOST_NAMED]) + (", ..." if left_out[_MOST_NAMED:] else "")
        notice(
            f"{given.name}: {len(left_out):,} of {len(given.conflicts):,} conflicts left out, for having "
            f"fewer than two of the study's languages: {named}"
        )
    return replace(given, left_out=left_out).limited(usable, study.conflicts.limit, study.seed)


def _sound_facts(study: Study, languages: Set[str]) -> ConflictSet:
    """Return the facts in which no text gives a value away, or refuse a handwritten one that does."""
    source = study.conflict_source
    if source.is_scanned:
        return scanned_facts(study)
    given = source.read(languages, study.seed)
    if not source.is_handwritten:
        return without_faults(given)
    refuse([*faults_in(given), *([] if study.translator else _faults_of_one_language(given))])
    return given


def _is_usable(languages: Set[str], study: Study) -> bool:
    """Tell whether a fact in these languages can be asked: it has two of the study's, or a translator."""
    return bool(languages) if study.translator else len(languages & set(study.languages)) > 1


def _refuse_too_many_queries(study: Study, languages_of_facts: Iterable[Set[str]]) -> None:
    usable = sum(_is_usable(languages, study) for languages in languages_of_facts)
    count = min(usable, study.conflicts.limit or usable)
    if fault := study.too_many_queries(LayoutCounts.of_facts(count), len(study.models)):
        raise UserError(f"With {count:,} conflicts, {fault} Or take fewer, with `limit` under `conflicts`.")


def _faults_of_one_language(given: ConflictSet) -> list[str]:
    """Return a message for each fact that is in one language only."""
    return [
        f"{wording.place}: '{conflict.id}' is in {language} only. Add a row with that id in another "
        "language, or name a `translator`."
        for conflict in given.conflicts
        if len(conflict.wordings) == 1
        for language, wording in conflict.wordings.items()
    ]
