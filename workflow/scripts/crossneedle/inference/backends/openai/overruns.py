"""What a model's replies show of a server that ignores the answer budget."""

import heapq
import threading
from collections.abc import Iterable

from crossneedle.inference.backends.openai.replies import BUDGET_SLACK
from crossneedle.inference.store.answers import Record

# A server that has been mended is trusted again after so many answers.
_REMEMBERED = 200


class Overruns:
    """Of the latest stored answers, and then of this run's. Safe to share between threads."""

    def __init__(self, stored: Iterable[Record]) -> None:
        self._adding = threading.Lock()
        self._tokens = self._counted = self._budget = 0
        self.longest = 0  # of the answers that passed their budget
        self.replies = 0
        for record in heapq.nlargest(_REMEMBERED, stored, key=lambda record: record.created_ns):
            budget = record.reply.details.get("answer_budget", record.limits.answer_budget)
            self.add(record.reply.answer_tokens, budget)
        # The server may have changed since, so stored answers earn it no trust.
        self.replies = 0

    def add(self, tokens: int | None, budget: int) -> bool:
        """Whether this is the first answer to pass its budget."""
        with self._adding:
            before = self.longest
            self.replies += 1
            if tokens is not None:
                self._tokens += tokens
                self._counted += 1
                if tokens > max(budget + BUDGET_SLACK, self.longest):
                    self.longest, self._budget = tokens, budget
            return bool(self.longest) and not before

    @property
    def usual(self) -> float:
        """An answer's mean tokens, where the budget says nothing of them; otherwise 0."""
        return self._tokens / self._counted if self.longest else 0

    def cause(self) -> str:
        return (
            f"the server ignores the answer budget. It billed {self.longest:,} tokens for an answer that was "
            f"allowed {self._budget:,}."
        )
