"""Write a study's articles and facts in the forms that another study can read, with their credits."""

import csv
import io
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

import polars as pl

from crossneedle.corpus.licences import rights_of
from crossneedle.corpus.manifest import COLUMNS
from crossneedle.corpus.model import Article, Corpus
from crossneedle.domain.conflicts import Conflict, ConflictSet, Value
from crossneedle.domain.vocabulary import SOURCE_LANGUAGE
from crossneedle.io.files import write_text
from crossneedle.io.tsv import guard, write_tsv
from crossneedle.report.words import language_name, listed, one_line


def write_corpus(corpus: Corpus, folder: Path) -> None:
    """Write the shareable articles as a corpus folder that `source: folder` reads."""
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


def article_credits(corpus: Corpus, as_given: Corpus) -> str:
    """Return the source and licence of each shareable article, and its machine-translated languages."""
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
    """Write a table of the articles that the export leaves out, each with the reason."""
    rows = [(article.id, article.source, article.licence, _reason(article)) for article in articles]
    _write_tsv(path, ("article", "source", "licence", "reason"), rows)


def _is_shareable(article: Article) -> bool:
    return article.adaptable and article.shareable


def restricted_articles(corpus: Corpus) -> list[Article]:
    """Return the articles that may not be adapted or passed on."""
    return [article for article in corpus.articles if not _is_shareable(article)]


def _reason(article: Article) -> str:
    """Return a sentence on why an article is left out of the export."""
    if not rights_of(article.licence).known:
        return "Its licence is not one that is known to allow changes and sharing."
    return "It may not be passed on." if article.adaptable else "It may not be adapted."


def _file_name(article: Article) -> str:
    """Return the name of an article's text file: its id, with slashes replaced."""
    # NTREX's ids come from a file's lines, and so might hold a slash.
    return article.id.replace("/", "_").replace("\\", "_") + ".txt"


def _write_tsv(path: Path, columns: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    text = io.StringIO()
    csv.writer(text, delimiter="\t", lineterminator="\n").writerows(
        [columns, *(map(guard, row) for row in rows)]
    )
    write_text(path, text.getvalue())


def table_rows(given: ConflictSet) -> Iterator[dict[str, str | None]]:
    """Yield a row for each fact and language, in the format that the key `conflicts` reads."""
    is_from_pages, has_truth = given.is_from_pages, any(conflict.true for conflict in given.conflicts)
    for conflict in given.conflicts:
        cells = _value_cells(conflict, given.values[conflict.id])
        side = dict(zip(conflict.plain, "ab", strict=True)).get(conflict.true or "")
        for language, (value_a, value_b) in cells.items():
            wording = conflict.wordings[language]
            # A value's cell is read with plain spaces, so a number with a no-break one needs finished texts.
            fills_in = wording.template and all(one == " ".join(one.split()) for one in wording.written)
            text_a, text_b = (None, None) if fills_in else wording.passages
            of_a_scan = {"page": conflict.page, "on_page": wording.on_page or None} if is_from_pages else {}
            yield {
                "conflict": conflict.id,
                "language": language,
                "kind": conflict.kind,
                "group": conflict.cluster,
                "question": wording.question,
                "text": wording.template if fills_in else None,
                "text_a": text_a,
                "text_b": text_b,
                "value_a": "|".join(value_a),
                "value_b": "|".join(value_b),
                **of_a_scan,
                **({"true": side} if has_truth else {}),
            }


def _value_cells(conflict: Conflict, values: Sequence[Value]) -> dict[str, list[list[str]]]:
    """Return the spellings of a fact's two values, by language.

    Each spelling stays in its language, which says how a number is read. The language whose spellings are the
    values' ids comes first.
    """
    cells = {
        language: [
            [one for one in wording.spellings if one in value.spellings] or [written]
            for value, written in zip(values, wording.written, strict=True)
        ]
        for language, wording in conflict.wordings.items()
    }
    in_order = sorted(cells, key=lambda language: tuple(own[0] for own in cells[language]) != conflict.plain)
    for side, value in enumerate(values):
        placed = {one for row in cells.values() for one in row[side]}
        cells[in_order[0]][side] += [one for one in value.spellings if one not in placed]
    return {language: cells[language] for language in in_order}


def write_conflicts(given: ConflictSet, path: Path) -> bool:
    """Write the facts as a table that the key `conflicts` reads, and tell whether it had any row to write."""
    if rows := list(table_rows(given)):
        table = pl.DataFrame(rows, dict.fromkeys(rows[0], pl.String))
        is_plain = given.is_from_pages and table["text"].null_count() == 0
        write_tsv(path, table.drop("text_a", "text_b") if is_plain else table)
    return bool(rows)


def credit_of(given: ConflictSet) -> str:
    """Return one line with the facts' source and licence, or "" if there is nobody to credit."""
    credit, licence = (given.credit or given.name).rstrip("."), given.licence or "not given"
    if not credit:
        return ""
    return one_line(f"{credit}." if licence in given.credit else f"{credit}. Licence: {licence}.")


def conflict_credits(given: ConflictSet, as_given: ConflictSet) -> str:
    """Return the facts' credit, and the languages into which this study machine-translated them."""
    had = {conflict.id: conflict.wordings.keys() for conflict in as_given.conflicts}
    drafted = sorted({tag for each in given.conflicts for tag in each.wordings.keys() - had[each.id]})
    lines = [f"Conflicts: {credit}"] if (credit := credit_of(given)) else []
    if drafted:
        names = listed(map(language_name, drafted), len(drafted))
        lines.append(
            f"Some or all were machine-translated for this study, with any corrections, into {names}."
        )
    return "".join(f"{line}\n" for line in lines)
