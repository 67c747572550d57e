"""Download the files of a data set once, from an address that is pinned to one version."""

import os
from collections.abc import Callable, Mapping
from pathlib import Path

import httpx2
from tenacity import retry, retry_if_exception, stop_after_attempt, wait_exponential

from crossneedle.domain.errors import UserError
from crossneedle.io.files import home, write_bytes
from crossneedle.io.notices import notice

_TRIES = 3
_TIMEOUT_SECONDS = 30

# What is wrong with a file's content, such as its checksum, or None.
Check = Callable[[bytes], str | None]


def download_files(
    name: str, repository: str, commit: str, checks: Mapping[str, Check], *, config_key: str
) -> Path:
    """Download the files of the data set `name` that are not cached, and return the folder that holds them.

    `checks` has a check for each file, by its path in the GitHub `repository`. `config_key` is where a config
    names the data set. The variable CROSSNEEDLE_NTREX_URL or CROSSNEEDLE_XQUAD_URL names a mirror.
    """
    folder = home() / "corpora" / f"{name.lower()}-{commit[:12]}"
    mirror = os.environ.get(f"CROSSNEEDLE_{name.upper()}_URL")
    base_url = mirror or f"https://raw.githubusercontent.com/{repository}/{commit}"
    advice = (
        f"Or clone github.com/{repository} at commit {commit[:7]}, and set "
        f"`{config_key}: {{source: {name.lower()}, path: FOLDER}}`. "
        f"`{config_key}: {{source: starter}}` needs no download."
    )
    for path, fault_in in checks.items():
        target, url = folder / path, f"{base_url.rstrip('/')}/{path}"
        if target.is_file() and fault_in(target.read_bytes()) is None:
            continue
        notice(f"Downloading {url}")
        try:
            content = _fetch(url)
        # The last two come of a proxy that httpx2 cannot use.
        except (httpx2.HTTPError, httpx2.InvalidURL, ImportError, ValueError) as error:
            cause = str(error).partition("\n")[0] or type(error).__name__
            raise UserError(
                f"{name} could not be downloaded from {url} ({cause}). "
                f"Check the connection and run again. {advice}"
            ) from None
        if fault := fault_in(content):
            raise UserError(
                f"{url} is not the file of {name} that we expect: {fault}. Check your proxy. {advice}"
            )
        try:
            write_bytes(target, content)
        except OSError as error:
            raise UserError(
                f"{name} cannot be saved in {folder} ({error.strerror}). "
                "Set CROSSNEEDLE_HOME to a folder that you can write to."
            ) from None
    return folder


def _is_temporary(error: BaseException) -> bool:
    """Return whether a failed request may succeed if it is sent again."""
    if isinstance(error, httpx2.HTTPStatusError):
        return error.response.is_server_error or error.response.status_code == 429
    return isinstance(error, httpx2.TransportError)


@retry(
    retry=retry_if_exception(_is_temporary),
    stop=stop_after_attempt(_TRIES),
    wait=wait_exponential(exp_base=3),
    reraise=True,
)
def _fetch(url: str) -> bytes:
    return httpx2.get(url, timeout=_TIMEOUT_SECONDS, follow_redirects=True).raise_for_status().content
