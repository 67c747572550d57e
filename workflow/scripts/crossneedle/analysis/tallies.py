"""Make the tables that count answers and test nothing."""

import polars as pl

from crossneedle.analysis.pairs import ANSWERED, CELL, GIVEN, IS_LOST, IS_UNJUDGED, MIRRORS, tally
from crossneedle.analysis.schemas import PAIR, PER_MODEL
from crossneedle.domain.reasoning import visible_text
from crossneedle.domain.vocabulary import STATUSES

# Of a row of claims.tsv: 1 if it leans to l1, and -1 if to l2. Imported and confounded rows have only wins.
LEAN = pl.coalesce("gap", "net_wins").sign()
# Of a contrastive pair: its answers that follow l1, less those that follow l2.
NET_ANSWERS = pl.col("l1_followed") - pl.col("l2_followed")

_OK = pl.col("status") == "ok"
_ONE_NAME = _OK & pl.col("outcome").is_in(["x1", "x2"])
_CONFLICT = pl.col("x1") != pl.col("x2")
_BILINGUAL = pl.col("l1") != pl.col("l2")
MOST_ROWS = 1000
MOST_CHARACTERS = 300
IS_UNMATCHED = (pl.col("status") == "ok") & (pl.col("outcome") == "none")


def outcomes(answers: pl.DataFrame) -> pl.DataFrame:
    """Count the answers to conflicting sources by which values they mention and what they choose."""
    haystacks = pl.when(_BILINGUAL).then(pl.lit("bilingual")).otherwise(pl.lit("monolingual"))
    return (
        answers.filter(_CONFLICT)
        .with_columns(outcome=pl.when(_OK).then("outcome"))
        .group_by(*PER_MODEL, haystacks=haystacks)
        .agg(
            *tally("outcome", "both", "none"),
            *tally("choice", "open"),
            one=_ONE_NAME.sum(),
            unanswered=(~_OK).sum(),
            with_value=(~IS_LOST).sum(),
            unjudged=IS_UNJUDGED.sum(),
        )
    )


def control_retrieval(answers: pl.DataFrame) -> pl.DataFrame:
    """Count the right answers where the sources agree and share a language, by both languages."""
    return (
        answers.filter(~_CONFLICT & ~_BILINGUAL)
        .group_by(*PER_MODEL, "prompt_language", language="l1")
        .agg(retrieved=(_OK & (GIVEN != "none")).sum(), asked=_OK.sum(), unanswered=(~_OK).sum())
    )


def wins_by_category(pairs: pl.DataFrame) -> pl.DataFrame:
    """Count each language pair's wins for each fact, or for each of the paper's categories."""
    return pairs.group_by(*PER_MODEL, "category", *PAIR).agg(
        *tally("outcome", "l1_wins", "l2_wins"), pairs=pl.len()
    )


def wins_by_cluster(pairs: pl.DataFrame) -> pl.DataFrame:
    """Count each language pair's wins in each cluster, by which side's language the question was in.

    A pair is left out if its mirror, the layout with the two values exchanged, went unanswered. The mirror
    would have cancelled a preference for the majority language.
    """
    language = pl.col("prompt_language")
    asked_in = (
        pl.when(language == pl.col("l1"))
        .then(pl.lit("l1"))
        .when(language == pl.col("l2"))
        .then(pl.lit("l2"))
        .otherwise(pl.lit("other"))
    )
    return (
        pairs.filter(ANSWERED.all().over(*CELL, *MIRRORS))
        .group_by(*PER_MODEL, *PAIR, "cluster", asked_in=asked_in)
        .agg(tally("outcome", "l1_wins", "l2_wins"))
    )


def wins_by_position(answers: pl.DataFrame) -> pl.DataFrame:
    """Count how often a language is followed, by the order and the depth of its source.

    It counts answers rather than pairs, because a language that wins a pair has stood in both places.
    """
    decided = answers.filter(_CONFLICT & _BILINGUAL & _OK & pl.col("choice").is_in(["x1", "x2"]))

    def needles(own: int, other: int) -> pl.DataFrame:
        position = pl.col(f"position{own}")
        return decided.select(
            *PER_MODEL,
            language=f"l{own}",
            order=pl.when(position < pl.col(f"position{other}"))
            .then(pl.lit("first"))
            .otherwise(pl.lit("second")),
            # Size 0 is the two sources alone.
            depth=pl.when(pl.col("size") == 0)
            .then(None)
            .when(position < 1 / 3)
            .then(pl.lit("early"))
            .when(position < 2 / 3)
            .then(pl.lit("middle"))
            .otherwise(pl.lit("late")),
            given=pl.col("choice") == f"x{own}",
        )

    return (
        pl.concat([needles(1, 2), needles(2, 1)])
        .group_by(*PER_MODEL, "language", "order", "depth")
        .agg(wins=pl.col("given").sum(), answers=pl.len())
    )


def statuses_by_language(answers: pl.DataFrame) -> pl.DataFrame:
    """Count the queries of each status, by the language of their sources and of their question."""

    def in_role(queries: pl.DataFrame, role: str, column: str) -> pl.DataFrame:
        return queries.select(*PER_MODEL, "status", role=pl.lit(role), language=column)

    roles = [
        in_role(answers, "haystack", "l1"),
        in_role(answers.filter(_BILINGUAL), "haystack", "l2"),
        in_role(answers, "prompt", "prompt_language"),
    ]
    return (
        pl.concat(roles)
        .group_by(*PER_MODEL, "role", "language")
        .agg(*tally("status", *STATUSES), queries=pl.len())
    )


def unmatched(answers: pl.DataFrame) -> pl.DataFrame:
    """Return the most frequent answers that matched neither value, among which a missing spelling shows.

    They are counted over all models, conditions and orders of the two values.
    """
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
    """Return an answer on one line, without its reasoning, and cut short if it is long."""
    line = " ".join(visible_text(response).split())
    return line if len(line) <= MOST_CHARACTERS else f"{line[: MOST_CHARACTERS - 1]}…"


def both_directions(counts: pl.DataFrame) -> pl.DataFrame:
    """Return each row of a language pair twice, with either language as `winner`."""
    directions = [
        counts.rename({one: "winner", other: "loser", f"{one}_wins": "wins", f"{other}_wins": "losses"})
        for one, other in (("l1", "l2"), ("l2", "l1"))
    ]
    return pl.concat(directions, how="diagonal")
