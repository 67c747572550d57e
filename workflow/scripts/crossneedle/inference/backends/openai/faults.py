"""Classify what went wrong with a request, and explain it to the user.

The SDK's errors tell only the status. Servers use one status for many causes, so the message is read too.
"""

import re
import time
from typing import Any, Literal

from crossneedle.config.api import ApiEntry
from crossneedle.domain.errors import UserError
from crossneedle.inference.backends.openai.providers import key_variable

FaultKind = Literal[
    "transient",  # a timeout, a rate limit or a server's error
    "page",  # status 200, and nothing that the API would send
    "empty",  # a completion with no usable text
    "crowded",  # the requests in flight together fill the server's context
    "unreachable",
    "overflow",
    "cut_off",
    "refused",
    "quota",
    "key",
    "missing",  # no such model or endpoint
    "rate_too_low",  # one prompt is more than the account's tokens per minute
    "rejected",  # for any other reason
]

_QUOTA = re.compile(
    "insufficient_quota|credit_balance_exhausted|billing_not_active|billing_hard_limit_reached"
    "|_(usage|spend)_limit_exceeded"
)
# llama.cpp and LM Studio, when the requests in flight together fill the cache that they share.
_CROWDED = re.compile("context size has been exceeded", re.IGNORECASE)
# A server's own failure may mention its context too, so with such a status only these words count.
_THIS_PROMPT_TOO_LONG = re.compile(
    "context_length_exceeded|exceed_context_size|exceeds the available context", re.IGNORECASE
)
_TOO_LONG = re.compile(
    r"string_above_max_length|max(imum)? (context|model|prompt|input|sequence) (length|tokens)"
    r"|max_model_len|context[ _](length|size|window|limit)|too many (input |prompt )?tokens"
    r"|\b(prompt|inputs?|messages?|context|conversation|text)\b[^.]{0,60}"
    r"(too long|longer than|exceed\w*[^.]{0,40}(length|token|limit|max))"
    r"|(prompt|input)[ _](is[ _])?too[ _](long|large)|input token count .* exceeds|input tokens exceed"
    r"|model token limit|range of input length|reduce the length of the (prompt|input|messages)"
    r"|`inputs` (tokens \+ `max_new_tokens`|must have less than)"
    r"|(prompt|输入|上下文).{0,12}(超长|过长|长度超)",
    re.IGNORECASE,
)
# A limit over time passes, however much it sounds like one on length.
_A_RATE = re.compile(r"\brate[ _-]?limit|per (sec|min|hour|day)|\b[tr]p[md]\b", re.IGNORECASE)
_BUDGET_SPENT = re.compile(
    r"could not finish the message|(max_\w*tokens|output (token )?limit)[^.]{0,40}\b(reached|exhausted)",
    re.IGNORECASE,
)
_FLAGGED = re.compile(
    r"invalid_prompt|content[ _-]?(filter|policy|moderation)|content management policy|content exists risk"
    r"|data_?inspection_?failed|\bflagged\b|(prohibited|inappropriate|sensitive|unsafe|harmful)[ _]content"
    r"|policy[ _]?violation|usage polic|safety (system|filter|polic|reason|check|guideline)"
    r"|blocked (by|due to|for) .{0,20}(safety|guardrail|moderation)|considered high risk|敏感(内容|词|信息)",
    re.IGNORECASE,
)
_NO_MODEL = re.compile(r"model_not_found|model .*(does not exist|not found)|(invalid|unknown) model", re.I)
# LM Studio says so with status 200.
_NO_ENDPOINT = re.compile("unexpected endpoint", re.IGNORECASE)
_OVER_THE_RATE = re.compile(r"request too large.*tokens per min", re.IGNORECASE | re.DOTALL)
_RETRIED = (408, 409, 425, 429)
# A gateway gave up waiting, and the model behind it may have gone on.
_GATEWAY_TIMEOUTS = (504, 524)
_LONGEST_MESSAGE = 400


class Fault(Exception):
    """A failed attempt at a request, with the kind of failure and whether it may have been billed."""

    def __init__(
        self, kind: FaultKind, message: str, *, status: int | None = None, maybe_billed: bool = False
    ) -> None:
        super().__init__(message)
        self.kind = kind
        self.status = status
        self.maybe_billed = maybe_billed
        self.time = time.monotonic()
        # The headers by which the server tells the SDK whether and when to try again.
        self.retry_headers: dict[str, str] = {}

    @property
    def is_temporary(self) -> bool:
        """Return whether the same request may succeed if it is sent again."""
        return self.kind in ("transient", "page", "empty", "crowded", "unreachable")

    @property
    def may_concern_one_prompt(self) -> bool:
        """Return whether the prompt may be the cause, so that other prompts could succeed.

        A gateway's firewall turns down single prompts with 403, and a model may crash on one.
        """
        crashed = self.kind == "transient" and self.status not in _RETRIED
        return crashed or self.kind == "rejected" or self.status == 403


class Outage(UserError):
    """An error for a request whose retries have ended without success. `fault` is its last."""

    def __init__(self, message: str, fault: Fault) -> None:
        super().__init__(message)
        self.fault = fault


def classify_error(status: int, body: Any) -> Fault:
    """Return the Fault for an error reply. `body` is its parsed JSON, or its text."""
    if isinstance(body, list) and body:  # as Gemini wraps it
        body = body[0]
    error = body.get("error", body) if isinstance(body, dict) else body
    fields = error if isinstance(error, dict) else {"message": error}
    said = str(fields.get("message") or fields.get("detail") or fields.get("msg") or "")
    labels = ", ".join(str(fields[name]) for name in ("param", "code", "type") if fields.get(name))
    heading = f"HTTP {status} ({labels})" if labels else f"HTTP {status}"
    message = f"{heading} {' '.join(said.split())[:_LONGEST_MESSAGE]}".strip()
    # Half a surrogate pair could be neither printed nor written.
    message = message.encode(errors="replace").decode()
    # A gateway can put the status of the server behind it in the body of a 200.
    if status == 200 and isinstance(fields.get("code"), int):
        status = fields["code"]
    kind = _kind(status, message)
    maybe_billed = kind == "cut_off" or (status in (200, *_GATEWAY_TIMEOUTS) and kind != "missing")
    return Fault(kind, message, status=status, maybe_billed=maybe_billed)


def _kind(status: int, message: str) -> FaultKind:
    """Return the kind of fault that an error's status and message show."""
    if status == 402 or _QUOTA.search(message):
        return "quota"
    if _OVER_THE_RATE.search(message):
        return "rate_too_low"
    if _CROWDED.search(message):
        return "crowded"
    if status in _RETRIED:
        return "transient"
    about_the_prompt = status < 500 and not _A_RATE.search(message)
    if about_the_prompt and _BUDGET_SPENT.search(message):
        return "cut_off"
    if (
        status == 413
        or _THIS_PROMPT_TOO_LONG.search(message)
        or (about_the_prompt and _TOO_LONG.search(message))
    ):
        return "overflow"
    if _NO_ENDPOINT.search(message):
        return "missing"
    if about_the_prompt and status != 401 and _FLAGGED.search(message):
        return "refused"
    if status == 200 or (status >= 500 and status != 501):
        return "transient"
    if status in (404, 405, 501) or _NO_MODEL.search(message):
        return "missing"
    return "key" if status in (401, 403) else "rejected"


def explain_fault(fault: Fault, entry: ApiEntry, url: str) -> str:
    """Return the cause of a fault that stops the job, and on a second line its fix."""
    address = "`base_url`" if entry.base_url else "OPENAI_BASE_URL, if it is set,"
    ending = f"{address} ends as the server wants, usually in /v1"
    match fault.kind:
        # What the server said is left out, since it often repeats part of the key.
        case "key" if variable := key_variable(entry):
            cause = f"{url} does not accept the key in {variable} (HTTP {fault.status})."
            fix = f"Set {variable} to a key that may use {entry.name}, and run again."
        case "key":
            cause = f"{url} wants a key (HTTP {fault.status})."
            fix = "Put it in an environment variable, and name that with `api_key_env` in the model's entry."
        case "unreachable":
            cause = f"nothing answers at {url}: {fault}"
            fix = "Start the server, or correct `base_url`." if entry.base_url else "Check the network."
        case "page":
            cause = f"{url} gave no completion, but only web pages or the like."
            fix = f"Check that {ending}, and that no login page stands before it."
        case "quota":
            cause = f"the account has no quota left: {fault}"
            fix = "Add credit or raise the provider's limit, and run again. The answers so far are stored."
        case "rate_too_low":
            cause = f"one prompt is more than the account may send in a minute: {fault}"
            fix = "Ask the provider for a higher rate limit, set `mode: batch`, or use a smaller size."
        case "missing":
            cause = f"{url} does not serve {entry.name}: {fault}"
            is_own_server = entry.base_url and not entry.api_version
            fix = (
                f"Check the entry's `name`, and that {ending}."
                if is_own_server
                else "Check the entry's `name`."
            )
        case _:
            cause = f"the server rejects the request: {fault}"
            fix = "Change the setting that it names in the entry."
    return f"{cause}\n{fix}"
