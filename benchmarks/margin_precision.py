"""In a finished study with a margin: how often it agrees with the answer, and what it gains over the wins."""

import argparse
from pathlib import Path

import polars as pl

from crossneedle.analysis.pairs import ANSWERED, NET_WIN, contrastive_pairs
from crossneedle.analysis.schemas import PAIR, PER_MODEL


def squared_z(pairs: pl.DataFrame, value: pl.Expr) -> float:
    """The clusters' mean over its standard error, squared and summed over the language pairs."""
    means, d = pairs.group_by(*PAIR, "cluster").agg(d=value.mean()), pl.col("d")
    return float(means.group_by(PAIR).agg(z=(d.mean() ** 2 / (d.var() / pl.len())).fill_nan(0))["z"].sum())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("results", type=Path)
    answers = pl.read_parquet(parser.parse_args().results / "answers.parquet")
    for condition, own in answers.group_by(PER_MODEL, maintain_order=True):
        named = own.filter(pl.col("outcome").is_in(["x1", "x2"]), pl.col("x1") != pl.col("x2"))
        measured = named.drop_nulls("margin")
        agreeing = ((measured["margin"] > 0) == (measured["outcome"] == "x1")).sum()
        print(*condition)
        print(f"  {len(named)} answers name one value, {len(measured)} have a margin, and {agreeing} agree.")
        print(f"  There the two values hold {measured['name_probability'].mean():.1%} of the probability.")
        pairs = contrastive_pairs(own).filter(ANSWERED)
        margins, wins = squared_z(pairs, pl.col("preference")), squared_z(pairs, NET_WIN)
        print(f"  Squared z by cluster: margin {margins:.1f}, wins {wins:.1f}, gain {margins / wins:.2f}")


if __name__ == "__main__":
    main()
