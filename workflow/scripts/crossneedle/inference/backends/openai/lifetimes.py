"""Whether a hosted model is still served, and which model follows it."""

import re
from contextlib import suppress
from datetime import UTC, date, datetime

from crossneedle.domain.errors import UserError
from crossneedle.io.notices import notice

_DEPRECATIONS = "https://developers.openai.com/api/docs/deprecations"
# From that page, for when the API gives no date, as for a model that it no longer lists.
_RETIRED = {
    "gpt-5-mini": (date(2026, 12, 11), "gpt-6.1-terra"),
    "gpt-5-nano": (date(2026, 12, 11), "gpt-6-luna"),
}


def _retirement(name: str) -> tuple[date | None, str | None]:
    return _RETIRED.get(re.sub(r"-\d{4}-\d\d-\d\d$", "", name), (None, None))


def shutdown_problem(name: str, announced: date | None = None) -> str | None:
    day = announced or _retirement(name)[0]
    if day is None or day > datetime.now(UTC).date():
        return None
    return f"{name} was shut down on {day}. Only its stored answers can be used.\n{_advice(name)}"


def check_lifetime(name: str, announced: object) -> None:
    """`announced` is the `shutdown_date` that the API gives."""
    day = None
    with suppress(ValueError):
        day = date.fromisoformat(str(announced)[:10])
    if problem := shutdown_problem(name, day):
        raise UserError(problem)
    if day is not None:
        notice(f"{name} will be shut down on {day}. {_advice(name)}")


def _advice(name: str) -> str:
    successor = _retirement(name)[1]
    return f"Its successor is {successor}." if successor else f"{_DEPRECATIONS} names its successor."
