"""What packing changes in a finished study of one model, size and language pair, such as granite-packing."""

import argparse
import sys
from pathlib import Path

import numpy as np
import polars as pl

from crossneedle.analysis.pairs import contrastive_pairs
from crossneedle.analysis.tallies import NET_ANSWERS
from crossneedle.analysis.tsv import read_result
from crossneedle.design.study import Design
from crossneedle.domain.factors import PACKING
from crossneedle.scoring.answers import Scorers

sys.path.append(str(Path(__file__).resolve().parents[1] / "tests"))
from support.conflict_calibration import pack_sums, shared_correlation

_RESAMPLES = 2000


def taking_anothers(answers: pl.DataFrame, mates: dict[str, set[str]], scorers: Scorers) -> int:
    """The answers that name neither of their own values, and one of a conflict that they are packed with."""
    values = {name: pair for name, *pair in answers.select("category", "x1", "x2").iter_rows()}
    return sum(
        any(scorers.of(mate).outcome(response, *values[mate]) != "none" for mate in mates[conflict])
        for conflict, response in answers.filter(outcome="none").select("category", "response").iter_rows()
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("results", type=Path)
    results = parser.parse_args().results
    answers = pl.read_parquet(results / "answers.parquet")
    scorers = Scorers(Design.load(results / "work" / "design.json").experiment, {})
    packs = answers.drop_nulls("pack").group_by("pack").agg(pl.col("category").unique())["category"]
    mates = {one: set(pack) - {one} for pack in packs for one in pack}
    claims, variances = read_result(results, "tables/claims.tsv"), {}
    for level in sorted(answers[PACKING.name].unique()):
        own = answers.filter(pl.col(PACKING.name) == level)
        claim = claims.filter(pl.col(PACKING.name) == level).row(0, named=True)
        pairs = contrastive_pairs(own).filter("balanced")
        net = NET_ANSWERS - claim["gap"] * pl.col("with_value")
        residual = pairs.group_by("cluster").agg(net=net.sum())["net"].to_numpy()
        variances[level] = (residual**2).sum() / claim["with_value"] ** 2 * (claim["design_effect"] or 1)
        print(f"Packs of at most {level}, {own['size_reached'].mean():.0f} words on average:")
        print(
            "  {l1} {l1_wins} : {l2} {l2_wins}, gap {gap:.2f} ({ci_low:.2f} to {ci_high:.2f})".format(**claim)
        )
        print(f"  standard error {variances[level] ** 0.5:.3f}, design effect {claim['design_effect']}")
        print(f"  variance over that unpacked: {variances[level] / variances[1]:.2f}")
        print(f"  of {len(own)} answers, {own['outcome'].is_in(['x1', 'x2', 'both']).sum()} name a value,")
        # Unpacked, the other conflicts are absent, so this is what chance gives.
        print(f"  and {taking_anothers(own, mates, scorers)} only that of a conflict of the same pack")
        if level > 1:
            sums, random = pack_sums(pairs), np.random.default_rng(1)
            drawn = [
                shared_correlation(sums[random.integers(len(sums), size=len(sums))])
                for _ in range(_RESAMPLES)
            ]
            low, high = np.nanquantile(drawn, [0.025, 0.975])
            print(f"  correlation in a haystack {shared_correlation(sums):.3f} ({low:.3f} to {high:.3f})")
    print(read_result(results, "tables/contrasts.tsv").filter(factor=PACKING.name).write_csv(separator="\t"))


if __name__ == "__main__":
    main()
