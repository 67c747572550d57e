"""Count a model's prompt tokens piece by piece, so that each article is tokenised once."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import groupby

from crossneedle.domain.calls import Call, Message
from crossneedle.inference.backends.openai import estimates
from crossneedle.inference.protocol import unshared_pieces

_PROMPTS_CHECKED = 4


@dataclass(frozen=True)
class TokenCounter:
    """A counter of one model's prompt tokens, from functions that count or estimate each part of a prompt."""

    piece: Callable[[str], float]
    question: Callable[[str], float]  # with all that the template adds
    window: int | None
    # Tokenises a prompt whole. None for an estimate.
    whole: Callable[[Call], int] | None = None
    note: str | None = None
    # What the template adds for these messages, beside their texts.
    lead: Callable[[tuple[Message, ...]], float] = lambda lead: estimates.USUAL_PER_MESSAGE * len(lead)

    def prompts(self, calls: Sequence[Call]) -> list[int]:
        """Return the tokens in each call's prompt."""
        counts = []
        for (lead, _), group in groupby(calls, lambda call: call.shared):
            sharing = list(group)
            opening = self.lead(lead) + sum(map(self.piece, sharing[0].opening))
            counts += [math.ceil(opening + self.question(call.question)) for call in sharing]
        return counts

    def tree(self, calls: Sequence[Call]) -> int:
        """Return the tokens to compute for all calls, when each shared prefix is computed once."""
        leads = sum(map(self.lead, {call.lead for call in calls}))
        questions = sum(self.question(call.question) for call in calls)
        return math.ceil(leads + sum(map(self.piece, unshared_pieces(calls))) + questions)

    def is_exact(self, calls: Sequence[Call]) -> bool:
        """Tell whether the counts by piece equal those of the whole prompts, on a sample of the calls."""
        sample = calls[:: math.ceil(len(calls) / _PROMPTS_CHECKED)]
        return self.whole is not None and list(map(self.whole, sample)) == self.prompts(sample)


def estimating(window: int | None, note: str | None = None) -> TokenCounter:
    """Return a counter that estimates tokens from the text's script, with no tokenizer."""
    return TokenCounter(
        estimates.likely, lambda text: estimates.likely(text) + estimates.USUAL_TEMPLATE, window, note=note
    )
