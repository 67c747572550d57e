"""Download the files of NTREX that a study needs, once, at the pinned commit."""

import http.client
import os
import time
import urllib.error
import urllib.request
from collections.abc import Iterable
from pathlib import Path

from crossneedle.core.errors import UserError
from crossneedle.core.files import write_bytes
from crossneedle.core.paths import home
from crossneedle.corpus.ntrex_files import COMMIT, LINES, NtrexFile, checksum
from crossneedle.inputs.notices import notice
from crossneedle.inputs.text import MEGABYTE

UPSTREAM = f"https://raw.githubusercontent.com/MicrosoftTranslator/NTREX/{COMMIT}"
RETRY_SECONDS = (1.0, 3.0)
_MAX_BYTES = 10 * MEGABYTE
_TIMEOUT_SECONDS = 30
_BY_HAND = (
    f"Or clone github.com/MicrosoftTranslator/NTREX at commit {COMMIT[:7]}, and set "
    "`corpus: {source: ntrex, path: FOLDER}`. `corpus: {source: starter}` needs no download."
)


def download(files: Iterable[NtrexFile]) -> Path:
    """The folder that holds `files`, laid out as upstream."""
    folder = home() / "corpora" / f"ntrex-{COMMIT[:12]}"
    base = (os.environ.get("CROSSNEEDLE_NTREX_URL") or UPSTREAM).rstrip("/")
    for file in files:
        target = folder / file.path
        if target.is_file() and _fault(file, target.read_bytes()) is None:
            continue
        url = f"{base}/{file.path}"
        notice(f"Downloading {url}")
        content = _fetch(url)
        if fault := _fault(file, content):
            raise UserError(
                f"{url} is not the file of NTREX that we expect: {fault}. Check your proxy. {_BY_HAND}"
            )
        try:
            write_bytes(target, content)
        except OSError as error:
            raise UserError(
                f"NTREX cannot be saved in {folder} ({error.strerror}). "
                "Set CROSSNEEDLE_HOME to a folder that you can write to."
            ) from None
    return folder


def _fault(file: NtrexFile, content: bytes) -> str | None:
    if file.sha256:
        return None if checksum(content) == file.sha256 else "its SHA-256 checksum differs"
    try:
        lines = content.decode().rstrip("\r\n").count("\n") + 1
    except UnicodeDecodeError:
        return "it is not UTF-8 text"
    return None if lines == LINES else f"it has {lines:,} lines instead of {LINES:,}"


def _fetch(url: str) -> bytes:
    pauses = list(RETRY_SECONDS)
    while True:
        try:
            with urllib.request.urlopen(url, timeout=_TIMEOUT_SECONDS) as response:
                content: bytes = response.read(_MAX_BYTES)
                # A read with a limit does not notice by itself that the connection ended early.
                if len(content) < min(int(response.headers.get("Content-Length", 0)), _MAX_BYTES):
                    raise ConnectionError("the connection ended early")
                return content
        except (OSError, ValueError, http.client.HTTPException) as error:
            refused = isinstance(error, urllib.error.HTTPError) and error.code < 500 and error.code != 429
            if refused or isinstance(error, ValueError) or not pauses:
                raise UserError(
                    f"NTREX could not be downloaded from {url} ({error}). "
                    f"Check the connection and run again. {_BY_HAND}"
                ) from None
            time.sleep(pauses.pop(0))
