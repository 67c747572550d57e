"""What a corpus lacks of a study's languages."""

import shutil
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from crossneedle.core.errors import UserError
from crossneedle.corpus.model import Article, Corpus


def gaps(corpus: Corpus, languages: Sequence[str]) -> list[tuple[Article, str]]:
    """Each article with each language that it lacks."""
    return [
        (article, language)
        for language in languages
        for article in corpus.articles
        if language not in article.paragraphs
    ]


def refuse_gaps(corpus: Corpus, languages: Sequence[str]) -> None:
    """For a study that has no translator."""
    lacking = gaps(corpus, languages)
    if not lacking:
        return
    counts = Counter(language for _, language in lacking)
    listed = ", ".join(f"{count:,} in {language}" for language, count in counts.items())
    article, language = lacking[0]
    raise UserError(
        f"Of the corpus's {len(corpus.articles):,} articles, some are missing in the study's languages: "
        f"{listed} (such as '{article.id}' in {language}).\n"
        "Name a model to translate them, as in `translator: madlad400-3b`, or add translations of your own "
        "to the corpus. docs/translation.md tells how."
    )


def pass_on(given: Path, languages: Sequence[str], corpus_out: Path) -> None:
    refuse_gaps(Corpus.load(given), languages)
    shutil.copyfile(given, corpus_out)
