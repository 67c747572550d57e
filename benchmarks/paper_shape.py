"""The paper's whole shape on simulated readers: 12 models, five sizes, 270,000 answers, to the report."""

import shutil
import tempfile
from pathlib import Path

from harness import Usage, answers_in, ntrex_corpus, options, run_study

_GROWTH = 10


def _grow(store: Path) -> None:
    """Adds answers to other prompts under the same models, which is the case that a run must read."""
    for path in list(store.glob("answers/*/*.jsonl")):
        content = path.read_bytes()
        for copy in range(1, _GROWTH):
            path.with_stem(f"{path.stem}-{copy}").write_bytes(
                content.replace(b'{"key":"', b'{"key":"%d' % copy)
            )


def _show(step: str, usage: Usage) -> None:
    print(f"{step}: {usage.seconds:.1f} s, largest process {usage.peak_mb:,.0f} MB", flush=True)


def main() -> None:
    parser = options(__doc__, vllm=False)
    parser.add_argument("--keep", type=Path, help="work in this folder, and leave the results there")
    chosen = parser.parse_args()
    catalog = {}
    for number in range(12):
        origin, pulls = ("east", {"cmn": 1.5, "rus": -3}) if number < 3 else ("west", {"eng": 0.5, "rus": -2})
        reader = {"languages": pulls, "prompt_language": 1.5, "first_needle": 1, "both": 0.01, "none": 0.03}
        catalog[f"reader-{number + 1:02}"] = {"backend": "simulated", "origin": origin, "reader": reader}
    settings = {
        "corpus": ntrex_corpus(chosen.ntrex),
        "sizes": [1000, 2500, 5000, 10000, 25000],
        "models": list(catalog),
        "model_catalog": catalog,
    }
    with tempfile.TemporaryDirectory() as scratch:
        folder = chosen.keep or Path(scratch)
        folder.mkdir(exist_ok=bool(not chosen.keep))
        _show("Dry run, before", run_study(folder, settings, "--dry-run"))
        _show("Simulated readers to the report", run_study(folder, settings))
        print(f"{len(answers_in(folder)):,} answers")
        _show("Dry run, after", run_study(folder, settings, "--dry-run"))

        again = Path(scratch) / "again"
        shutil.copytree(folder / "store", again / "store")
        _show("answers.parquet from the store", run_study(again, settings, "answers"))
        shutil.rmtree(again / "results")
        _grow(again / "store")
        _show(f"The same, with {_GROWTH} times the answers stored", run_study(again, settings, "answers"))


if __name__ == "__main__":
    main()
