"""NTREX's files: their names upstream, and what we know their content to be."""

import csv
import hashlib
from collections.abc import Iterable
from dataclasses import dataclass

from crossneedle.domain.vocabulary import SOURCE_LANGUAGE
from crossneedle.io.files import RESOURCES

COMMIT = "8561f6a622db9edad1217683e5c83daefd8bb2bf"
LINES = 1997
FILE_LIST = RESOURCES / "corpora" / "ntrex_files.tsv"
HOSTS = RESOURCES / "corpora" / "ntrex.yaml"
# Stands in the place of a language for the file that names each line's article.
DOCUMENTS = "documents"


@dataclass(frozen=True)
class NtrexFile:
    language: str
    path: str
    # Empty where we have not seen the file.
    sha256: str


def all_files() -> dict[str, NtrexFile]:
    with FILE_LIST.open(encoding="utf-8", newline="") as file:
        return {row["language"]: NtrexFile(**row) for row in csv.DictReader(file, delimiter="\t")}


def files_for(languages: Iterable[str]) -> list[NtrexFile]:
    """The files that a study needs. A language that NTREX lacks has none."""
    known = all_files()
    return [known[name] for name in dict.fromkeys((DOCUMENTS, SOURCE_LANGUAGE, *languages)) if name in known]


def checksum(content: bytes) -> str:
    """Line ends do not count: upstream has CRLF, which a Git mirror may convert."""
    return hashlib.sha256(content.replace(b"\r\n", b"\n")).hexdigest()
