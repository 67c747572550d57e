"""Which files of a corpus folder are the manifest, the articles and their translations."""

import re
import unicodedata
from collections.abc import Collection
from pathlib import Path

from crossneedle.corpus.paragraphs import SUFFIXES
from crossneedle.domain.errors import UserError
from crossneedle.domain.vocabulary import SOURCE_LANGUAGE
from crossneedle.io.languages import language_named_by
from crossneedle.io.text import listing

_MANIFEST = re.compile(r"manifest\.(tsv|csv|txt|xlsx|parquet|jsonl|ndjson)(\.gz|\.zst)?", re.IGNORECASE)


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
