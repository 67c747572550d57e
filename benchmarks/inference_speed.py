"""Crossneedle against a plain script and lm-evaluation-harness, on one vLLM with the same settings.

They answer the same unpacked queries, the harness at the largest size alone. Crossneedle then answers a pack.
"""

import argparse
import json
import os
import subprocess
import tempfile
import time
from pathlib import Path
from typing import Any

import polars as pl
from harness import GRANITE, measured, options, requests_of, xquad_study

from crossneedle.inference.backends.local.loading import cpu_has_bfloat16, files_of
from crossneedle.inference.protocol import in_prefix_order
from crossneedle.inference.shards import Shard
from crossneedle.inference.store.answers import Answers
from crossneedle.io.files import WORKFLOW

_ANSWER_BUDGET = 32
_ENGINE = {"block_size": 32, "kv_cache_memory_bytes": 2**31, "enforce_eager": True}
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
    replies = [reply for one in shard.calls if (reply := answers.settled(one.key, one.limits))]
    held = sum(reply.prompt_tokens or 0 for reply in replies)
    computed = held - sum(reply.cached_tokens or 0 for reply in replies)
    return {"seconds": answered - loaded, "wall": wall, "held": held, "computed": computed}


def _shard(settings: dict[str, Any], conflicts: int | None, folder: Path) -> Shard:
    """The queries of so many conflicts, or else of the pack whose size is the median."""
    model, queries, requests = requests_of(settings, folder)
    if conflicts:
        wanted = queries["category"].is_in(
            queries["category"].unique(maintain_order=True)[:conflicts].implode()
        )
    else:
        members = pl.col("category").unique().sort().str.join(" ").over("pack")
        packs = queries.select(members=members, size=pl.col("category").n_unique().over("pack"))
        wanted = packs["members"] == packs.sort("size", "members")["members"][len(packs) // 2]
    kept = [request for request, is_wanted in zip(requests, wanted, strict=True) if is_wanted]
    return Shard(model, in_prefix_order(kept), "benchmark")


def _compare(chosen: argparse.Namespace, size: int, folder: Path) -> None:
    shared = {"dtype": "bfloat16" if cpu_has_bfloat16() else "float32", "max_model_len": 2048 + 3 * size}
    entry = {"backend": "vllm", "name": chosen.model, "answer_budget": _ANSWER_BUDGET, "engine_args": _ENGINE}
    catalog, python = {"model_catalog": {"model": entry | shared}}, chosen.vllm_python.absolute()
    conflicts = 1 if size else 3
    unpacked = _shard(xquad_study(chosen, size, None) | catalog, conflicts, folder)
    job = {
        "model": str(files_of(unpacked.model)),
        "engine": _ENGINE | shared,
        "answer_budget": _ANSWER_BUDGET,
        "chats": [[message._asdict() for message in request.messages] for request in unpacked.calls],
    }
    (folder / "job.json").write_text(json.dumps(job))
    runs = {"Crossneedle": _ours(python, unpacked, folder), "grouped": _baseline(python, "grouped", folder)}
    if chosen.lm_eval_python and size == max(chosen.sizes):
        runs["lm-eval"] = _baseline(chosen.lm_eval_python.absolute(), "lm_eval", folder)
    if len({run["held"] for run in runs.values()}) > 1:
        raise SystemExit(f"The methods were not sent the same tokens: {runs}")
    queries = dict.fromkeys(runs, len(unpacked.calls))
    if size:
        packed = _shard(xquad_study(chosen, size, None, most=24) | catalog, None, folder)
        runs["packed"], queries["packed"] = _ours(python, packed, folder), len(packed.calls)
    for method, run in runs.items():
        cells = [size, method, queries[method], run["computed"], round(run["seconds"]), round(run["wall"])]
        if size and method != "packed":
            packed_seconds = runs["packed"]["seconds"] / queries["packed"] * chosen.variance_ratio
            cells.append(round(run["seconds"] / queries[method] / packed_seconds, 2))
        print(*cells, sep="\t", flush=True)


def main() -> None:
    parser = options(__doc__, model=GRANITE)
    parser.add_argument("--lm-eval-python", type=Path, help="an interpreter with the same vLLM and lm_eval")
    parser.add_argument("--sizes", type=int, nargs="+", default=[0, 1100, 2500])
    parser.add_argument(
        "--variance-ratio",
        type=float,
        default=1,
        help="how many packed pairs say as much as one unpacked, from packing_effect.py",
    )
    chosen = parser.parse_args()
    print("size\tmethod\tqueries\tcomputed\tseconds\twith start-up\ttimes packed, at equal standard error")
    for size in chosen.sizes:
        with tempfile.TemporaryDirectory() as scratch:
            # Read the engine's libraries from disk, so that no method pays for that.
            measured([chosen.vllm_python.absolute(), "-I", "-c", "from vllm import LLM"], Path(scratch))
            _compare(chosen, size, Path(scratch))


if __name__ == "__main__":
    main()
