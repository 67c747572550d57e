"""With the simulated reader: how long NTREX's facts in 128 languages take from config to report.

The languages that the copy of NTREX lacks get stand-ins, which are English or German in a cipher.
"""

import argparse
import sys
import tempfile
from pathlib import Path

import numpy as np
from harness import answers_in, run_study
from ranking import judged

from crossneedle.analysis.tsv import read_result
from crossneedle.corpus.ntrex import DOCUMENTS, all_files
from crossneedle.io.languages import script

sys.path.append(str(Path(__file__).resolve().parents[1] / "tests"))
from support.ntrex_stand_ins import with_stand_ins


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("ntrex", type=Path, help="a copy of NTREX")
    parser.add_argument("--limit", type=int, help="of facts; by default all")
    parser.add_argument("--folder", type=Path, help="keeps the results")
    chosen = parser.parse_args()
    languages = sorted(tag for tag in all_files() if tag != DOCUMENTS and not tag.startswith("gsw"))
    pulls = np.random.default_rng(1).normal(0, 0.5, len(languages)) + [
        script(tag) == "Cyrl" for tag in languages
    ]
    truth = dict(zip(languages, (pulls - pulls.mean()).tolist(), strict=True))
    with tempfile.TemporaryDirectory() as scratch:
        folder = (chosen.folder or Path(scratch)).absolute()
        copy = with_stand_ins(chosen.ntrex, folder / "ntrex", languages)
        settings = {
            "conflicts": {"source": "ntrex", "path": copy, "limit": chosen.limit},
            "explain": ["script", "fertility"],
            "models": ["reader"],
            "model_catalog": {
                "reader": {"backend": "simulated", "reader": {"languages": truth, "first_needle": 1.5}}
            },
        }
        usage = run_study(folder, settings)
        print(
            f"{len(answers_in(folder)):,} queries in {usage.seconds:.0f} s, at most {usage.peak_mb:,.0f} MB"
        )
        print(judged(folder, truth))
        effects = read_result(folder / "results" / "study", "posteriors/explained.tsv").filter(
            estimate="fitted"
        )
        print("Planted: 1 for Cyrl, and 0 for the rest.")
        print(*effects.select("term", "level", "median", "ci_low", "ci_high").rows(), sep="\n")


if __name__ == "__main__":
    main()
