"""What a shard asks of a cluster. The estimates are generous: running out costs a place in the queue."""

import math
from dataclasses import dataclass

from crossneedle.inference.plans import Plan
from crossneedle.io.files import read_json

# A token costs two operations per parameter, and a parameter is two bytes: one operation per byte of weights.
# These rates are far below a card's peak, to leave room for long contexts and for decoding.
_OPERATIONS_A_SECOND_ON_GPU = 5e13
_OPERATIONS_A_SECOND_ON_CPU = 5e10
_MINUTES_TO_START = 15
_WEIGHT_BYTES_READ_A_MINUTE = 6e9
_ENGINE_MB = 6000
# Each token is held as text, and the prompts in flight as Python integers too.
_TOKENS_PER_MB = 20_000


@dataclass(frozen=True)
class ShardNeeds:
    tokens: int
    weight_bytes: int
    gpus: int

    @classmethod
    def read(cls, plan: Plan, shard: str) -> "ShardNeeds":
        weight_bytes = read_json(plan.fetched).get("weight_bytes", 0) if plan.fetched.exists() else 0
        return cls(plan.tokens(shard), weight_bytes, plan.model.entry.gpus_needed)

    def minutes(self, attempt: int) -> int:
        rate = _OPERATIONS_A_SECOND_ON_GPU * self.gpus or _OPERATIONS_A_SECOND_ON_CPU
        loading = _MINUTES_TO_START + self.weight_bytes / _WEIGHT_BYTES_READ_A_MINUTE
        return math.ceil(loading + self.tokens * self.weight_bytes / rate / 60) * attempt

    def memory_mb(self, attempt: int) -> int:
        # Weights pass through main memory on their way to a card. On a CPU they may double, as float32.
        weights = self.weight_bytes / 1e6 * (1 if self.gpus else 2.5)
        first = _ENGINE_MB * max(1, self.gpus) + weights + self.tokens / _TOKENS_PER_MB
        return math.ceil(first * (1 + attempt) / 2)
