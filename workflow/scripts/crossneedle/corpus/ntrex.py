"""NTREX-128: real news with human translations, one sentence a line. A sentence is our paragraph."""

import itertools
import unicodedata
from collections.abc import Sequence
from pathlib import Path

from crossneedle.core.errors import UserError
from crossneedle.core.vocabulary import CATEGORIES
from crossneedle.corpus.checks import check_host, refuse_reserved_names
from crossneedle.corpus.model import Article, Corpus, Host
from crossneedle.corpus.ntrex_files import DOCUMENTS, HOSTS, NtrexFile, files_for
from crossneedle.inputs.folders import listing
from crossneedle.inputs.text import read_bytes
from crossneedle.inputs.yaml_files import read_mapping

LICENCE = "CC BY-SA 4.0"
CREDIT = (
    "NTREX-128 (github.com/MicrosoftTranslator/NTREX): human translations by Federmann, Kocmi and Xin "
    "(2022) of the English news of WMT19 (Barrault et al., 2019). "
    f"{LICENCE}, creativecommons.org/licenses/by-sa/4.0."
)
_RESTORE = "Restore the file from NTREX, or leave out `path` to download it."


def read_ntrex(folder: Path | None, languages: Sequence[str]) -> Corpus:
    files = files_for(languages)
    if folder is None:
        from crossneedle.corpus.ntrex_download import download

        folder = download(files)
    listing(folder)
    lines = {file.language: _lines(folder, file) for file in files}
    names = lines.pop(DOCUMENTS)
    for file in files[1:]:
        if len(lines[file.language]) != len(names):
            raise UserError(
                f"The corpus files do not line up: {folder / file.path} has "
                f"{len(lines[file.language]):,} lines, and {files[0].path} has {len(names):,}. {_RESTORE}"
            )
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
    return Corpus(
        "ntrex", CREDIT, tuple(articles[name] for name in sorted(articles)), _hosts(articles, folder)
    )


def _lines(folder: Path, file: NtrexFile) -> list[str]:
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
    # Only a line feed ends a sentence. Any other line separator lies within one.
    lines = [
        " ".join(line.splitlines()).strip()
        for line in unicodedata.normalize("NFC", text).rstrip().split("\n")
    ]
    for number, line in enumerate(lines, start=1):
        if not line:
            raise UserError(f"The corpus files do not line up: line {number} of {path} is empty. {_RESTORE}")
        refuse_reserved_names(line, f"{path}, line {number}")
    return lines


def _hosts(articles: dict[str, Article], folder: Path) -> dict[str, tuple[Host, Host]]:
    listed = read_mapping(HOSTS)["hosts"]
    hosts = {category: (Host(**listed[category][0]), Host(**listed[category][1])) for category in CATEGORIES}
    for host in itertools.chain(*hosts.values()):
        if host.article not in articles:
            raise UserError(
                f"The host '{host.article}' is missing from {folder}. Use a complete copy of NTREX."
            )
        check_host(host, articles[host.article], str(folder))
    return hosts
