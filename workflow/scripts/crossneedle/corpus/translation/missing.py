"""Find the translations that a corpus and its facts lack for a study's languages."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from crossneedle.config.schema import Study
from crossneedle.corpus.model import Article, Corpus
from crossneedle.domain.conflicts import Conflict, Wording
from crossneedle.domain.errors import UserError
from crossneedle.domain.vocabulary import SOURCE_LANGUAGE


def missing_articles(corpus: Corpus, languages: Sequence[str]) -> list[tuple[Article, str]]:
    """Return each article with each of `languages` that it lacks."""
    return [
        (article, language)
        for language in languages
        for article in corpus.articles
        if language not in article.paragraphs
    ]


def missing_conflicts(corpus: Corpus, study: Study) -> list[tuple[Conflict, str]]:
    """Return each fact with each language in which the study's translator is to draft it."""
    if study.translator is None:
        return []
    languages = {*study.languages, *study.question_languages}
    languages -= set(study.conflict_source.languages_never_drafted())
    return [
        (conflict, language)
        for language in sorted(languages)
        for conflict in corpus.conflicts.conflicts
        if language not in conflict.wordings
    ]


def source_wording(conflict: Conflict) -> tuple[str, Wording]:
    """Return the language and the wording that a fact is translated from: English, if the fact has it."""
    language = min(conflict.wordings, key=lambda tag: (not tag.startswith(SOURCE_LANGUAGE), tag))
    return language, conflict.wordings[language]


def with_stand_ins(corpus: Corpus, study: Study) -> Corpus:
    """Return the corpus with the source text standing in for each missing translation.

    It serves checks and estimates before a translator has run.
    """
    articles = (
        replace(
            one,
            paragraphs=dict.fromkeys(study.languages, one.paragraphs[SOURCE_LANGUAGE]) | {**one.paragraphs},
        )
        for one in corpus.articles
    )
    wordings = {conflict.id: dict(conflict.wordings) for conflict in corpus.conflicts.conflicts}
    for conflict, language in missing_conflicts(corpus, study):
        # Marked, since prompts that are the same count as one call.
        _, one = source_wording(conflict)
        wordings[conflict.id][language] = replace(
            one,
            question=f"{language} {one.question}",
            passages=tuple(f"{language} {passage}" for passage in one.passages),
        )
    conflicts = tuple(replace(one, wordings=wordings[one.id]) for one in corpus.conflicts.conflicts)
    return replace(corpus, articles=tuple(articles), conflicts=replace(corpus.conflicts, conflicts=conflicts))


def refuse_missing_articles(corpus: Corpus, languages: Sequence[str]) -> None:
    """Raise a `UserError` that asks for a translator if an article lacks one of `languages`."""
    lacking = missing_articles(corpus, languages)
    if not lacking:
        return
    counts = Counter(language for _, language in lacking)
    listed = ", ".join(f"{count:,} in {language}" for language, count in counts.items())
    article, language = lacking[0]
    raise UserError(
        f"Of the corpus's {len(corpus.articles):,} articles, some are missing in the study's languages: "
        f"{listed} (such as '{article.id}' in {language}).\n"
        "Name a model to translate them, as in `translator: madlad400-3b`, or add translations of your own "
        "to the corpus. docs/guides/add-a-language.md tells how."
    )
