"""Time granite on XQuAD on a CPU: this checkout, another, transformers' continuous batching and llama.cpp.

    ./run shell python benchmarks/cpu_engines.py --facts 48 --other OLD_CHECKOUT
    ./run shell python benchmarks/cpu_engines.py --facts 6 --batching --llama-url http://127.0.0.1:8080/v1

Each fact makes 16 queries. Times are of whole runs to the target `answers`, from an empty store, with loading
the model. Continuous batching is timed without that, and a server is started beforehand. The manual's
llama.cpp is conda-forge's CPU build with `-t 2 -fa on -np 1`: one slot reuses as many tokens as we do.
"""

import argparse
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

import torch
import transformers
from harness import GRANITE, options, requests_of, run_in_checkout, token_ids

from crossneedle.inference.protocol import in_prefix_order

_HERE = Path(__file__).resolve().parents[1]


def _settings(chosen: argparse.Namespace, entry: dict[str, Any]) -> dict[str, Any]:
    path = chosen.xquad and str(chosen.xquad.absolute())
    return {
        "conflicts": {"source": "xquad", "path": path, "limit": chosen.facts},
        "languages": ["cmn", "eng", "spa"],
        "pairs": [["cmn", "eng"], ["eng", "spa"]],
        "haystacks": ["bilingual_conflict"],
        "models": ["model"],
        "model_catalog": {"model": entry},
    }


def _continuous_batching(chosen: argparse.Namespace, settings: dict[str, Any]) -> tuple[float, int]:
    """Return the seconds that `generate_batch` takes for the study's prompts, and its answers' tokens."""
    with tempfile.TemporaryDirectory() as scratch:
        model, _, calls = requests_of(settings, Path(scratch))
        prompts = token_ids(model, in_prefix_order(calls))
    network: Any = transformers.AutoModelForCausalLM.from_pretrained(
        chosen.model, dtype=getattr(torch, chosen.dtype)
    )
    network.generation_config.update(max_new_tokens=calls[0].limits.answer_budget, do_sample=False)
    tuning = transformers.ContinuousBatchingConfig(
        page_size=32, num_blocks=512, max_batch_tokens=chosen.batch_tokens
    )
    started = time.perf_counter()
    outputs = network.generate_batch(prompts, network.generation_config, tuning)
    seconds = time.perf_counter() - started
    if len(outputs) != len(prompts) or any(one.error for one in outputs.values()):
        sys.exit("Continuous batching did not answer every prompt.")
    return seconds, sum(len(one.generated_tokens) for one in outputs.values())


def main() -> None:
    parser = options(__doc__, vllm=False, model=GRANITE)
    parser.add_argument("--facts", type=int, default=48)
    parser.add_argument("--dtype", default="bfloat16")
    parser.add_argument("--other", type=Path, help="another checkout")
    parser.add_argument("--batching", action="store_true", help="time transformers' continuous batching")
    parser.add_argument("--batch-tokens", type=int, default=256, help="the tokens in one of its passes")
    parser.add_argument("--llama-url", nargs="+", default=[], help="llama.cpp servers with the same model")
    parser.add_argument("--slots", type=int, default=8, help="the requests that a server is sent at once")
    chosen = parser.parse_args()
    settings = _settings(chosen, {"backend": "transformers", "name": chosen.model, "dtype": chosen.dtype})
    engines = {"this checkout": (_HERE, settings)}
    if chosen.other:
        engines[str(chosen.other)] = chosen.other.resolve(), settings
    for url in chosen.llama_url:
        entry = {"backend": "openai", "name": "granite", "base_url": url, "concurrency": chosen.slots}
        engines[url] = _HERE, _settings(chosen, entry)
    print("engine\tqueries\ttokens computed\tanswer tokens\tseconds\tsame text\tsame outcome")
    ours = None
    for name, (checkout, own_settings) in engines.items():
        seconds, answers = run_in_checkout(checkout, own_settings, "answers")
        answers = answers.sort("query_id")
        ours = answers if ours is None else ours
        computed = answers["prompt_tokens"].sum() - answers["cached_tokens"].sum()
        same = (answers[column].eq_missing(ours[column]).sum() for column in ("response", "outcome"))
        cells = len(answers), computed, answers["answer_tokens"].sum(), round(seconds), *same
        print(name, *cells, sep="\t", flush=True)
    if chosen.batching:
        seconds, tokens = _continuous_batching(chosen, settings)
        print("continuous batching", "", "", tokens, round(seconds), sep="\t")


if __name__ == "__main__":
    main()
