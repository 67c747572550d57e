"""Notice a server whose window is narrower than the declared one.

Overflow is stored against the declared window, so widening the server's would not mend it.
"""

from crossneedle.domain.calls import Call, Limits, Reply
from crossneedle.domain.errors import UserError
from crossneedle.inference.backends.openai import estimates
from crossneedle.inference.store.spending import new_id

# One token in any vocabulary.
_FILLER = " the"
_LEAST_MARGIN = 400
_MARGIN_SHARE = 0.05


class NarrowWindow(UserError):
    def __init__(self, model_id: str, declared: int, evidence: str) -> None:
        super().__init__(
            f"{model_id}: `max_model_len` is {declared:,}, but {evidence}.\n"
            "Lower it in the model's entry, or start the server with a longer window."
        )


def room_in(window: int) -> int:
    """The tokens that clearly fit, beside whatever a chat template adds."""
    return window - max(_LEAST_MARGIN, int(_MARGIN_SHARE * window))


def clearly_fits(request: Call, window: int) -> bool:
    """With any tokenizer."""
    return estimates.of_prompt(estimates.most, request) + request.limits.answer_budget <= room_in(window)


def filling(window: int) -> Call:
    """A prompt that clearly fits and leaves little room, behind a first line that no cache holds."""
    return Call("", (f"{new_id()[:6]}\n",), _FILLER * room_in(window), Limits(0, None))


def servers_doing(reply: Reply, limits: Limits) -> str | None:
    """What the server did to a prompt that it does not count as too long for the declared window."""
    if reply.status != "overflow" or not limits.window:
        return None
    if reply.prompt_tokens is None:
        return f"the server rejects a prompt within that length: {reply.details.get('error')}"
    if reply.prompt_tokens + limits.answer_budget <= limits.window:
        return f"the server cuts a prompt within that length, to {reply.prompt_tokens:,} tokens"
    return None
