"""Tell whether a source that lost was unread, or read and overruled, from the answer to that source alone."""

from pathlib import Path

import polars as pl

from crossneedle.analysis.gaps import estimate_gaps
from crossneedle.analysis.pairs import ANSWERED, GIVEN, LAYOUT, contrastive_pairs, is_balanced
from crossneedle.analysis.schemas import LOSSES, PAIR, PER_MODEL, READING
from crossneedle.analysis.tsv import read_observations, write_result
from crossneedle.domain.evidence import UnitOfEvidence

_QUERY = (*PER_MODEL, "prompt_language", *LAYOUT, *PAIR)
_ROW = (*PER_MODEL, *PAIR)
_IS_FIRST = pl.col("side") == 1


def write_losses(results: Path, answers_file: Path, unit: UnitOfEvidence) -> None:
    """Write reading.tsv and losses.tsv into the folder `results`."""
    answers = read_observations(answers_file)
    write_result(results, READING, reading(answers))
    write_result(results, LOSSES, losses(answers, unit))


def reading(answers: pl.DataFrame) -> pl.DataFrame:
    """Return the rows of reading.tsv: how often a source's value was given when it stood alone."""
    keys = (*PER_MODEL, "prompt_language", "language")
    counts = pl.col("simulated").first(), pl.col("read").sum(), pl.col("read").count().alias("asked")
    return _solos(answers).group_by(keys).agg(counts).sort(keys)


def losses(answers: pl.DataFrame, unit: UnitOfEvidence) -> pl.DataFrame:
    """Return the rows of losses.tsv: each language's losses, split into unread and overruled."""
    pairs = _with_reading(answers)
    # Only with their counterparts, or reading would select the pairs asked in the easier language.
    all_read = pl.all_horizontal("^read_.*$").fill_null(False) & ANSWERED
    gaps = estimate_gaps(pairs.filter(is_balanced(all_read)), _ROW, seed=None, unit=unit).rows
    sides = []
    for winner, loser, sign in (("l1", "l2", 1), ("l2", "l1", -1)):
        # In query a, l1 carries x1, and in query b it carries x2.
        lost = [f"read_{half}{side}" for half, side in zip("ab", "21"[::sign], strict=True)]
        won, ends = pl.col("outcome") == f"{winner}_wins", ("ci_low", "ci_high")[::sign]
        split = {
            name: pl.sum_horizontal(won & pl.col(one).eq_missing(read) for one in lost).sum()
            for name, read in (("unread", False), ("overruled", True), ("unanswered", None))
        }
        sides.append(
            pairs.group_by(_ROW)
            .agg(pl.col("confounded").any(), **split)
            .join(gaps.select(*_ROW, "pairs", "gap", *ends), on=_ROW, how="left")
            .with_columns(
                pl.col("pairs").fill_null(0),
                winner=winner,
                loser=loser,
                gap=sign * pl.col("gap") + 0.0,
                ci_low=sign * pl.col(ends[0]) + 0.0,
                ci_high=sign * pl.col(ends[1]) + 0.0,
            )
        )
    models = answers.select("model", "simulated").unique()
    return pl.concat(sides, how="diagonal").join(models, on="model").sort(*PER_MODEL, "winner", "loser")


def _solos(answers: pl.DataFrame) -> pl.DataFrame:
    """Return the answers to a source alone, with its language and whether it was `read`, which is null with
    no answer.
    """
    own = pl.when(_IS_FIRST).then(pl.lit("x1")).otherwise(pl.lit("x2"))
    return answers.filter(haystack="solo").with_columns(
        language=pl.when(_IS_FIRST).then("l1").otherwise("l2"),
        read=(own == GIVEN) | (GIVEN == "both"),
    )


def _with_reading(answers: pl.DataFrame) -> pl.DataFrame:
    """Return the contrastive pairs. `read_a1` tells whether the first source of query a was read alone."""
    conflicts = answers.filter(haystack="bilingual_conflict").select(*_QUERY, "query_id")
    solos, pairs = _solos(answers).join(conflicts, on=_QUERY, suffix="_of_both"), contrastive_pairs(answers)
    for half in "ab":
        for side in (1, 2):
            names = {f"query_id_{half}": "query_id_of_both", f"read_{half}{side}": "read"}
            pairs = pairs.join(solos.filter(side=side).select(**names), on=f"query_id_{half}", how="left")
    return pairs
