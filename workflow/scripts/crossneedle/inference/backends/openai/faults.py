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
    "cut_off",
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
    def may_be_the_prompts(self) -> bool:
        """A gateway's firewall turns down single prompts with 403, and a model may crash on one."""
        crashed = self.kind == "transient" and self.status not in _RETRIED
        return crashed or self.kind == "rejected" or self.status == 403

    @property
    def after_arrival(self) -> bool:
        """A passing fault of a call that may have reached the server."""
        return self.passing and self.kind != "unreachable"


def fault_of(status: int, body: Any, headers: Mapping[str, str] | None = None) -> Fault:
    """`body` is the parsed JSON of an error, or its text."""
    if isinstance(body, list) and body:  # as Gemini wraps it
        body = body[0]
    error = body.get("error", body) if isinstance(body, dict) else body
    fields = error if isinstance(error, dict) else {"message": error}
    said = " ".join(str(fields.get("message") or fields.get("detail") or fields.get("msg") or "").split())[
        :_LONGEST_MESSAGE
    ]
    labels = [str(fields[name]) for name in ("param", "code", "type") if fields.get(name)]
    message = " ".join([f"HTTP {status}", *([f"({', '.join(labels)})"] if labels else []), said]).strip()
    # Half a surrogate pair could be neither printed nor written.
    message = message.encode(errors="replace").decode()
    # A gateway can put the status of the server behind it in the body of a 200.
    if status == 200 and isinstance(fields.get("code"), int):
        status = fields["code"]
    kind = _kind(status, message)
    return Fault(
        kind,
        message,
        status=status,
        maybe_billed=kind == "cut_off" or (status in (200, *_GATEWAY_TIMEOUTS) and kind != "missing"),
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


def _retry_after(headers: Mapping[str, str]) -> float | None:
    for name, seconds in (("retry-after-ms", 0.001), ("retry-after", 1)):
        if re.fullmatch(r"\d+(\.\d+)?", headers.get(name, "").strip()):
            return float(headers[name]) * seconds
    try:
        return max((parsedate_to_datetime(headers["retry-after"]) - datetime.now(UTC)).total_seconds(), 0)
    except (KeyError, TypeError, ValueError):
        return None
