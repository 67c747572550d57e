"""How a trial is put to a model: the prompt around its documents, and the strategy that asks it."""

import hashlib
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import lru_cache

from crossneedle.domain.calls import Message, prompt_digest
from crossneedle.domain.strategies import DIRECT, Strategy
from crossneedle.domain.trials import BLANK_LINE, Document
from crossneedle.domain.vocabulary import QUESTION_LABEL, Stop, Template

QUESTION, DOCUMENTS = "{question}", "{documents}"
# `{{word}}` is the text `{word}`.
FIELD = re.compile(r"\{(\{\w+\})\}|\{(\w+)\}")


def filled(template: str, **fields: str) -> str:
    """Return `template` with its fields filled in. Braces in what is filled in stay text."""
    return FIELD.sub(lambda found: found[1] or fields.get(found[2], found[0]), template)


def framed(question: str, template: Template) -> str:
    """Return the question as it follows the haystack. For a base model it has "Question:" and "Answer:"."""
    return question if template == "chat" else f"{QUESTION_LABEL} {question}\n\nAnswer:"


def stop_rule(short: bool, template: Template) -> Stop | None:
    """Return where to end an answer. Only a base model needs that, since it rarely stops by itself."""
    if template == "chat":
        return None
    return "line" if short else "question"


@dataclass(frozen=True)
class Prompt:
    """A rendered prompt: the messages of `lead`, and then a user message of `context` and `ending`."""

    lead: tuple[Message, ...]
    context: tuple[str, ...]
    ending: str

    @property
    def messages(self) -> tuple[Message, ...]:
        """Return all of its messages, as a chat model gets them."""
        return (*self.lead, Message("user", "".join(self.context) + self.ending))

    @property
    def digest(self) -> str:
        """Return the digest by which a stored answer to it is found."""
        hashed = _hash_state(self.context).copy()
        hashed.update(self.ending.encode())
        return prompt_digest(self.lead, hashed.hexdigest())


@dataclass(frozen=True)
class Task:
    """The wording of a prompt in one language, and the strategy that asks it."""

    # The question with its instruction. It holds QUESTION once.
    template: str = QUESTION
    # The messages before the one that holds the haystack.
    lead: tuple[Message, ...] = ()
    # It asks for a few words on one line.
    short: bool = field(default=False, compare=False)
    # A user's own templates, for each document and for the whole of the last message.
    document: str | None = None
    user: str | None = None
    strategy: Strategy = DIRECT

    def ask(self, question: str) -> str:
        """Return the question with the task's instruction."""
        return self.template.replace(QUESTION, question, 1)

    def prompt(self, question: str, documents: Sequence[Document], template: Template = "chat") -> Prompt:
        """Render the prompt that asks `question` about `documents`."""
        if self.document is None:
            pieces = [_wrap_document("{text}", 0, one) if one.label else one.text for one in documents]
        else:
            pieces = [
                _wrap_document(self.document, number, one) for number, one in enumerate(documents, start=1)
            ]
        if self.user is None:
            return Prompt(self.lead, tuple(pieces), framed(self.ask(question), template))
        place = next(found for found in FIELD.finditer(self.user) if found[0] == DOCUMENTS)
        before, after = (
            filled(text, question=question) for text in (self.user[: place.start()], self.user[place.end() :])
        )
        if not pieces:
            return Prompt(self.lead, (), before + after)
        ending = after.lstrip()
        # White space joins the piece before it, as it does in a tokenizer.
        pieces[-1] = pieces[-1].removesuffix(BLANK_LINE) + after.removesuffix(ending)
        return Prompt(self.lead, (*filter(None, [before]), *pieces), ending)


@lru_cache(maxsize=2**14)
def _wrap_document(template: str, number: int, document: Document) -> str:
    """Return a document in the template for documents, with its label and a blank line after it."""
    fields = {"number": str(number), "language": document.language, "label": document.label}
    # Where the template has no place for a label, it takes a line before the text.
    line = f"[{document.label}]\n" if document.label and "{label}" not in template else ""
    return filled(template, text=line + document.body, **fields) + BLANK_LINE


@lru_cache(maxsize=256)
def _hash_state(context: tuple[str, ...]) -> "hashlib._Hash":
    """Return the SHA-256 state after `context`, so that prompts which share it hash it once."""
    return hashlib.sha256("".join(context).encode())
