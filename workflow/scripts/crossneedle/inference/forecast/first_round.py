"""Word the forecast of the first round of a gate that stops early, which is the least that a run asks."""

import polars as pl

from crossneedle.inference.backends.openai.prices import usd
from crossneedle.inference.forecast.build import Forecast
from crossneedle.inference.store.spending import Spending


def describe_first_round(whole: Forecast, asked: pl.DataFrame) -> str:
    """Return a paragraph on the round in which each `model` is `asked` these `query` ids."""
    first, study = whole.limited_to(asked), whole.study
    rows, facts = first.rows(), first.queries_of(*study.models)["category"].n_unique()
    calls, stored = sum(row.queries for row in rows), sum(row.stored for row in rows)
    sentences = [
        "With `stop_early`, the figures above are the most that the study can take.",
        f"Its first round asks {facts:,} of {whole.queries['category'].n_unique():,} facts, in "
        f"{calls:,} calls, of which {stored:,} are stored.",
    ]
    if prices := [row.usd for row in rows if row.usd is not None]:
        sentences.append(f"The rest of that round costs about {usd(sum(prices))}.")
        if Spending(study.store, study.study).total() + sum(prices) > study.budget_usd:
            sentences.append("Even that is beyond `budget_usd`.")
    return " ".join(sentences)
