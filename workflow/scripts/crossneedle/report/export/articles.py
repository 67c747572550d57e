"""The shareable articles as a corpus folder, with their credits and a list of those left out."""

import csv
import io
from collections.abc import Iterable, Sequence
from pathlib import Path

from crossneedle.corpus.licences import rights_of
from crossneedle.corpus.manifest import COLUMNS
from crossneedle.corpus.model import Article, Corpus
from crossneedle.domain.vocabulary import SOURCE_LANGUAGE
from crossneedle.io.files import write_text
from crossneedle.io.tsv import guard


def write_corpus(corpus: Corpus, folder: Path) -> None:
    """In the format of `source: folder`, so that a reader can run a study on it."""
    hosts = {
        host.article: (f"{category} {number}", str(host.paragraph))
        for category, pair in corpus.hosts.items()
        for number, host in enumerate(pair, start=1)
    }
    rows = []
    for article in filter(_is_shareable, corpus.articles):
        for language, paragraphs in article.paragraphs.items():
            write_text(folder / language / _file_name(article), "\n\n".join(paragraphs) + "\n")
        original = f"{SOURCE_LANGUAGE}/{_file_name(article)}"
        rows.append((original, *hosts.get(article.id, ("", "")), article.source, article.licence))
    _write_tsv(folder / "manifest.tsv", COLUMNS, rows)


def credits_text(corpus: Corpus, as_given: Corpus) -> str:
    given = {article.id: article.paragraphs for article in as_given.articles}
    lines = [
        corpus.credit,
        "",
        "Each article was reduced to plain paragraphs. The text here holds no needles.",
        "",
    ]
    for article in filter(_is_shareable, corpus.articles):
        lines += [article.id, f"  Source: {article.source or 'not given'}", f"  Licence: {article.licence}"]
        translated = [tag for tag, texts in article.paragraphs.items() if given[article.id].get(tag) != texts]
        if translated:
            lines.append(
                f"  Machine-translated for this study, with any corrections: {', '.join(translated)}"
            )
    return "\n".join(lines) + "\n"


def write_left_out(articles: Iterable[Article], path: Path) -> None:
    rows = [(article.id, article.source, article.licence, _reason(article)) for article in articles]
    _write_tsv(path, ("article", "source", "licence", "reason"), rows)


def _is_shareable(article: Article) -> bool:
    return article.adaptable and article.shareable


def restricted_articles(corpus: Corpus) -> list[Article]:
    return [article for article in corpus.articles if not _is_shareable(article)]


def _reason(article: Article) -> str:
    if not rights_of(article.licence).known:
        return "Its licence is not one that is known to allow changes and sharing."
    return "It may not be passed on." if article.adaptable else "It may not be adapted."


def _file_name(article: Article) -> str:
    # NTREX's ids come from a file's lines, and so might hold a slash.
    return article.id.replace("/", "_").replace("\\", "_") + ".txt"


def _write_tsv(path: Path, columns: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    text = io.StringIO()
    csv.writer(text, delimiter="\t", lineterminator="\n").writerows(
        [columns, *(map(guard, row) for row in rows)]
    )
    write_text(path, text.getvalue())
