"""Read a corpus folder: a manifest, English articles, and the translations that the user already has."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from pathlib import Path, PurePosixPath

from crossneedle.corpus.checks import Demands, check_host, copies, wrong_scripts
from crossneedle.corpus.licences import CHOICES, rights_of
from crossneedle.corpus.manifest import ManifestRow, read_manifest
from crossneedle.corpus.model import Article, Corpus, Host
from crossneedle.corpus.paragraphs import SUFFIXES, read_paragraphs
from crossneedle.domain.errors import UserError, suggestion
from crossneedle.domain.vocabulary import SOURCE_LANGUAGE
from crossneedle.io.languages import language_named_by
from crossneedle.io.notices import notice
from crossneedle.io.text import MEGABYTE, listing

MAX_CORPUS_BYTES = 500 * MEGABYTE
_ABOUT_THE_CORPUS = re.compile("readme|licen[sc]e|credits|copying")

_MANIFEST = re.compile(r"manifest\.(tsv|csv|txt|xlsx|parquet|jsonl|ndjson)(\.gz|\.zst)?", re.IGNORECASE)


def read_folder(
    manifest: Path, languages: Sequence[str], demands: Demands, *, name: str, credit: str
) -> Corpus:
    """Return the articles that `manifest` lists, in English and in those `languages` that have files."""
    folder = manifest.parent
    rows = read_manifest(manifest, demands.categories)
    available = _ArticleFiles(folder, languages)
    files = [available.take(row) for row in rows]
    if sum(path.stat().st_size for versions in files for path in versions.values()) > MAX_CORPUS_BYTES:
        raise UserError(
            f"The articles in {folder} have more than {MAX_CORPUS_BYTES // MEGABYTE} MB, which is the limit. "
            "List fewer in the manifest."
        )
    articles = []
    hosts = {}
    for row, versions in zip(rows, files, strict=True):
        article = _read_article(row, versions, demands)
        articles.append(article)
        if row.host and row.paragraph is not None:
            hosts[row.host] = Host(article.id, row.paragraph)
            check_host(hosts[row.host], article, row.place)
    available.mention_unused_files()
    if unknown := sorted({row.licence for row in rows if not rights_of(row.licence).known}):
        notice(
            f"Articles in {folder} whose licence is {_first_few(map(repr, unknown))} are left out of "
            f"exports and excerpts. The licences that we know to allow changes are {CHOICES}."
        )
    return Corpus(
        name,
        credit,
        tuple(sorted(articles, key=lambda article: article.id)),
        {category: (hosts[f"{category} 1"], hosts[f"{category} 2"]) for category in demands.categories},
    )


class _ArticleFiles:
    """An index of a corpus folder's text files, which tracks those that the manifest has listed."""

    def __init__(self, folder: Path, languages: Sequence[str]) -> None:
        self._folder = folder
        self._root = folder.resolve()
        self._taken: dict[str, ManifestRow] = {}
        self._files: dict[str, dict[str, list[Path]]] = {}
        for language, paths in article_files(folder, languages).items():
            self._files[language] = defaultdict(list)
            for path in paths:
                self._files[language][_name_key(path.stem)].append(path)

    def take(self, row: ManifestRow) -> dict[str, Path]:
        """Return the article's file in each language that has one, and refuse an article listed twice."""
        key = self._key_of(row)
        if (first := self._taken.setdefault(key, row)) is not row:
            raise UserError(
                f"{row.place}: '{row.article}' is already listed ({first.place}). "
                "An article has one row, and hosts at most one needle."
            )
        return {language: self._only(files[key]) for language, files in self._files.items() if key in files}

    def mention_unused_files(self) -> None:
        """Print notes about files that the manifest does not list, and folders that were not read."""
        left = [
            str(path.relative_to(self._folder))
            for files in self._files.values()
            for key, paths in files.items()
            if key not in self._taken and not _ABOUT_THE_CORPUS.fullmatch(key)
            for path in paths
        ]
        if left:
            notice(
                f"The manifest in {self._folder} does not list {_first_few(left)}, which will not be used."
            )
        # A misnamed folder would otherwise be translated all over again without a word.
        lacking = [language for language, files in self._files.items() if not files]
        unread = [
            path.name
            for path in (listing(self._folder) if lacking else ())
            if path.is_dir()
            and (language_named_by(path.name) or lacking[0])[:3] in {tag[:3] for tag in lacking}
        ]
        if unread:
            notice(
                f"{self._folder} has no .txt or .md files for {_first_few(lacking)}, and nothing was read "
                f"from {_first_few(unread)}. Translations go into a folder named by the language's tag."
            )

    def _key_of(self, row: ManifestRow) -> str:
        """Return the key of the English file that a row names, or raise a `UserError` if it is missing."""
        written = PurePosixPath(row.article)
        english = self._files[SOURCE_LANGUAGE]
        names = [written.name, written.stem] if written.suffix.lower() in SUFFIXES else [written.name]
        if len(written.parts) == 1 or language_named_by(str(written.parent)) == SOURCE_LANGUAGE:
            for key in map(_name_key, names):
                if key in english:
                    return key
        stems = (paths[0].stem for paths in english.values())
        raise UserError(
            f"{row.place}: the {'host' if row.host else 'article'} '{row.article}' is missing."
            f"{suggestion(names[-1], stems)} Its English text must be {names[-1]}.txt or {names[-1]}.md, "
            f"in {self._folder} or {self._folder / SOURCE_LANGUAGE}."
        )

    def _only(self, paths: list[Path]) -> Path:
        """Return an article's one file in a language. Refuse two, and a link that leaves the folder."""
        if len(paths) > 1:
            raise UserError(f"{paths[0]} and {paths[1]} are the same article in one language. Keep one.")
        if not paths[0].exists() or not paths[0].resolve().is_relative_to(self._root):
            raise UserError(
                f"{paths[0]} is a link that is broken or leaves the corpus folder. Put the file there."
            )
        return paths[0]


def _read_article(row: ManifestRow, versions: dict[str, Path], demands: Demands) -> Article:
    """Return an article in all its languages, after checking its credit, paragraphs and scripts."""
    rights = rights_of(row.licence)
    if rights.needs_credit and not row.source:
        raise UserError(
            f"{row.place}: '{row.licence}' requires credit. Name the author or address in `source`."
        )
    original = versions[SOURCE_LANGUAGE]
    english = read_paragraphs(original)
    paragraphs = {}
    for language, path in sorted(versions.items()):
        texts = english if path == original else read_paragraphs(path, len(english))
        if len(texts) != len(english):
            raise UserError(
                f"{path} has {len(texts)} paragraphs, but {original} has {len(english)}. A translation needs "
                "the same paragraphs, with a blank line between them, so that a needle's place holds."
            )
        for number, text in enumerate(texts, start=1):
            demands.refuse_reserved(text, f"{path}, paragraph {number}")
        paragraphs[language] = texts
    for language, fault in (wrong_scripts(paragraphs) | copies(paragraphs)).items():
        raise UserError(
            f"{versions[language]} {fault}, and would be reported as {language}. Put the right text there, "
            "remove the file to have it translated, or name its script in the tag, as in uzb-Cyrl."
        )
    name = unicodedata.normalize("NFC", original.stem)
    return Article(name, paragraphs, row.source, row.licence, rights.adaptable, rights.shareable)


def _first_few(names: Iterable[str]) -> str:
    """Return the first five names for a message, and a count of the rest."""
    listed = list(names)
    return ", ".join(listed[:5]) + (f" and {len(listed) - 5:,} more" if len(listed) > 5 else "")


def manifest_in(folder: Path) -> Path | None:
    """Return the folder's manifest, or None if it has none."""
    found = [path for path in listing(folder) if _MANIFEST.fullmatch(path.name)]
    if len(found) > 1:
        raise UserError(f"{folder} has both {found[0].name} and {found[1].name}. Keep one manifest.")
    return found[0] if found else None


def article_files(folder: Path, languages: Collection[str]) -> dict[str, list[Path]]:
    """Return the text files of English and of each of `languages`, whether or not the manifest lists them."""
    files: dict[str, list[Path]] = {language: [] for language in (SOURCE_LANGUAGE, *languages)}
    files[SOURCE_LANGUAGE] += [path for path in _texts_in(folder) if not _MANIFEST.fullmatch(path.name)]
    for path in listing(folder):
        if path.is_dir() and (language := language_named_by(path.name)) in files:
            files[language] += _texts_in(path)
    return files


def _name_key(name: str) -> str:
    """Return a file's name without letter case and Unicode form, which most people's systems ignore."""
    return unicodedata.normalize("NFC", " ".join(name.split())).casefold()


def _texts_in(folder: Path) -> list[Path]:
    """Return the .txt and .md files in a folder."""
    return [path for path in listing(folder) if path.suffix.lower() in SUFFIXES and not path.is_dir()]
