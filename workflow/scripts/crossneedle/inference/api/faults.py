"""What went wrong with a call, in the terms that decide what to do next."""

import re
from collections.abc import Mapping
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from typing import Any, Literal

Kind = Literal[
    "transient",
    "page",  # status 200, and nothing that an API would send
    "crowded",
    "unreachable",
    "overflow",
    "refused",
    "quota",
    "key",
    "missing",
    "rate_too_low",
    "rejected",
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
    r"string_above_max_length|maximum (context|model) length"
    r"|max_model_len|context (length|size|window|limit)|(prompt|input)( is)? too long"
    r"|too many (input )?tokens|input token count .* exceeds|input tokens exceed"
    r"|`inputs` tokens \+ `max_new_tokens`",
    re.IGNORECASE,
)
_FLAGGED = re.compile(
    "invalid_prompt|content_filter|content_policy|content management policy"
    "|data_inspection_failed|was flagged",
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
    def __init__(
        self,
        kind: Kind,
        message: str,
        *,
        status: int | None = None,
        maybe_billed: bool = False,
        retry_after: float | None = None,
    ) -> None:
        super().__init__(message)
        self.kind = kind
        self.status = status
        self.maybe_billed = maybe_billed
        self.retry_after = retry_after

    @property
    def passing(self) -> bool:
        return self.kind in ("transient", "page", "crowded", "unreachable")

    @property
    def after_arrival(self) -> bool:
        """A passing fault of a call that may have reached the server."""
        return self.passing and self.kind != "unreachable"


def fault_of(status: int, body: Any, headers: Mapping[str, str] | None = None) -> Fault:
    """`body` is the parsed JSON of an error, or its text."""
    error = body.get("error", body) if isinstance(body, dict) else body
    fields = error if isinstance(error, dict) else {"message": error}
    said = " ".join(str(fields.get("message") or fields.get("detail") or "").split())[:_LONGEST_MESSAGE]
    labels = [str(fields[name]) for name in ("param", "code", "type") if fields.get(name)]
    message = " ".join([f"HTTP {status}", *([f"({', '.join(labels)})"] if labels else []), said]).strip()
    # A gateway can put the status of the server behind it in the body of a 200.
    if status == 200 and isinstance(fields.get("code"), int):
        status = fields["code"]
    kind = _kind(status, message)
    return Fault(
        kind,
        message,
        status=status,
        maybe_billed=status in (200, *_GATEWAY_TIMEOUTS) and kind != "missing",
        retry_after=_retry_after(headers or {}),
    )


def _kind(status: int, message: str) -> Kind:
    if status == 402 or _QUOTA.search(message):
        return "quota"
    if _OVER_THE_RATE.search(message):
        return "rate_too_low"
    if _CROWDED.search(message):
        return "crowded"
    if status in _RETRIED:
        return "transient"
    if status == 413 or _THIS_PROMPT_TOO_LONG.search(message) or (status < 500 and _TOO_LONG.search(message)):
        return "overflow"
    if _NO_ENDPOINT.search(message):
        return "missing"
    if status == 200 or (status >= 500 and status != 501):
        return "transient"
    if _FLAGGED.search(message):
        return "refused"
    if status in (404, 405, 501) or _NO_MODEL.search(message):
        return "missing"
    return "key" if status in (401, 403) else "rejected"


def _retry_after(headers: Mapping[str, str]) -> float | None:
    for name, seconds in (("retry-after-ms", 0.001), ("retry-after", 1)):
        if re.fullmatch(r"\d+(\.\d+)?", headers.get(name, "").strip()):
            return float(headers[name]) * seconds
    try:
        return max((parsedate_to_datetime(headers["retry-after"]) - datetime.now(UTC)).total_seconds(), 0)
    except (KeyError, TypeError, ValueError):
        return None
