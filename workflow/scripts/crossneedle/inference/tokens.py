"""Text to token ids and back, the same way for every local engine."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from itertools import groupby
from typing import Any

from crossneedle.config.local import LocalEntry
from crossneedle.core.errors import UserError
from crossneedle.core.hashing import digest, draw
from crossneedle.core.templates import ended_answer, framed
from crossneedle.inference.protocol import Request
from crossneedle.store.answers import Reply

_REASONING_TAGS = ("<think>", "</think>")


@dataclass(frozen=True)
class Encoded:
    request: Request
    ids: list[int]
    # The tokens of each of a margin's names, as they would follow the prompt.
    names: tuple[tuple[int, ...], ...] = ()

    def fits(self, window: int) -> bool:
        return len(self.ids) + max([self.request.limits.answer_budget, *map(len, self.names)]) <= window

    def sampling_seed(self, entry: LocalEntry) -> int:
        """Its own, so that a sampled answer does not depend on which others are asked."""
        return draw(entry.seed, self.request.key) >> 33


class Codec:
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
        # Scoring needs these tags to tell reasoning from the answer, even where they are special tokens.
        self._tags = {number: text for number, text in special.items() if text in _REASONING_TAGS}
        self._control_texts = set(special.values())
        self._plain_texts: set[str] = set()
        self._cached_name_ids = cache(self._name_ids)
        self._last: tuple[str | None, list[int]] = None, []

    def encode(self, request: Request) -> Encoded:
        for text in (*request.context, request.question):
            self._refuse_control_tokens(text)
        # A margin comes straight after its answer, with the same prompt.
        if self._last[0] != request.text:
            self._last = request.text, self._prompt_ids(request.text)
        return Encoded(request, self._last[1], tuple(map(self._cached_name_ids, request.names)))

    def _prompt_ids(self, text: str) -> list[int]:
        if self._entry.template == "base":
            return list(self._tokenizer.encode(text, add_special_tokens=True))
        if not self._is_mistrals and self._tokenizer.chat_template is None:
            raise UserError(
                f"{self._entry.name} has no chat template, so it is probably a base model.\n"
                "Set `template: base` in its entry."
            )
        return list(self._as_chat(text, tokenize=True))

    def _as_chat(self, text: str, *, tokenize: bool) -> Any:
        return self._tokenizer.apply_chat_template(
            [{"role": "user", "content": text}],
            add_generation_prompt=True,
            tokenize=tokenize,
            return_dict=False,
            **self._entry.chat_template_kwargs,
        )

    def _name_ids(self, name: str) -> tuple[int, ...]:
        """Tokenised after the template's ending, since many tokenizers treat the start of a text apart."""
        if self._entry.template == "base":
            ending, name = framed("?", "base"), f" {name}"
        else:
            ending = "" if self._is_mistrals else self._as_chat("?", tokenize=False)
        before, whole, alone = (
            tuple(self._tokenizer.encode(text, add_special_tokens=False)) if text else ()
            for text in (ending, ending + name, name)
        )
        return whole[len(before) :] if whole[: len(before)] == before else alone

    def decode(self, ids: Sequence[int]) -> str:
        return "".join(
            "".join(self._tags[number] for number in run)
            if is_tag
            else self._tokenizer.decode(list(run), skip_special_tokens=True)
            for is_tag, run in groupby(ids, self._tags.__contains__)
        )

    def has_ended(self, encoded: Encoded, answer: Sequence[int]) -> bool:
        """Whether a base model's stop rule ends the answer here."""
        stop = encoded.request.stop
        return stop is not None and ended_answer(self.decode(answer), stop) is not None

    def reply(
        self,
        encoded: Encoded,
        answer: Sequence[int],
        *,
        stopped: bool,
        cached: int | None,
        details: dict[str, Any],
    ) -> Reply:
        """`stopped`: the model ended the answer itself."""
        text = self.decode(answer)
        ended = ended_answer(text, encoded.request.stop)
        return Reply(
            "ok" if stopped or ended is not None else "cut_off",
            text if ended is None else ended,
            prompt_tokens=len(encoded.ids),
            cached_tokens=cached,
            answer_tokens=len(answer),
            details=details | {"token_digest": digest(encoded.ids)[:16]},
        )

    def margin_reply(
        self, logs: Sequence[float], *, tokens: int, cached: int, details: dict[str, Any]
    ) -> Reply:
        """`logs` are those of the names. `tokens` counts all that the engine was given to get them."""
        if not all(map(math.isfinite, logs)):
            raise UserError(
                f"{self._entry.name} computes no finite log-probability in this number type. "
                "Set `dtype: float32`."
            )
        details = details | {"log_probabilities": list(logs)}
        return Reply("ok", prompt_tokens=tokens, cached_tokens=cached, details=details)

    def _refuse_control_tokens(self, text: str) -> None:
        if text in self._plain_texts:
            return
        for control in self._control_texts:
            if control in text:
                raise UserError(
                    f"The text that begins {text[:50]!r} holds {control!r}, which {self._entry.name} would "
                    "read as a control token and not as text.\nRemove it from the article or needle file."
                )
        self._plain_texts.add(text)


def overflow(encoded: Encoded, details: dict[str, Any]) -> Reply:
    return Reply("overflow", prompt_tokens=len(encoded.ids), details=details)
