"""Read and check the texts that a study's prompts are made of: its articles and its conflicts."""

from collections.abc import Set
from dataclasses import replace
from pathlib import Path

from crossneedle.config.conflict_table import languages_by_conflict, read_rows
from crossneedle.config.schema import Study
from crossneedle.corpus.conflicts.sources import chosen, read_conflicts
from crossneedle.corpus.conflicts.xquad import require_languages
from crossneedle.corpus.model import NO_ARTICLES, Corpus
from crossneedle.corpus.sources import read_corpus
from crossneedle.design.build import demands_of
from crossneedle.domain.conflicts import ConflictSet
from crossneedle.domain.errors import UserError, refuse
from crossneedle.io.notices import notice
from crossneedle.scoring.leaks import faults_in, without_faults

_MOST_NAMED = 5


def read_material(study: Study) -> Corpus:
    conflicts = None if study.is_the_papers else _conflicts(study)
    corpus = (
        read_corpus(study.corpus, study.languages, demands_of(study)) if any(study.sizes) else NO_ARTICLES
    )
    return replace(corpus, conflicts=conflicts)


def _conflicts(study: Study) -> ConflictSet:
    languages = {*study.languages, *study.question_languages}
    if study.conflicts.source == "xquad" and not study.translator:
        require_languages(study.conflicts, languages)
    if study.conflicts.table:
        _refuse_too_many_queries(study, study.conflicts.table)
    given = read_conflicts(study.conflicts, languages, study.seed)
    if study.conflicts.table:
        refuse([*faults_in(given), *([] if study.translator else _in_one_language(given))])
    else:
        given = without_faults(given)
    usable = {conflict.id for conflict in given.conflicts if _is_usable(conflict.wordings.keys(), study)}
    if not usable:
        held = sorted({language for conflict in given.conflicts for language in conflict.wordings})
        raise UserError(
            f"No conflict of {given.name} is in two of the study's languages ({', '.join(study.languages)}). "
            f"It has {', '.join(held)}.\nChoose other `languages`, or name a `translator`."
        )
    left_out = tuple(conflict.id for conflict in given.conflicts if conflict.id not in usable)
    if left_out:
        named = ", ".join(left_out[:_MOST_NAMED]) + ", ..." * (len(left_out) > _MOST_NAMED)
        notice(
            f"{given.name}: {len(left_out):,} of {len(given.conflicts):,} conflicts left out, for having "
            f"fewer than two of the study's languages: {named}"
        )
    return chosen(replace(given, left_out=left_out), usable, study.conflicts.limit, study.seed)


def _is_usable(languages: Set[str], study: Study) -> bool:
    """A translator needs one language to start from, which need not be the study's."""
    return bool(languages) if study.translator else len(languages & set(study.languages)) > 1


def _refuse_too_many_queries(study: Study, table: Path) -> None:
    """Count them from the table's ids and languages alone, since checking its values can take minutes."""
    usable = sum(_is_usable(own, study) for own in languages_by_conflict(read_rows(table)).values())
    count = min(usable, study.conflicts.limit or usable)
    # A conflict has two layouts whose values differ, and two whose values agree.
    if fault := study.too_many_queries(2 * count, 2 * count, len(study.models)):
        raise UserError(f"With {count:,} conflicts, {fault} Or take fewer, with `limit` under `conflicts`.")


def _in_one_language(given: ConflictSet) -> list[str]:
    return [
        f"{wording.place}: '{conflict.id}' is in {language} only. Add a row with that id in another "
        "language, or name a `translator`."
        for conflict in given.conflicts
        if len(conflict.wordings) == 1
        for language, wording in conflict.wordings.items()
    ]
