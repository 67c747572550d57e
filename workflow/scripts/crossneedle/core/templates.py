"""How a question is put to a chat model and to a base model, and where a base model's answer ends."""

from typing import Literal

Template = Literal["chat", "base"]
Stop = Literal["line", "question"]

_NEXT_QUESTION = "Question:"


def framed(question: str, template: Template) -> str:
    """What follows the haystack and its blank line."""
    return question if template == "chat" else f"{_NEXT_QUESTION} {question}\n\nAnswer:"


def stop_rule(prompt: str, template: Template) -> Stop | None:
    """A base model rarely stops by itself."""
    if template == "chat":
        return None
    return "line" if prompt == "name_only" else "question"


def ended_answer(text: str, stop: Stop | None) -> str | None:
    """`text` up to where `stop` ends it, or None if it has not ended."""
    if stop is None:
        return None
    first_letter = len(text) - len(text.lstrip())
    end = text.find("\n", first_letter) if stop == "line" else text.find(_NEXT_QUESTION)
    return text[:end] if end >= 0 else None
