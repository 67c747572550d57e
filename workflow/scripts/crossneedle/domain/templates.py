"""How a question is put to a chat model and to a base model, and where a base model's answer ends."""

from typing import Literal

from crossneedle.domain.reasoning import visible_range

Template = Literal["chat", "base"]
Stop = Literal["line", "question"]

_NEXT_QUESTION = "Question:"


def framed(question: str, template: Template) -> str:
    """What follows the haystack and its blank line."""
    return question if template == "chat" else f"{_NEXT_QUESTION} {question}\n\nAnswer:"


def stop_rule(short: bool, template: Template) -> Stop | None:
    """A base model rarely stops by itself."""
    if template == "chat":
        return None
    return "line" if short else "question"


def ended_answer(text: str, stop: Stop | None) -> str | None:
    """`text` up to where `stop` ends it, or None if it has not ended.

    The rule reads the answer alone, since reasoning has line breaks and questions of its own.
    """
    if stop is None:
        return None
    start, end = visible_range(text)
    answer = text[start:end]
    first_letter = len(answer) - len(answer.lstrip())
    length = answer.find("\n", first_letter) if stop == "line" else answer.find(_NEXT_QUESTION)
    return text[: start + length] if length >= 0 else None
