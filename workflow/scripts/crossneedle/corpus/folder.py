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
    folder = manifest.parent
    entries = read_manifest(manifest, demands.categories)
    shelf = _Shelf(folder, languages)
    files = [shelf.take(entry) for entry in entries]
    if sum(path.stat().st_size for versions in files for path in versions.values()) > MAX_CORPUS_BYTES:
        raise UserError(
            f"The articles in {folder} have more than {MAX_CORPUS_BYTES // MEGABYTE} MB, which is the limit. "
            "List fewer in the manifest."
        )
    articles = []
    hosts = {}
    for entry, versions in zip(entries, files, strict=True):
        article = _article(entry, versions, demands)
        articles.append(article)
        if entry.paragraph is not None:
            hosts[entry.role] = Host(article.id, entry.paragraph)
            check_host(hosts[entry.role], article, entry.place)
    shelf.mention_what_is_left()
    if unknown := sorted({entry.licence for entry in entries if not rights_of(entry.licence).known}):
        notice(
            f"Articles in {folder} whose licence is {_some(map(repr, unknown))} are left out of exports and "
            f"excerpts. The licences that we know to allow changes are {CHOICES}."
        )
    return Corpus(
        name,
        credit,
        tuple(sorted(articles, key=lambda article: article.id)),
        {category: (hosts[f"{category} 1"], hosts[f"{category} 2"]) for category in demands.categories},
    )


class _Shelf:
    """The folder's text files, from which each row of the manifest takes its own."""

    def __init__(self, folder: Path, languages: Sequence[str]) -> None:
        self._folder = folder
        self._root = folder.resolve()
        self._taken: dict[str, ManifestRow] = {}
        self._files: dict[str, dict[str, list[Path]]] = {}
        for language, paths in article_files(folder, languages).items():
            self._files[language] = defaultdict(list)
            for path in paths:
                self._files[language][name_key(path.stem)].append(path)

    def take(self, entry: ManifestRow) -> dict[str, Path]:
        """An article's file in each language that has one."""
        key = self._key_of(entry)
        if (first := self._taken.setdefault(key, entry)) is not entry:
            raise UserError(
                f"{entry.place}: '{entry.article}' is already listed ({first.place}). "
                "An article has one row, and hosts at most one needle."
            )
        return {language: self._only(files[key]) for language, files in self._files.items() if key in files}

    def mention_what_is_left(self) -> None:
        left = [
            str(path.relative_to(self._folder))
            for files in self._files.values()
            for key, paths in files.items()
            if key not in self._taken and not _ABOUT_THE_CORPUS.fullmatch(key)
            for path in paths
        ]
        if left:
            notice(f"The manifest in {self._folder} does not list {_some(left)}, which will not be used.")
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
                f"{self._folder} has no .txt or .md files for {_some(lacking)}, and nothing was read from "
                f"{_some(unread)}. Translations go into a folder named by the language's tag."
            )

    def _key_of(self, entry: ManifestRow) -> str:
        written = PurePosixPath(entry.article)
        english = self._files[SOURCE_LANGUAGE]
        names = [written.name, written.stem] if written.suffix.lower() in SUFFIXES else [written.name]
        if len(written.parts) == 1 or language_named_by(str(written.parent)) == SOURCE_LANGUAGE:
            for key in map(name_key, names):
                if key in english:
                    return key
        stems = (paths[0].stem for paths in english.values())
        raise UserError(
            f"{entry.place}: the {'host' if entry.role else 'article'} '{entry.article}' is missing."
            f"{suggestion(names[-1], stems)} Its English text must be {names[-1]}.txt or {names[-1]}.md, "
            f"in {self._folder} or {self._folder / SOURCE_LANGUAGE}."
        )

    def _only(self, paths: list[Path]) -> Path:
        if len(paths) > 1:
            raise UserError(f"{paths[0]} and {paths[1]} are the same article in one language. Keep one.")
        if not paths[0].exists() or not paths[0].resolve().is_relative_to(self._root):
            raise UserError(
                f"{paths[0]} is a link that is broken or leaves the corpus folder. Put the file there."
            )
        return paths[0]


def _article(entry: ManifestRow, versions: dict[str, Path], demands: Demands) -> Article:
    rights = rights_of(entry.licence)
    if rights.needs_credit and not entry.source:
        raise UserError(
            f"{entry.place}: '{entry.licence}' requires credit. Name the author or address in `source`."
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
    return Article(name, paragraphs, entry.source, entry.licence, rights.adaptable, rights.shareable)


def _some(names: Iterable[str]) -> str:
    listed = list(names)
    return ", ".join(listed[:5]) + (f" and {len(listed) - 5:,} more" if len(listed) > 5 else "")


def manifest_in(folder: Path) -> Path | None:
    found = [path for path in listing(folder) if _MANIFEST.fullmatch(path.name)]
    if len(found) > 1:
        raise UserError(f"{folder} has both {found[0].name} and {found[1].name}. Keep one manifest.")
    return found[0] if found else None


def article_files(folder: Path, languages: Collection[str]) -> dict[str, list[Path]]:
    """The text files of English and of each of `languages`, whether the manifest lists them or not."""
    files: dict[str, list[Path]] = {language: [] for language in (SOURCE_LANGUAGE, *languages)}
    files[SOURCE_LANGUAGE] += [path for path in _texts_in(folder) if not _MANIFEST.fullmatch(path.name)]
    for path in listing(folder):
        if path.is_dir() and (language := language_named_by(path.name)) in files:
            files[language] += _texts_in(path)
    return files


def name_key(name: str) -> str:
    """File names match in any letter case and Unicode form, as on the systems that most people use."""
    return unicodedata.normalize("NFC", " ".join(name.split())).casefold()


def _texts_in(folder: Path) -> list[Path]:
    return [path for path in listing(folder) if path.suffix.lower() in SUFFIXES and not path.is_dir()]
