"""On simulated data: how well a sparse design ranks 24 languages, and how long 128 take to fit."""

import argparse
import tempfile
from pathlib import Path

import numpy as np
import polars as pl
from harness import ntrex_corpus, run_study
from scipy.special import expit
from scipy.stats import spearmanr

from crossneedle.analysis.tsv import read_result
from crossneedle.config.pairs import sparse_pairs
from crossneedle.corpus.ntrex import DOCUMENTS, all_files

_SPAN = 3.0
_HABITS = {"prompt_language": 1.5, "first_needle": 1.5, "shared_noise": 0.5, "both": 0.02, "none": 0.03}


def planted(languages: list[str], seed: int) -> dict[str, float]:
    strengths = np.random.default_rng(seed).permutation(np.linspace(-_SPAN / 2, _SPAN / 2, len(languages)))
    return dict(zip(languages, strengths.tolist(), strict=True))


def judged(folder: Path, truth: dict[str, float]) -> str:
    results = folder / "results" / "study"
    ranking = read_result(results, "posteriors/ranking.tsv")
    true = ranking["language"].replace_strict(truth)
    covered = true.is_between(ranking["ci_low"], ranking["ci_high"]).sum()
    fit = read_result(results, "posteriors/diagnostics.tsv").filter(fit="ranking").row(0, named=True)
    return (
        f"rank correlation {spearmanr(ranking['median'], true).statistic:.3f}, "
        f"{covered} of {len(ranking)} covered, passed {fit['passed']} at attempt {fit['attempts']} "
        f"(R-hat {fit['rhat']:.4f}, ESS {fit['ess_bulk']:.0f})"
    )


def sparse(chosen: argparse.Namespace) -> None:
    languages = sorted(tag for tag, file in all_files().items() if file.sha256 and tag != DOCUMENTS)
    for seed in range(1, chosen.seeds + 1):
        truth = planted(languages, seed)
        settings = {
            "corpus": ntrex_corpus(chosen.ntrex),
            "seed": seed,
            "languages": languages,
            "pairs": {"per_language": 4},
            "prompt_languages": "pair",
            "replicates": 3,
            "haystacks": ["bilingual_conflict"],
            "models": ["reader"],
            "model_catalog": {"reader": {"backend": "simulated", "reader": {"languages": truth, **_HABITS}}},
        }
        with tempfile.TemporaryDirectory() as scratch:
            seconds = run_study(Path(scratch), settings, "posteriors").seconds
            print(f"Seed {seed}: {judged(Path(scratch), truth)}, {seconds:.0f} s", flush=True)


def many(chosen: argparse.Namespace) -> None:
    languages = sorted(all_files().keys() - {DOCUMENTS})[:128]
    truth, random = planted(languages, 1), np.random.default_rng(1)
    rows = []
    for l1, l2 in sparse_pairs(languages, chosen.partners, 1):
        for asked, pull in ((l1, 1.5), (l2, -1.5)):
            # Of 72 contrastive pairs, as with three replicates.
            decisive = random.binomial(72, 0.4)
            wins = random.binomial(decisive, expit(truth[l1] - truth[l2] + pull))
            rows.append(("simulated", 1000, asked, l1, l2, wins, decisive - wins, True))
    columns = ["model", "size", "prompt_language", "l1", "l2", "l1_wins", "l2_wins", "simulated"]
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        pl.DataFrame(rows, columns, orient="row").write_csv(folder / "cells.tsv", separator="\t")
        seconds = run_study(folder, {"counts": ["cells.tsv"]}, "posteriors").seconds
        print(f"{len(languages)} languages, {len(rows) // 2} pairs: {judged(folder, truth)}, {seconds:.0f} s")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("what", choices=["sparse", "many"])
    parser.add_argument("--ntrex", type=Path, help="a copy of NTREX; by default it is downloaded")
    parser.add_argument("--seeds", type=int, default=10)
    parser.add_argument("--partners", type=int, default=4, help="of each of the 128")
    chosen = parser.parse_args()
    (sparse if chosen.what == "sparse" else many)(chosen)


if __name__ == "__main__":
    main()
