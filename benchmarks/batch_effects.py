"""How many answers change with the size of a batch, and between a warm prefix cache and none."""

import tempfile
from pathlib import Path
from typing import Any

import polars as pl
from harness import GRANITE, answers_in, options, run_study

# The first of each back end is its default, with which the others are compared.
_WAYS: dict[str, dict[str, dict[str, Any]]] = {
    "vllm": {
        "batched": {},
        "one at a time": {"chunk_size": 1},
        "cold": {"engine_args": {"enable_prefix_caching": False}},
    },
    "transformers": {"batched": {}, "one at a time": {"chunk_size": 1}},
}


def main() -> None:
    parser = options(__doc__, model=GRANITE)
    parser.add_argument("--conflicts", type=int, default=6)
    parser.add_argument("--dtype", default="auto")
    parser.add_argument("--backends", nargs="+", default=list(_WAYS))
    chosen = parser.parse_args()

    def answers(entry: dict[str, Any]) -> pl.DataFrame:
        settings = {
            "conflicts": {"source": "starter", "limit": chosen.conflicts},
            "languages": ["cmn", "eng"],
            "haystacks": ["bilingual_conflict"],
            "models": ["model"],
            "model_catalog": {"model": {"name": chosen.model, "dtype": chosen.dtype, **entry}},
            "vllm_python": chosen.vllm_python.absolute(),
        }
        with tempfile.TemporaryDirectory() as scratch:
            run_study(Path(scratch), settings, "answers")
            return answers_in(Path(scratch))

    for backend in chosen.backends:
        usual = None
        for name, keys in _WAYS[backend].items():
            found = answers({"backend": backend, **keys})
            usual = found if usual is None else usual
            outcomes, texts = (found[one].ne_missing(usual[one]).sum() for one in ("outcome", "response"))
            cached = found["cached_tokens"].sum()
            print(
                f"{backend}, {name}, {cached:,} tokens cached: of {len(found)} answers, "
                f"{outcomes} change outcome and {texts} change text",
                flush=True,
            )


if __name__ == "__main__":
    main()
