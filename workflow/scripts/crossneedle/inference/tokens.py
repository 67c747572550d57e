"""Text to token ids and back, the same way for every local engine."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Any

from crossneedle.config.local import LocalEntry
from crossneedle.core.errors import UserError
from crossneedle.core.hashing import digest, draw
from crossneedle.core.templates import ended_answer
from crossneedle.inference.protocol import Request
from crossneedle.store.answers import Reply

_REASONING_TAGS = ("<think>", "</think>")


@dataclass(frozen=True)
class Encoded:
    request: Request
    ids: list[int]

    def fits(self, window: int) -> bool:
        return len(self.ids) + self.request.limits.answer_budget <= window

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

    def encode(self, request: Request) -> Encoded:
        for text in (*request.context, request.question):
            self._refuse_control_tokens(text)
        if self._entry.template == "base":
            return Encoded(request, list(self._tokenizer.encode(request.text, add_special_tokens=True)))
        if not self._is_mistrals and self._tokenizer.chat_template is None:
            raise UserError(
                f"{self._entry.name} has no chat template, so it is probably a base model.\n"
                "Set `template: base` in its entry."
            )
        ids = self._tokenizer.apply_chat_template(
            [{"role": "user", "content": request.text}],
            add_generation_prompt=True,
            tokenize=True,
            return_dict=False,
            **self._entry.chat_template_kwargs,
        )
        return Encoded(request, list(ids))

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
