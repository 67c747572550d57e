"""The answers that gave neither value, among which a missing spelling shows."""

import polars as pl

from crossneedle.domain.reasoning import visible_text

MOST_ROWS = 1000
MOST_CHARACTERS = 300
IS_UNMATCHED = (pl.col("status") == "ok") & (pl.col("outcome") == "none")


def unmatched(answers: pl.DataFrame) -> pl.DataFrame:
    """The most frequent first, over all models, conditions and orders of the two values."""
    found = answers.filter(IS_UNMATCHED)
    shown = {text: _shown(text) for text in found["response"].unique().drop_nulls()}
    return (
        found.group_by(
            "category",
            x1=pl.min_horizontal("x1", "x2"),
            x2=pl.max_horizontal("x1", "x2"),
            response=pl.col("response").replace(shown),
        )
        .agg(pl.col("query_id").min(), pl.col("simulated").any(), answers=pl.len().cast(pl.Int64))
        .sort(-pl.col("answers"), "category", "x1", "x2", "response")
        .head(MOST_ROWS)
    )


def _shown(response: str) -> str:
    line = " ".join(visible_text(response).split())
    return line if len(line) <= MOST_CHARACTERS else f"{line[: MOST_CHARACTERS - 1]}…"
