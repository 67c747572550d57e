"""Read NTREX-128: real news with human translations, one sentence a line. A sentence is our paragraph."""

import csv
import hashlib
import itertools
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from crossneedle.corpus.checks import Demands, check_aligned, check_host, language_faults, split_lines
from crossneedle.corpus.download import download_files
from crossneedle.corpus.model import Article, Corpus, Host
from crossneedle.domain.errors import UserError
from crossneedle.domain.vocabulary import SOURCE_LANGUAGE
from crossneedle.io.files import RESOURCES
from crossneedle.io.notices import notice
from crossneedle.io.text import listing, read_bytes
from crossneedle.io.yaml_files import read_mapping

COMMIT = "8561f6a622db9edad1217683e5c83daefd8bb2bf"
LINES = 1997
FILE_LIST = RESOURCES / "corpora" / "ntrex_files.tsv"
HOSTS = RESOURCES / "corpora" / "ntrex.yaml"
# Stands in the place of a language for the file that names each line's article.
DOCUMENTS = "documents"

LICENCE = "CC BY-SA 4.0"
CREDIT = (
    "NTREX-128 (github.com/MicrosoftTranslator/NTREX): human translations by Federmann, Kocmi and Xin "
    "(2022) of the English news of WMT19 (Barrault et al., 2019). "
    f"{LICENCE}, creativecommons.org/licenses/by-sa/4.0."
)
_RESTORE = "Restore the file from NTREX, or leave out `path` to download it."


@dataclass(frozen=True)
class NtrexFile:
    """A file of NTREX, with its path in the repository and its checksum."""

    language: str
    path: str
    # Empty where we have not seen the file.
    sha256: str


def all_files() -> dict[str, NtrexFile]:
    """Return every file of NTREX, by its language."""
    with FILE_LIST.open(encoding="utf-8", newline="") as file:
        return {row["language"]: NtrexFile(**row) for row in csv.DictReader(file, delimiter="\t")}


def files_for(languages: Iterable[str]) -> list[NtrexFile]:
    """Return the files that a study needs: the article ids, English, and those `languages` that NTREX has."""
    known = all_files()
    return [known[name] for name in dict.fromkeys((DOCUMENTS, SOURCE_LANGUAGE, *languages)) if name in known]


def checksum(content: bytes) -> str:
    """Return the SHA-256 of a file whatever its line ends, since a Git mirror may convert upstream's CRLF."""
    return hashlib.sha256(content.replace(b"\r\n", b"\n")).hexdigest()


def read_ntrex(
    folder: Path | None, languages: Sequence[str], demands: Demands, *, for_facts: bool = False
) -> Corpus:
    """Return NTREX's articles in English and `languages`, from `folder` or else from a download.

    `for_facts`, a translation's empty line counts as untranslated, since that loses one fact at most.
    """
    files = files_for(languages)
    folder = folder or _download(files, "conflicts" if for_facts else "corpus")
    listing(folder)
    lines: dict[str, list[str]] = {}
    for file in files:
        stand_ins = lines.get(SOURCE_LANGUAGE, []) if for_facts else []
        lines[file.language] = _read_lines(folder, file, demands, stand_ins)
    check_aligned({folder / file.path: lines[file.language] for file in files}, _RESTORE)
    names = lines.pop(DOCUMENTS)
    articles: dict[str, Article] = {}
    for name, group in itertools.groupby(range(len(names)), key=names.__getitem__):
        numbers = list(group)
        if name in articles:
            raise UserError(
                f"{folder / files[0].path}, line {numbers[0] + 1}: '{name}' starts again. {_RESTORE}"
            )
        paragraphs = {
            language: tuple(texts[number] for number in numbers) for language, texts in lines.items()
        }
        articles[name] = Article(
            name, paragraphs, f"NTREX-128, {name}", LICENCE, adaptable=True, shareable=True
        )
    _check_languages(folder, files[1:], articles)
    return Corpus(
        "ntrex",
        CREDIT,
        tuple(articles[name] for name in sorted(articles)),
        _hosts(articles, folder, demands.categories),
    )


def _read_lines(folder: Path, file: NtrexFile, demands: Demands, stand_ins: Sequence[str]) -> list[str]:
    """Return a file's sentences. Refuse one that is missing, or has an empty line with no stand-in."""
    path = folder / file.path
    if not path.exists():
        raise UserError(
            f"{folder} lacks NTREX's file {file.path}. Name the top folder of a copy that has it, "
            "or leave out `path` to download it. For your own articles write `source: folder`."
        )
    try:
        text = read_bytes(path).decode("utf-8-sig")
    except UnicodeDecodeError:
        raise UserError(f"{path} is not UTF-8. {_RESTORE}") from None
    lines = split_lines(text, path, demands)
    if len(stand_ins) == len(lines):
        lines = [line or other for line, other in zip(lines, stand_ins, strict=True)]
    if "" in lines:
        raise UserError(
            f"The corpus files do not line up: line {lines.index('') + 1} of {path} is empty. {_RESTORE}"
        )
    return lines


def _check_languages(folder: Path, files: Sequence[NtrexFile], articles: dict[str, Article]) -> None:
    """Refuse a file that is not in its language, or print a note if the fault may be upstream's."""
    seen = {file.language for file in files if file.sha256}
    for fault in language_faults({file.language: folder / file.path for file in files}, [*articles.values()]):
        # A file that we have not seen may have another script, or a few untranslated lines, upstream.
        if fault.language in seen or fault.copied > 0.5:
            raise UserError(f"{fault.message} {_RESTORE}")
        notice(fault.message)


def _hosts(
    articles: dict[str, Article], folder: Path, categories: Sequence[str]
) -> dict[str, tuple[Host, Host]]:
    """Return the two checked host articles of each category, as resources/corpora/ntrex.yaml lists them."""
    listed = read_mapping(HOSTS)["hosts"]
    hosts = {category: (Host(**listed[category][0]), Host(**listed[category][1])) for category in categories}
    for host in itertools.chain(*hosts.values()):
        if host.article not in articles:
            raise UserError(
                f"The host '{host.article}' is missing from {folder}. Use a complete copy of NTREX."
            )
        check_host(host, articles[host.article], str(folder))
    return hosts


def _download(files: Iterable[NtrexFile], config_key: str) -> Path:
    """Download those of `files` that are not cached, and return the folder that holds them."""
    checks = {file.path: partial(_download_fault, file) for file in files}
    return download_files("NTREX", "MicrosoftTranslator/NTREX", COMMIT, checks, config_key=config_key)


def _download_fault(file: NtrexFile, content: bytes) -> str | None:
    """Return what is wrong with a downloaded file, or None. One without a checksum has its lines counted."""
    if file.sha256:
        return None if checksum(content) == file.sha256 else "its SHA-256 checksum differs"
    try:
        lines = content.decode().rstrip("\r\n").count("\n") + 1
    except UnicodeDecodeError:
        return "it is not UTF-8 text"
    return None if lines == LINES else f"it has {lines:,} lines instead of {LINES:,}"
