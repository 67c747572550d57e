"""Turn calls into token ids, and generated ids into replies, the same way for every local engine.

A margin call generates no text. It asks for the log-probabilities of its names, which are the spellings of
two candidate answers.
"""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from functools import cache, cached_property
from itertools import groupby
from pathlib import Path
from typing import Any

from crossneedle.config.local import LocalEntry
from crossneedle.domain.calls import Call, HelperPayload, MarginPayload, Message, Reply
from crossneedle.domain.errors import UserError
from crossneedle.domain.hashing import digest, draw
from crossneedle.domain.reasoning import (
    ended_answer,
    has_reasoning,
    is_unfinished,
    trailing_opener,
    visible_range,
)
from crossneedle.domain.tasks import framed
from crossneedle.inference.backends.local.name_tree import NameTree, split_where_ways_differ

# What a chat template gets for today's date. Stored answers depend on it. Llama 3.1's has this one built in.
_TODAY = date(2024, 7, 26)
_ANY_QUESTION = (Message("user", "?"),)


@dataclass(frozen=True)
class EncodedCall:
    """A call with the token ids of its prompt."""

    call: Call
    ids: list[int]
    # The tokens of each of a margin's names, as they would follow the prompt.
    names: tuple[tuple[int, ...], ...] = ()
    # Why the prompt cannot be given to the model at all.
    refusal: str | None = None

    def fits(self, window: int) -> bool:
        """Return whether the window holds the prompt with its answer budget or its longest name."""
        if self.refusal:
            return False
        return len(self.ids) + max([self.call.limits.answer_budget, *map(len, self.names)]) <= window

    def name_tree(self) -> NameTree:
        """Return a new tree of the names of a margin call."""
        at_fork = self.call.payload_as(MarginPayload).before is not None
        return NameTree(len(self.ids), self.names, exclusive=at_fork)

    @property
    def token_digest(self) -> str:
        """A digest of the prompt's token ids, which is stored to notice a changed tokenizer or template."""
        return digest(self.ids)[:16]

    def sampling_seed(self, entry: LocalEntry) -> int:
        """Return this call's own seed, so that a sampled answer does not depend on which others are asked."""
        return draw(entry.seed, self.call.key) >> 33


class Codec:
    """A model's tokenizer and chat template, which encodes calls and decodes their replies."""

    def __init__(self, tokenizer: Any, entry: LocalEntry) -> None:
        self._tokenizer = tokenizer
        self._entry = entry
        special = dict(zip(tokenizer.all_special_ids, tokenizer.all_special_tokens, strict=False))
        # Mistral's own tokenizers have neither added tokens nor a Jinja template, and yet they chat.
        self._is_mistrals = "Mistral" in type(tokenizer).__name__
        if not self._is_mistrals:
            special |= {
                number: one.content for number, one in tokenizer.added_tokens_decoder.items() if one.special
            }
        self._special = special
        self._control_texts = set(special.values())
        self._plain_texts: set[str] = set()
        self._cached_name_ids = cache(self._name_ids)
        self._check_roles = cache(self._refuse_lost_messages)
        self._last: tuple[tuple[Message, ...], list[int]] = (), []

    def encode(self, call: Call) -> EncodedCall:
        """Return the call with its prompt's token ids, and for a margin those of its names.

        It raises if a text holds a control token, or if the chat template would lose a message. A text
        that a judge or a writer reads may hold anything, so there a control token costs only that call.
        """
        try:
            for text in (*call.opening, call.question):
                self._refuse_control_tokens(text)
        except UserError as error:
            if not isinstance(call.payload, HelperPayload):
                raise
            return EncodedCall(call, [], refusal=str(error).partition("\n")[0])
        # A margin comes straight after its answer, with the same prompt.
        if self._last[0] != (messages := call.messages):
            self._last = messages, self._prompt_ids(call)
        margin = call.payload
        if not isinstance(margin, MarginPayload):
            return EncodedCall(call, self._last[1])
        if margin.before is None:
            return EncodedCall(call, self._last[1], tuple(map(self._cached_name_ids, margin.names)))
        # Tokenised with the answer's own words, since a token can span the fork.
        before = margin.before.lstrip(" ") if self._entry.template == "base" else margin.before
        common, names = split_where_ways_differ(
            [[self._name_ids(before + way) for way in own] for own in margin.ways]
        )
        return EncodedCall(call, [*self._last[1], *common], names)

    def places_of(self, call: Call, spans: Sequence[Sequence[Sequence[int]]]) -> list[list[int]] | None:
        """Return the positions of the prompt's tokens that overlap each group of character spans.

        The spans are of the last message. It returns None if the tokenizer cannot tell.
        """
        if not getattr(self._tokenizer, "is_fast", False):
            return None
        is_base, last = self._entry.template == "base", call.messages[-1].content
        text = call.text if is_base else self._as_chat(call.messages, tokenize=False)
        # A template may trim a message.
        start = text.rfind(last.strip())
        tokens = self._tokenizer(text, add_special_tokens=is_base, return_offsets_mapping=True)
        if start < 0 or tokens["input_ids"] != self._prompt_ids(call):
            return None
        start -= len(last) - len(last.lstrip())
        offsets = [(first - start, end - start) for first, end in tokens["offset_mapping"]]
        return [
            [at for at, (first, end) in enumerate(offsets) if any(first < b and a < end for a, b in group)]
            for group in spans
        ]

    def _prompt_ids(self, call: Call) -> list[int]:
        """Return the prompt's token ids: of its plain text for a base model, or else of the chat."""
        if self._entry.template == "base":
            return list(self._tokenizer.encode(call.text, add_special_tokens=True))
        if not self._is_mistrals and self._tokenizer.chat_template is None:
            raise UserError(
                f"{self._entry.name} has no chat template, so it is probably a base model.\n"
                "Set `template: base` in its entry."
            )
        if call.lead:
            self._check_roles(tuple(message._replace(content="?") for message in call.messages))
        return list(self._as_chat(call.messages, tokenize=True))

    def _refuse_lost_messages(self, messages: tuple[Message, ...]) -> None:
        """Raise if the chat template rejects these messages, or if a change to one would change no token."""
        fix = "Move its text into the user's message, or give `chat_template_kwargs` another `chat_template`."
        try:
            ids = self._as_chat(messages, tokenize=True)
        except Exception as error:  # Jinja's, or one of Mistral's own
            roles = ", ".join(message.role for message in messages)
            raise UserError(
                f"The chat template of {self._entry.name} rejects the messages {roles}: {error}\n{fix}"
            ) from None
        for index, message in enumerate(messages):
            changed = (*messages[:index], message._replace(content="Other words"), *messages[index + 1 :])
            if self._as_chat(changed, tokenize=True) == ids:
                raise UserError(
                    f"The chat template of {self._entry.name} leaves out message {index + 1}, of the role "
                    f"`{message.role}`, so the model would not see it.\n{fix}"
                )

    def _as_chat(self, messages: Sequence[Message], *, tokenize: bool) -> Any:
        """Return the messages in the chat template, ready for the answer, as token ids or as text."""
        return self._tokenizer.apply_chat_template(
            [message._asdict() for message in messages],
            add_generation_prompt=True,
            tokenize=tokenize,
            return_dict=False,
            **self._template_arguments,
        )

    @cached_property
    def _template_arguments(self) -> dict[str, Any]:
        """The entry's `chat_template_kwargs`, with a fixed date for a template that asks for today's."""
        given = self._entry.chat_template_kwargs
        template = "" if self._is_mistrals else self._tokenizer.get_chat_template(given.get("chat_template"))
        return given | {"chat_template": _with_fixed_date(template)} if "strftime_now" in template else given

    @cached_property
    def _reasoning_opener(self) -> str:
        """The tag with which the chat template itself opens a block of reasoning, or an empty text."""
        has_template = self._entry.template == "chat" and not self._is_mistrals
        return trailing_opener(self._as_chat(_ANY_QUESTION, tokenize=False)) if has_template else ""

    def _name_ids(self, name: str) -> tuple[int, ...]:
        """Return a name's token ids as they would be at the start of an answer.

        It is tokenised after the template's ending, since many tokenizers treat the start of a text apart.
        """
        if self._entry.template == "base":
            ending, name = framed("?", "base"), f" {name}"
        else:
            ending = "" if self._is_mistrals else self._as_chat(_ANY_QUESTION, tokenize=False)
        before, whole, alone = (
            tuple(self._tokenizer.encode(text, add_special_tokens=False)) if text else ()
            for text in (ending, ending + name, name)
        )
        return whole[len(before) :] if whole[: len(before)] == before else alone

    def answer_ids(self, answer: str) -> list[int]:
        """Return the tokens with which the model should give this answer, and the one that ends it."""
        self._refuse_control_tokens(answer)
        if self._reasoning_opener:
            raise UserError(
                f"The chat template of {self._entry.name} makes it reason, and the examples have no "
                "reasoning.\nSet `chat_template_kwargs: {enable_thinking: false}`, or train another model."
            )
        if self._entry.template == "base":
            return list(self._name_ids(f"{answer}\n"))
        return [*self._name_ids(answer), self._end_of_turn]

    @cached_property
    def _end_of_turn(self) -> int:
        """The token with which the chat template closes an answer, or else the tokenizer's end of text."""
        chat = [*_ANY_QUESTION, Message("assistant", "?!"), *_ANY_QUESTION]
        after = "" if self._is_mistrals else self._as_chat(chat, tokenize=False).partition("?!")[2]
        ids = self._tokenizer.encode(after, add_special_tokens=False)
        return int(ids[0] if ids and ids[0] in self._special else self._tokenizer.eos_token_id)

    def decode(self, ids: Sequence[int]) -> str:
        """Return the text of generated tokens, without special tokens except those that mark reasoning."""
        marked = "".join(
            "".join(self._special[number] for number in run) if is_special else self._plain(list(run))
            for is_special, run in groupby(ids, self._special.__contains__)
        )
        if not has_reasoning(marked):
            return self._plain(ids)
        start, end = visible_range(marked)
        if not has_reasoning(marked[end:]):
            end = len(marked)
        answer = marked[start:end]
        for number in self._special.keys() & set(ids):
            answer = answer.replace(self._special[number], "")
        return marked[:start] + answer + marked[end:]

    def _plain(self, ids: Sequence[int]) -> str:
        """Return the text of these tokens, without any special token."""
        return str(self._tokenizer.decode(list(ids), skip_special_tokens=True))

    def has_ended(self, encoded: EncodedCall, answer: Sequence[int]) -> bool:
        """Return whether a base model's stop rule ends the answer after these tokens."""
        stop = encoded.call.stop
        return stop is not None and ended_answer(self.decode(answer), stop) is not None

    def reply(
        self,
        encoded: EncodedCall,
        answer: Sequence[int],
        *,
        stopped: bool,
        cached: int | None,
        details: dict[str, Any],
    ) -> Reply:
        """Return the reply for an answer's tokens. `stopped` says that the model ended the answer itself."""
        text = self.decode(answer[:-1] if stopped and answer and answer[-1] in self._special else answer)
        if self._reasoning_opener and is_unfinished(self._reasoning_opener + text):
            text = self._reasoning_opener + text  # or nothing would show that this is reasoning
        ended = ended_answer(text, encoded.call.stop)
        return Reply(
            "ok" if ended is not None or (stopped and not is_unfinished(text)) else "cut_off",
            text if ended is None else ended,
            prompt_tokens=len(encoded.ids),
            cached_tokens=cached,
            answer_tokens=len(answer),
            details=details | {"token_digest": encoded.token_digest},
        )

    def margin_reply(self, tree: NameTree, details: dict[str, Any]) -> Reply:
        """Return the reply for a complete tree of names, or raise if a log-probability is not finite."""
        if not all(map(math.isfinite, logs := tree.log_probabilities())):
            raise UserError(
                f"{self._entry.name} computes no finite log-probability in this number type. "
                "Set `dtype: float32`."
            )
        details = details | {"log_probabilities": logs}
        return Reply("ok", prompt_tokens=tree.tokens, cached_tokens=tree.cached, details=details)

    def _refuse_control_tokens(self, text: str) -> None:
        """Raise if the text holds something that the model would read as a control token."""
        if text in self._plain_texts:
            return
        for control in self._control_texts:
            if control in text:
                raise UserError(
                    f"The text that begins {text[:50]!r} holds {control!r}, which {self._entry.name} would "
                    "read as a control token and not as text.\nRemove it from that text."
                )
        self._plain_texts.add(text)


def _with_fixed_date(template: str) -> str:
    """Return the chat template with a macro that gives a fixed date in place of today's.

    transformers lets no other function be passed for that.
    """
    codes = dict.fromkeys(re.findall(r"%[-_^]?[A-Za-z]", template))
    filled = "".join(f"|replace({code!r}, {_TODAY.strftime(code)!r})" for code in codes)
    return "{% macro strftime_now(format) %}{{ format" + filled + " }}{% endmacro %}\n" + template


def tokenizer_in(folder: Path) -> Any:
    """Load the tokenizer in a model's folder, for work that needs no weights."""
    from transformers import AutoTokenizer

    return AutoTokenizer.from_pretrained(folder, model_max_length=2**31, trust_remote_code=False)


def overflow_reply(encoded: EncodedCall, details: dict[str, Any]) -> Reply:
    """Return the reply for a call that does not fit the model's window, or whose prompt was refused."""
    if encoded.refusal:
        return Reply("refused", details=details | {"error": encoded.refusal})
    return Reply("overflow", prompt_tokens=len(encoded.ids), details=details)
