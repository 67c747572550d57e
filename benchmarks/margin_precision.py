"""The summed squared z of the margin, against that of the win counts, on the demonstration's 240 pairs."""

import argparse
import tempfile
from pathlib import Path

import polars as pl
from harness import answers_in, run_study

from crossneedle.tables.pairs import NET_WIN, contrastive_pairs


def squared_z(pairs: pl.DataFrame, value: pl.Expr, unit: list[str]) -> pl.DataFrame:
    """For each language pair: the mean over `unit` against its standard error, and the claims' statistic."""
    sums = pairs.group_by("l1", "l2", *unit).agg(d=value.sum().cast(float))
    d = pl.col("d")
    return sums.group_by("l1", "l2").agg(
        t=(d.mean() ** 2 / (d.var() / pl.len())).fill_nan(0), flips=(d.sum() ** 2 / (d**2).sum()).fill_nan(0)
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", default="smollm2-135m", help="an id of the catalogue")
    parser.add_argument("--store", type=Path, help="a store that may already hold some of the answers")
    chosen = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        settings = {
            "corpus": {"source": "starter"},
            "store": (chosen.store or Path(scratch, "store")).absolute(),
            "prompt_languages": ["eng"],
            "sizes": [100],
            "haystacks": ["bilingual_conflict"],
            "margin": True,
            "models": [chosen.model],
        }
        run_study(Path(scratch), settings, "answers")
        pairs = contrastive_pairs(answers_in(Path(scratch)))
    answered = pairs.filter(pl.col("outcome") != "unanswered")
    won = answered.select(NET_WIN.abs().sum()).item()
    print(f"{len(answered)} of {len(pairs)} pairs were answered, and {won} of those were won by a language.")
    print(f"The two names hold {answered['name_probability'].mean():.1%} of the probability.")
    for name, unit in {"pair": ["query_id_a"], "cluster": ["cluster"]}.items():
        wins, margins = (squared_z(answered, value, unit) for value in (NET_WIN, pl.col("preference")))
        for label, column in {
            "mean over its standard error": "t",
            "sum over its root sum of squares": "flips",
        }.items():
            ours, theirs = margins[column].sum(), wins[column].sum()
            print(f"By {name}, {label}: margin {ours:.1f}, wins {theirs:.1f}, gain {ours / theirs:.2f}")


if __name__ == "__main__":
    main()
