"""Count a model's prompt tokens piece by piece, so that each article is tokenised once."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache

from crossneedle.config.api import ApiEntry
from crossneedle.config.local import LocalEntry
from crossneedle.inference.api import estimates
from crossneedle.inference.api.prices import listed_window
from crossneedle.inference.hub import model_folder
from crossneedle.inference.protocol import Model, Request, in_prefix_order
from crossneedle.inference.tokens import Codec
from crossneedle.store.answers import Limits

_SIMULATED_BYTES_PER_TOKEN = 4
_PROMPTS_CHECKED = 4
# A piece is counted between these, since its edges are tokenised by what stands beside them.
_BEFORE, _AFTER = "Text.\n\n", "Text"


@dataclass(frozen=True)
class TokenCounter:
    piece: Callable[[str], float]
    question: Callable[[str], float]  # with all that the template adds
    window: int | None
    # Tokenises a prompt whole. None for an estimate.
    whole: Callable[[Request], int] | None = None
    note: str | None = None

    def prompts(self, requests: Sequence[Request]) -> list[int]:
        counts = []
        context: tuple[str, ...] = ()
        opening = 0.0
        for request in requests:
            if request.context is not context:
                context, opening = request.context, sum(map(self.piece, request.context))
            counts.append(math.ceil(opening + self.question(request.question)))
        return counts

    def tree(self, requests: Sequence[Request]) -> int:
        """The tokens to compute when each run of opening articles is computed once."""
        total = 0.0
        before: tuple[str, ...] = ()
        for request in in_prefix_order(requests):
            if request.context is not before:
                differing = (
                    n for n, (a, b) in enumerate(zip(before, request.context, strict=False)) if a != b
                )
                total += sum(map(self.piece, request.context[next(differing, len(before)) :]))
                before = request.context
            total += self.question(request.question) + sum(map(self.piece, request.names))
        return math.ceil(total)

    def is_exact(self, requests: Sequence[Request]) -> bool:
        """Whether the pieces add up to the whole, on a few prompts."""
        sample = requests[:: math.ceil(len(requests) / _PROMPTS_CHECKED)]
        return self.whole is not None and list(map(self.whole, sample)) == self.prompts(sample)


def estimating(window: int | None, note: str | None = None) -> TokenCounter:
    return TokenCounter(
        estimates.likely, lambda text: estimates.likely(text) + estimates.USUAL_TEMPLATE, window, note=note
    )


def counter_for(model: Model) -> TokenCounter:
    entry = model.entry
    if isinstance(entry, ApiEntry):
        return estimating(entry.max_model_len or listed_window(entry))
    if not isinstance(entry, LocalEntry):
        return TokenCounter(
            _simulated, _simulated, entry.max_model_len, note="A simulated reader, not a model."
        )
    # With no revision the hub has been asked already, and did not give the model.
    if model.identity.revision is not None:
        try:
            return _with_tokenizer(model, entry)
        except Exception:  # A plan is worth having whatever keeps a tokenizer from loading.
            pass
    note = "Its tokenizer cannot be had here (gated, or no network), and may need far more tokens."
    return estimating(entry.max_model_len, note)


def _simulated(text: str) -> float:
    return estimates.most(text) / _SIMULATED_BYTES_PER_TOKEN


def _with_tokenizer(model: Model, entry: LocalEntry) -> TokenCounter:
    folder = model_folder(entry, model.identity.revision, weights=False)
    from transformers import AutoConfig, AutoTokenizer

    from crossneedle.inference.backends.loading import rope_overrides

    tokenizer = AutoTokenizer.from_pretrained(folder, model_max_length=2**31)
    config = AutoConfig.from_pretrained(folder).get_text_config()
    own = getattr(config, "max_position_embeddings", None)
    window = entry.max_model_len or rope_overrides(config, entry).get("max_position_embeddings", own)
    codec = Codec(tokenizer, entry)

    def plain(text: str) -> int:
        return len(tokenizer.encode(text, add_special_tokens=False))

    def whole(request: Request) -> int:
        return len(codec.encode(request).ids)

    edges = plain(_BEFORE + _AFTER)

    @cache
    def piece(text: str) -> int:
        return plain(_BEFORE + text + _AFTER) - edges

    @cache
    def question(text: str) -> int:
        return whole(Request("", (_BEFORE,), text, Limits(0, None))) - piece(_BEFORE)

    question(_AFTER)  # fails here if the model has no template
    return TokenCounter(piece, question, window, whole)
