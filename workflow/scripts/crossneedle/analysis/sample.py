"""Draw the answers that a user checks, and say what each checked one stands for.

An item is one text that answers one question. The strata are the question's language, our choice and who read
it. Within a stratum, items are drawn one by one, each with a chance in proportion to its number of answers.
"""

import math

import numpy as np
import polars as pl

from crossneedle.analysis.sign_flip import Floats
from crossneedle.domain.hashing import draw, uniform

SAMPLE_SIZE = 150
# Which of the two values is called x1 is arbitrary, so they are one stratum.
READING = (
    pl.col("choice").replace({"x1": "value", "x2": "value"}).fill_null("unjudged").alias("reading"),
    pl.col("chosen_by").fill_null("nobody"),
)
STRATUM = ("prompt_language", "chosen_by", "reading")
# The rules take only plain answers, so the others are drawn so many times as often.
_BEYOND_THE_RULES = 2


def draw_items(answers: pl.DataFrame, seed: int, size: int = SAMPLE_SIZE) -> list[str]:
    """Return the `id` of `size` items among `answers`, or of all if there are no more, in shuffled order.

    Languages get equal shares, and every stratum gets one item before any gets two. Within a language, a
    stratum's share grows with the root of its size, so that rare readings are checked too.
    """
    counted = answers.with_columns(READING).group_by("id", *STRATUM).agg(answers=pl.len().cast(float))
    # Our choice can depend on the sources' languages. Such an item goes by its commonest one.
    items = (
        counted.sort("id", "answers", *STRATUM)
        .group_by("id")
        .agg(pl.col(STRATUM).last(), pl.col("answers").sum())
    )
    waits = [-math.log1p(-uniform(seed, "sample", name)) for name in items["id"]]
    items = items.with_columns(wait=pl.Series(waits, dtype=pl.Float64) / pl.col("answers")).sort("wait", "id")
    boost = pl.when(chosen_by="rules").then(1).otherwise(_BEYOND_THE_RULES)
    strata = (
        items.group_by(STRATUM)
        .agg(pl.col("answers").sum())
        .with_columns(weight=boost * pl.col("answers").sqrt())
    )
    drawn = (
        items.join(strata.select(*STRATUM, "weight"), on=STRATUM, maintain_order="left")
        .sort(pl.int_range(pl.len()).over(STRATUM) / pl.col("weight"), maintain_order=True)
        .sort(pl.int_range(pl.len()).over("prompt_language"), maintain_order=True)
        .head(size)
    )
    return shuffled(drawn["id"].to_list(), seed)


def shuffled(ids: list[str], seed: int) -> list[str]:
    """Return the ids in a seeded order that tells nothing of their strata."""
    return sorted(ids, key=lambda name: draw(seed, "sheet", name))


def weighted_items(items: pl.DataFrame) -> pl.DataFrame:
    """Return the items that we gave a choice, with their strata.

    A checked item also has `stands_for`: how many of its stratum's unchecked answers it stands for.
    """
    judged = items.drop_nulls("choice").with_columns(*READING, stands_for=pl.lit(None, pl.Float64))
    parts = [judged.filter(pl.col("label").is_null())]
    for _, stratum in judged.group_by(STRATUM, maintain_order=True):
        checked = stratum.drop_nulls("label")
        own, every = (one["answers"].cast(float).to_numpy() for one in (checked, stratum))
        parts.append(checked.with_columns(stands_for=pl.Series(_shares_of_the_rest(own, every))))
    return pl.concat(parts)


def _shares_of_the_rest(drawn: Floats, sizes: Floats) -> Floats:
    """Share a stratum's other answers out among its drawn items. Both arrays have numbers of answers.

    An item of size m is drawn with a chance of about p = 1 - exp(-m t), where t makes the chances add up to
    the number drawn (Rosén's approximation). It then stands for m (1 / p - 1) other answers.
    """
    # Slow to import, and only a study with labels needs it.
    from scipy.optimize import brentq

    if len(drawn) in (0, len(sizes)):
        return np.zeros(len(drawn))
    time = brentq(lambda t: -np.expm1(-sizes * t).sum() - len(drawn), 0, math.log(len(sizes)) + 1)
    # In logarithms, since a large item's weight can be too small for a float.
    logs = np.log(drawn) - drawn * time - np.log(-np.expm1(-drawn * time))
    weights: Floats = np.exp(logs - logs.max())
    return weights * float((sizes.sum() - drawn.sum()) / weights.sum())
