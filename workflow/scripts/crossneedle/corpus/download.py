"""Download the files of a data set, once, from an address that is pinned to one version."""

from collections.abc import Callable, Mapping
from pathlib import Path

import httpx2
from tenacity import Retrying, retry_if_exception, stop_after_attempt, wait_exponential

from crossneedle.domain.errors import UserError
from crossneedle.io.files import write_bytes
from crossneedle.io.notices import notice

FIRST_PAUSE = 1.0
_TRIES = 3
_TIMEOUT_SECONDS = 30

# What is wrong with a file's content, such as its checksum, or None.
Check = Callable[[bytes], str | None]


def download_files(name: str, base_url: str, checks: Mapping[str, Check], folder: Path, advice: str) -> None:
    """`checks` has each file's path, under `base_url` and `folder` alike. `advice` is how to do without."""
    for path, fault_in in checks.items():
        target, url = folder / path, f"{base_url.rstrip('/')}/{path}"
        if target.is_file() and fault_in(target.read_bytes()) is None:
            continue
        notice(f"Downloading {url}")
        retrying = Retrying(
            retry=retry_if_exception(_may_pass),
            stop=stop_after_attempt(_TRIES),
            wait=wait_exponential(FIRST_PAUSE, exp_base=3),
            reraise=True,
        )
        try:
            content = retrying(_fetch, url)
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


def _fetch(url: str) -> bytes:
    return httpx2.get(url, timeout=_TIMEOUT_SECONDS, follow_redirects=True).raise_for_status().content


def _may_pass(error: BaseException) -> bool:
    if isinstance(error, httpx2.HTTPStatusError):
        return error.response.is_server_error or error.response.status_code == 429
    return isinstance(error, httpx2.TransportError)
