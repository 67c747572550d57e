"""Download the files of NTREX that a study needs, once, at the pinned commit."""

import os
from collections.abc import Iterable
from functools import partial
from pathlib import Path

from crossneedle.corpus.download import download_files
from crossneedle.corpus.ntrex_files import COMMIT, LINES, NtrexFile, checksum
from crossneedle.io.files import home

UPSTREAM = f"https://raw.githubusercontent.com/MicrosoftTranslator/NTREX/{COMMIT}"
_BY_HAND = (
    f"Or clone github.com/MicrosoftTranslator/NTREX at commit {COMMIT[:7]}, and set "
    "`corpus: {source: ntrex, path: FOLDER}`. `corpus: {source: starter}` needs no download."
)


def download(files: Iterable[NtrexFile]) -> Path:
    """The folder that holds `files`, laid out as upstream."""
    folder = home() / "corpora" / f"ntrex-{COMMIT[:12]}"
    checks = {file.path: partial(_fault, file) for file in files}
    download_files("NTREX", os.environ.get("CROSSNEEDLE_NTREX_URL") or UPSTREAM, checks, folder, _BY_HAND)
    return folder


def _fault(file: NtrexFile, content: bytes) -> str | None:
    if file.sha256:
        return None if checksum(content) == file.sha256 else "its SHA-256 checksum differs"
    try:
        lines = content.decode().rstrip("\r\n").count("\n") + 1
    except UnicodeDecodeError:
        return "it is not UTF-8 text"
    return None if lines == LINES else f"it has {lines:,} lines instead of {LINES:,}"
