"""Simulated studies whose every true label is known, on which to measure the agreement's interval."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from crossneedle.analysis.agreement import agreement
from crossneedle.analysis.sample import draw_items

# Who reads an item and how, with the share of such items.
_READINGS = {("rules", "x1"): 0.6, ("rules", "none"): 0.05, ("judge", "x1"): 0.25, ("judge", "open"): 0.1}


@dataclass(frozen=True)
class Reader:
    """Our reading, which is wrong for the shares `rules` and `judge` of the items that they read."""

    rules: float
    judge: float
    # The share of the sheet that the user labels.
    filled: float = 1.0
    # Of the logarithm of an item's number of answers.
    spread: float = 0.7
    # Only the items that are `common`, or only those that are `rare`, can be wrong.
    errs_on: str | None = None
    items: int = 300
    drawn: int = 50

    def studies(self, count):
        """Return agreement.tsv with the `truth`, for so many studies. Each stands as a language."""
        random, total = np.random.default_rng(1), count * self.items
        by, choice = np.array(list(_READINGS))[random.choice(4, total, p=list(_READINGS.values()))].T
        sizes = np.ceil(random.lognormal(0.5, self.spread, total)).astype(int)
        can_err = {None: True, "common": sizes > 4, "rare": sizes <= 2}[self.errs_on]
        is_wrong = can_err & (random.random(total) < np.where(by == "rules", self.rules, self.judge))
        items = pl.DataFrame(
            {
                "id": np.arange(total).astype(str),
                "prompt_language": (np.arange(total) % count).astype(str),
                "chosen_by": by,
                "choice": choice,
                "answers": sizes,
                "true": np.where(is_wrong, "x2", choice),
                "simulated": True,
            }
        )
        sheet = draw_items(items[np.repeat(range(total), sizes)], seed=1, size=count * self.drawn)
        labelled = pl.col("id").is_in(sheet[: round(self.filled * len(sheet))])
        right = pl.col("answers").filter(pl.col("true") == pl.col("choice")).sum() / pl.col("answers").sum()
        truth = items.group_by(language="prompt_language").agg(truth=right.round(4))
        return agreement(items.with_columns(label=pl.when(labelled).then("true"))).join(truth, on="language")
