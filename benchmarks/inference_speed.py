"""Crossneedle against two plain scripts and lm-evaluation-harness, on one vLLM, model and set of queries.

Every method gets the same engine settings, with a cache too small for one pass over the haystacks.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from dataclasses import replace
from pathlib import Path
from statistics import median
from typing import Any

from harness import FIVE, measured, ntrex_corpus, options, requests_of, token_ids, tree_size

from crossneedle.core.paths import WORKFLOW
from crossneedle.inference.backends.loading import cpu_has_bfloat16, files_of
from crossneedle.inference.shards import Shard
from crossneedle.store.answers import Answers

_ANSWER_BUDGET = 32
_BLOCK_SIZE = 32
_WINDOW = 4096
_METHODS = {
    "by_language": "(a) one prompt language after another",
    "grouped": "(b) each haystack's questions together",
    "lm_eval": "(c) lm-evaluation-harness",
    "ours": "(d) Crossneedle",
}
_VARIABLES = {"VLLM_ENABLE_V1_MULTIPROCESSING": "0", "VLLM_NO_USAGE_STATS": "1"}


def _baseline(python: Path, method: str, folder: Path) -> dict[str, Any]:
    script = Path(__file__).absolute().parent / "baselines" / "vllm_scripts.py"
    usage = measured([python, "-I", script, method, "job.json", "result.json"], folder, **_VARIABLES)
    result: dict[str, Any] = json.loads((folder / "result.json").read_text())
    return result | {"wall": usage.seconds}


def _ours(python: Path, shard: Shard, folder: Path) -> dict[str, Any]:
    shard.save(folder / "shard.json")
    command = [python, "-I", WORKFLOW / "scripts" / "answer_shard.py", "shard.json", "done", "shard.log"]
    started = loaded = time.perf_counter()
    with subprocess.Popen(command, cwd=folder, env=os.environ | _VARIABLES, stderr=subprocess.PIPE) as job:
        assert job.stderr is not None
        # The progress bar appears when the model has loaded, and is last drawn when all is stored.
        for line in job.stderr:
            if b": 0/" in line:
                loaded = time.perf_counter()
            elif line.strip():
                answered = time.perf_counter()
    wall = time.perf_counter() - started
    if job.returncode:
        raise SystemExit((folder / "shard.log").read_text()[-3000:])
    answers = Answers(shard.model.store, shard.model.identity).refresh()
    replies = [reply for one in shard.requests if (reply := answers.settled(one.key, one.limits))]
    held = sum(reply.prompt_tokens or 0 for reply in replies)
    computed = held - sum(reply.cached_tokens or 0 for reply in replies)
    return {"seconds": answered - loaded, "wall": wall, "held": held, "computed": computed}


def main() -> None:
    parser = options(__doc__)
    parser.add_argument("--lm-eval-python", type=Path, help="an interpreter with the same vLLM and lm_eval")
    parser.add_argument("--languages", nargs="+", default=["deu", "eng"])
    parser.add_argument("--layouts", type=int, default=2)
    parser.add_argument("--cache-tokens", type=int, default=6144)
    parser.add_argument("--repeats", type=int, default=3, help="of all but (a), which is slow and runs once")
    chosen = parser.parse_args()
    engine = {
        "block_size": _BLOCK_SIZE,
        "num_gpu_blocks_override": chosen.cache_tokens // _BLOCK_SIZE,
        "kv_cache_memory_bytes": 2**30,
        "enforce_eager": True,
    }
    shared = {"dtype": "bfloat16" if cpu_has_bfloat16() else "float32", "max_model_len": _WINDOW}
    entry = {"backend": "vllm", "name": chosen.model, "answer_budget": _ANSWER_BUDGET, "engine_args": engine}
    settings = {
        "corpus": ntrex_corpus(chosen.ntrex),
        "languages": chosen.languages,
        "prompt_languages": FIVE,
        "layouts": chosen.layouts,
        "model_catalog": {"model": entry | shared},
    }
    python = chosen.vllm_python.absolute()
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        model, queries, requests = requests_of(settings, folder)
        tree = tree_size(token_ids(model, requests))
        asked = zip(queries["prompt_language"], requests, strict=True)
        job = {
            "model": str(files_of(model)),
            "engine": engine | shared,
            "answer_budget": _ANSWER_BUDGET,
            "queries": [{"language": language, "text": request.text} for language, request in asked],
        }
        (folder / "job.json").write_text(json.dumps(job))
        methods = {"lm_eval": chosen.lm_eval_python, "ours": python, "grouped": python, "by_language": python}
        runs: dict[str, list[dict[str, Any]]] = {method: [] for method in methods if methods[method]}
        # Read the engine's libraries from disk once, so that no method pays for that.
        measured([python, "-I", "-c", "from vllm import LLM"], folder)
        for turn in range(chosen.repeats):
            for method, results in runs.items():
                if method == "ours":
                    empty_store = replace(model, store=folder / f"store-{turn}")
                    results.append(_ours(python, Shard(empty_store, requests, "benchmark"), folder))
                elif method != "by_language" or turn == chosen.repeats - 1:
                    results.append(_baseline(methods[method].absolute(), method, folder))
                else:
                    continue
                print(f"{method}: {results[-1]}", file=sys.stderr, flush=True)
    medians = {
        method: {name: median(result[name] for result in results) for name in results[0]}
        for method, results in runs.items()
    }
    print(f"{len(requests)} queries hold {medians['ours']['held']:,.0f} tokens, and their tree {tree:,}.")
    print("method\ttokens computed\ttimes ours\tseconds answering\ttimes ours\twith start-up\ttimes ours")
    for method, name in _METHODS.items():
        if method in medians:
            _show(name, medians[method], medians["ours"])


def _show(method: str, result: dict[str, Any], ours: dict[str, Any]) -> None:
    if result["held"] != ours["held"]:
        raise SystemExit(f"{method} sent {result['held']:,} tokens, so it did not ask the same queries.")
    cells = [
        f"{result[name]:,.0f}\t{result[name] / ours[name]:.2f}" for name in ("computed", "seconds", "wall")
    ]
    print(method, *cells, sep="\t", flush=True)


if __name__ == "__main__":
    main()
