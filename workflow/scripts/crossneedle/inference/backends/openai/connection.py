"""Send HTTP requests through OpenAI's SDK, with the one key that the entry allows and no other.

The SDK repeats a request that fails: it chooses each pause and honours Retry-After. Every attempt passes
through a hook in its HTTP client, so that the caller can reserve money before it and judge its reply.
"""

import json
import os
import ssl
import sys
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from functools import partial
from typing import IO, Any, TypeVar

import httpx2
import openai
from openai.lib import rate_limit_retry_budget

from crossneedle.config.api import ApiEntry
from crossneedle.domain.errors import UserError
from crossneedle.inference.backends.openai.bodies import Json, encode_json
from crossneedle.inference.backends.openai.faults import Fault, Outage, classify_error, explain_fault
from crossneedle.inference.backends.openai.providers import key_variable

_Result = TypeVar("_Result")
_Send = Callable[[], httpx2.Response]

_CONNECT_SECONDS = 10.0
_LOOKUP_SECONDS = 30.0
_FEWEST_TRIES = 3
# The SDK's own pauses stop growing at 8 s. At that pace, attempts that may be billed would use up the cap.
_QUICK_BILLED_TRIES, _SECONDS_BETWEEN_LATER_ONES = 5, 60
_RETRY_HEADERS = ("retry-after", "retry-after-ms", "x-should-retry")
_NEVER_SENT = (httpx2.ConnectError, httpx2.ConnectTimeout, httpx2.PoolTimeout, httpx2.ProxyError)
# A shorter key is a placeholder such as EMPTY, and hiding it could change an answer.
_SHORTEST_SECRET = 16

_attempt_hook: ContextVar[Callable[[_Send], httpx2.Response]] = ContextVar("attempt_hook")


class _HookedHttpClient(openai.DefaultHttpxClient):
    """An HTTP client that leaves each of the SDK's attempts to the hook of the current thread."""

    def send(self, request: httpx2.Request, **options: Any) -> httpx2.Response:
        """Give the hook a function that sends the request, and return the hook's response to the SDK."""
        response = _attempt_hook.get()(partial(super().send, request, **options))
        response.request = request
        return response


class Connection:
    """A client for one model's server that retries temporary faults and hides the key in all that it returns.

    Its methods raise a Fault that no retry can mend, or an Outage once they give up. Threads may share it.
    """

    def __init__(self, model_id: str, entry: ApiEntry) -> None:
        self._model_id, self._entry = model_id, entry
        variable = key_variable(entry)
        key = _read_secret(model_id, variable, "a key", "api_key_env") if variable else ""
        headers = {
            name: _read_secret(model_id, held_in, f"the header {name}", "headers_env")
            for name, held_in in entry.headers_env.items()
        }
        # A server may repeat a token without its scheme. The longest goes first, since it may hold another.
        tokens = (value.removeprefix("Bearer ") for value in headers.values())
        self._secrets = sorted(filter(None, {key, *headers.values(), *tokens}), key=len, reverse=True)
        is_authorized = key or "authorization" in map(str.lower, headers)
        self._headers: Json = ({} if is_authorized else {"Authorization": openai.omit}) | headers
        self._client = _make_client(entry, key)
        self._address_is_right = False
        self.url = str(self._client.base_url.copy_with(userinfo=b"", query=None)).rstrip("/")
        # A server's own endpoints lie beside /v1.
        self.root = self.url.removesuffix("/v1")

    def post(
        self,
        path: str,
        body: Json,
        expected: Sequence[str],
        attempt: Callable[[Callable[[], Json]], _Result],
        *,
        patient: bool = True,
    ) -> _Result:
        """POST `body`, and return the result of the first call of `attempt` that raises no temporary Fault.

        `attempt` is given a function that sends the request once and returns the reply, which has one of the
        `expected` fields. Unless `patient`, it is tried a few times and not for the entry's `retry_seconds`.
        """
        return self._retry(
            self._request(path, body, self._entry.timeout_seconds),
            lambda send: attempt(lambda: self._read_json(send, expected)),
            patient=patient,
        )

    def get(self, path: str, expected: Sequence[str]) -> Json:
        """Return the reply to a GET, which has one of the `expected` fields."""
        return self._retry(self._request(path), lambda send: self._read_json(send, expected))

    def look_up(self, path: str, body: Json | None = None, *, must_connect: bool = False) -> Json:
        """Return the reply of an optional endpoint, or {} if the server gives none in a few tries.

        With `must_connect`, raise if nothing listens at the address.
        """
        try:
            return self._retry(self._request(path, body), self._read_json, patient=False)
        except Fault:
            return {}
        except Outage as outage:
            if must_connect and outage.fault.kind == "unreachable":
                raise
            return {}

    def upload(self, file: IO[bytes]) -> str:
        """Upload the input file of a batch, and return its id."""
        file.seek(0)
        request = partial(
            self._client.files.with_raw_response.create,
            file=("crossneedle.jsonl", file),
            purpose="batch",
            extra_headers=self._headers,
        )
        return str(self._retry(request, lambda send: self._read_json(send, ["id"]))["id"])

    def download(self, file_id: str, parse: Callable[[str], _Result]) -> _Result:
        """Return a file's parsed text. If `parse` raises a temporary Fault, the file is fetched again."""
        request = self._request(f"/files/{file_id}/content", timeout=self._entry.timeout_seconds)
        return self._retry(request, lambda send: parse(self._read_text(send)))

    def delete(self, file_id: str) -> None:
        """Delete a file, if the server allows it."""
        request = partial(self._client.files.with_raw_response.delete, file_id, extra_headers=self._headers)
        with suppress(Fault, Outage):
            self._retry(request, self._read_text, patient=False)

    def close(self) -> None:
        """Close the sockets."""
        self._client.close()

    def explain(self, fault: Fault) -> UserError:
        """Return the error for the user that names the cause of `fault` and its fix."""
        return UserError(f"{self._model_id}: {explain_fault(fault, self._entry, self.url)}")

    def _request(
        self, path: str, body: Json | None = None, timeout: float = _LOOKUP_SECONDS
    ) -> Callable[[], object]:
        """Return a function that has the SDK POST `body`, or GET if there is none."""
        options: Any = {
            "headers": self._headers,
            "timeout": httpx2.Timeout(timeout, connect=_CONNECT_SECONDS),
        }
        if body is None:
            return partial(self._client.get, path, cast_to=httpx2.Response, options=options)
        options["headers"] = {"Content-Type": "application/json", **self._headers}
        content = encode_json(body)
        return partial(self._client.post, path, cast_to=httpx2.Response, content=content, options=options)

    def _retry(
        self, request: Callable[[], object], attempt: Callable[[_Send], _Result], *, patient: bool = True
    ) -> _Result:
        """Run the SDK's `request` with `attempt` in the place of each send, and return the last result."""
        results: list[_Result] = []
        faults: list[Fault] = []
        patience = self._entry.retry_seconds if patient else 0

        def hook(send: _Send) -> httpx2.Response:
            try:
                results.append(attempt(send))
            except Fault as fault:
                if not fault.is_temporary:
                    raise
                faults.append(fault)
                self._give_up_if_due(faults, patience)
                print(f"{self._model_id}: attempt {len(faults)} failed: {fault}", flush=True)
                return _response_to_retry(faults)
            return httpx2.Response(200)

        # This lifts the SDK's limit of two minutes on a Retry-After. It counts from the start.
        longest_wait = patience + self._entry.timeout_seconds if patient else _LOOKUP_SECONDS
        token = _attempt_hook.set(hook)
        try:
            with rate_limit_retry_budget(min(longest_wait, threading.TIMEOUT_MAX)):
                request()
        except openai.APIStatusError:
            told = ", ".join(f"{name}: {value}" for name, value in faults[-1].retry_headers.items())
            raise Outage(
                f"{self._model_id}: {self.url} asks us not to try again soon ({told or 'a rate limit'}): "
                f"{faults[-1]}\nThe answers so far are stored. Run again later. To wait longer, raise "
                "`retry_seconds` in the model's entry.",
                faults[-1],
            ) from None
        finally:
            _attempt_hook.reset(token)
        return results[0]

    def _give_up_if_due(self, faults: list[Fault], patience: float) -> None:
        """Raise an Outage if a request has failed for `patience` seconds, or if the address looks wrong."""
        fault = faults[-1]
        # The sender counts empty replies itself.
        if fault.kind == "empty" or sum(earlier.kind == fault.kind for earlier in faults) < _FEWEST_TRIES:
            return
        if fault.kind in ("unreachable", "page") and not self._address_is_right:
            raise Outage(str(self.explain(fault)), fault) from None
        if (seconds := time.monotonic() - faults[0].time) >= patience:
            fix = (
                "The requests in flight do not fit the server's context together: lower `concurrency` in the "
                "model's entry, or start the server with a longer window."
                if fault.kind == "crowded"
                else "Run again when the server is well, or raise `retry_seconds` in the model's entry."
            )
            raise Outage(
                f"{self._model_id}: {self.url} failed {len(faults)} times in {seconds:,.0f} s, "
                f"last with: {fault}\nThe answers so far are stored. {fix}",
                fault,
            ) from None

    def _read_json(self, send: _Send, expected: Sequence[str] = ()) -> Json:
        """Send once, and return the reply if it is a JSON object with one of the `expected` fields."""
        reply = _json_or_text(self._read_text(send))
        if isinstance(reply, dict) and reply.get("error") and not reply.get("choices"):
            raise self._classify(200, reply)
        if not isinstance(reply, dict) or (expected and all(reply.get(name) is None for name in expected)):
            raise Fault("page", "the reply was a web page or the like, and not the API's", maybe_billed=True)
        self._address_is_right |= bool(expected)
        return reply

    def _read_text(self, send: _Send) -> str:
        """Send once, and return the text of a successful reply."""
        try:
            response = send()
        except (httpx2.HTTPError, ssl.SSLError) as error:
            message = self._hide_secrets(f"{type(error).__name__}: {error}")
            # `from None`, because the error may repeat the key.
            if isinstance(error, _NEVER_SENT):
                raise Fault("unreachable", message) from None
            raise Fault("transient", message, maybe_billed=True) from None
        text = self._hide_secrets(response.content.decode(errors="replace"), _SHORTEST_SECRET)
        if not response.is_success:
            fault = self._classify(response.status_code, _json_or_text(text))
            fault.retry_headers = {
                name: value for name, value in response.headers.items() if name in _RETRY_HEADERS
            }
            raise fault
        return text

    def _classify(self, status: int, body: Any) -> Fault:
        """Return the Fault for an error reply, with even a short key hidden in its message."""
        fault = classify_error(status, body)
        fault.args = (self._hide_secrets(str(fault)),)
        return fault

    def _hide_secrets(self, text: str, shortest: int = 0) -> str:
        """Return `text` with [key] in the place of each secret of at least `shortest` characters."""
        for secret in self._secrets:
            text = text.replace(secret, "[key]") if len(secret) >= shortest else text
        return text


def _response_to_retry(faults: Sequence[Fault]) -> httpx2.Response:
    """Return a response that makes the SDK pause and try again after the last of a request's faults.

    The SDK judges by the status alone, and a temporary fault may have come with 200 or 400. It waits more
    than two minutes only after a 429.
    """
    fault = faults[-1]
    if fault.status == 429 or any(name.startswith("retry-after") for name in fault.retry_headers):
        return httpx2.Response(429, headers=fault.retry_headers)
    is_costly = fault.maybe_billed and sum(one.maybe_billed for one in faults) >= _QUICK_BILLED_TRIES
    pause = {"retry-after": str(_SECONDS_BETWEEN_LATER_ONES)} if is_costly else {}
    return httpx2.Response(503, headers=fault.retry_headers | pause)


def _json_or_text(text: str) -> Any:
    """Return the parsed JSON, or the text itself if it is not JSON."""
    try:
        return json.loads(text)
    except ValueError:
        return text


def _make_client(entry: ApiEntry, key: str) -> openai.OpenAI:
    """Return the SDK's client for the entry. It retries until the hook tells it to stop."""
    options: Json = {
        "api_key": key or "unused",
        "max_retries": sys.maxsize,
        "timeout": httpx2.Timeout(entry.timeout_seconds, connect=_CONNECT_SECONDS),
        "http_client": _HookedHttpClient(limits=httpx2.Limits(max_connections=None)),
    }
    if entry.base_url is None:
        return openai.OpenAI(**options)
    with _openai_variables_hidden():
        if entry.api_version is None:
            return openai.OpenAI(base_url=entry.base_url, **options)
        return openai.AzureOpenAI(
            azure_endpoint=entry.base_url.removesuffix("/openai"),
            azure_deployment=entry.name,
            api_version=entry.api_version,
            **options,
        )


def _read_secret(model_id: str, variable: str, what: str, setting: str) -> str:
    """Return the value of an environment variable, or raise an error that says how to set it."""
    key = os.environ.get(variable, "").strip()
    if not key:
        raise UserError(
            f"{model_id} needs {what}, and the environment variable {variable} is not set.\n"
            f"Set it and run again, or name another variable with `{setting}` in the model's entry."
        )
    if not (key.isascii() and key.isprintable()):
        raise UserError(f"{variable} holds a character that no key has, such as a line break. Set it again.")
    return key


@contextmanager
def _openai_variables_hidden() -> Iterator[None]:
    """Hide the environment variables from which the SDK takes keys and headers meant for OpenAI alone."""
    names = [name for name in os.environ if name.startswith(("OPENAI_", "AZURE_OPENAI_"))]
    hidden = {name: os.environ.pop(name) for name in names}
    try:
        yield
    finally:
        os.environ.update(hidden)
