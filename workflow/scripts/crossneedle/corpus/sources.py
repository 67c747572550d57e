"""Read the corpus that a config names."""

import hashlib
import os
from collections.abc import Sequence
from pathlib import Path

from crossneedle.config.corpus import CorpusSettings
from crossneedle.corpus import ntrex
from crossneedle.corpus.aligned import documents_file, language_files, read_aligned
from crossneedle.corpus.checks import Demands
from crossneedle.corpus.folder import article_files, manifest_in, read_folder
from crossneedle.corpus.model import Corpus
from crossneedle.domain.errors import UserError
from crossneedle.domain.hashing import digest
from crossneedle.domain.vocabulary import SOURCE_LANGUAGE
from crossneedle.io.files import RESOURCES
from crossneedle.io.text import MAX_BYTES

STARTER = RESOURCES / "corpora" / "starter"
_CREDITS = {
    "starter": "Crossneedle's starter corpus: fictional, model-written news briefs and translations.",
    "folder": "The study's own articles, each under the source and licence that its manifest gives.",
}


def read_corpus(settings: CorpusSettings, languages: Sequence[str], demands: Demands) -> Corpus:
    """Return the articles in English, and in those of `languages` (canonical tags) that the corpus has."""
    if settings.source == "ntrex":
        return ntrex.read_ntrex(settings.path, languages, demands)
    folder = settings.path or STARTER
    if not (manifest := manifest_in(folder)):
        return read_aligned(folder, settings, languages, demands)
    if settings.licence or settings.credit:
        raise UserError(
            f"corpus: {manifest} gives each article's licence and source. Remove `licence` and `credit`."
        )
    return read_folder(manifest, languages, demands, name=settings.source, credit=_CREDITS[settings.source])


def corpus_files(settings: CorpusSettings, languages: Sequence[str]) -> list[Path]:
    """Return the existing files that `read_corpus` depends on. Faults are left for it to report."""
    if settings.source == "ntrex":
        files = [ntrex.FILE_LIST, ntrex.HOSTS]
        if settings.path:
            files += [settings.path / file.path for file in ntrex.files_for(languages)]
    else:
        folder = settings.path or STARTER
        try:
            manifest = manifest_in(folder)
            texts = article_files(folder, languages) if manifest else language_files(folder, languages)
            index = manifest or documents_file(texts[SOURCE_LANGUAGE][0])
            files = [*filter(None, [index]), *(path for paths in texts.values() for path in paths)]
        except UserError:
            return []
    return [path for path in files if _is_readable(path)]


def contents_digest(files: Sequence[Path]) -> str:
    """Return a digest of the files' names and contents.

    Snakemake goes by dates, and so misses a file that was replaced with an older one.
    """
    return digest([(ascii(path.parts[-2:]), *_fingerprint(path)) for path in files])


def _is_readable(path: Path) -> bool:
    return os.access(path, os.R_OK) and path.is_file()


def _fingerprint(path: Path) -> tuple[int, str]:
    """Return a file's size, and the SHA-256 of as much of it as would be read."""
    with path.open("rb") as file:
        return path.stat().st_size, hashlib.sha256(file.read(MAX_BYTES)).hexdigest()
