"""What the benchmarks of local inference share: options, a study in a scratch folder, and exact prompts."""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from crossneedle.config.schema import Study
from crossneedle.corpus.phrases import phrase_file
from crossneedle.design.build import checked_design, query_table
from crossneedle.domain.calls import Call
from crossneedle.inference.models import identify
from crossneedle.inference.protocol import Model
from crossneedle.inference.queries import plain_calls
from crossneedle.runner.material import read_material

GRANITE = "ibm-granite/granite-4.0-350m"
SMOLLM = "HuggingFaceTB/SmolLM2-135M-Instruct"
FIVE = ["cmn", "deu", "eng", "rus", "tur"]


def options(description: str | None, *, vllm: bool = True, model: str = SMOLLM) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--ntrex", type=Path, help="a copy of NTREX; by default it is downloaded")
    parser.add_argument("--xquad", type=Path, help="a copy of XQuAD; by default it is downloaded")
    parser.add_argument("--model", default=model)
    if vllm:
        parser.add_argument("--vllm-python", type=Path, required=True, help="an interpreter that has vLLM")
    return parser


def ntrex_corpus(path: Path | None) -> dict[str, Any]:
    return {"source": "ntrex", "path": path and str(path.absolute())}


def xquad_study(chosen: argparse.Namespace, size: int, limit: int | None, most: int = 1) -> dict[str, Any]:
    """Chinese against English, among NTREX's articles, with at most `most` conflicts in a haystack."""
    return {
        "conflicts": {"source": "xquad", "path": chosen.xquad and chosen.xquad.absolute(), "limit": limit},
        "corpus": ntrex_corpus(chosen.ntrex),
        "languages": ["cmn", "eng"],
        "haystacks": ["bilingual_conflict"],
        "sizes": [size],
        "conflicts_per_haystack": [most],
    }


@dataclass(frozen=True)
class Usage:
    seconds: float
    peak_mb: float  # of the largest single process


def measured(command: Sequence[str | Path], folder: Path, **variables: str) -> Usage:
    started = time.perf_counter()
    with (folder / "output.log").open("a") as log:
        process = subprocess.Popen(command, cwd=folder, env=os.environ | variables, stdout=log, stderr=log)
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"{command} failed:\n{(folder / 'output.log').read_text()[-3000:]}")
    return Usage(
        time.perf_counter() - started, usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    )


def run_study(folder: Path, settings: dict[str, Any], *arguments: str) -> Usage:
    (folder / "study.yaml").write_text(json.dumps(settings, default=str))
    return measured(
        [sys.executable, "-m", "crossneedle", "run", "--configfile", "study.yaml", *arguments], folder
    )


def run_in_checkout(checkout: Path, settings: dict[str, Any], target: str) -> tuple[float, pl.DataFrame]:
    """Run a study with a checkout's code and an empty store. Return the seconds it took, and its answers."""
    with tempfile.TemporaryDirectory() as scratch:
        Path(scratch, "study.yaml").write_text(json.dumps({"study": "study", **settings}))
        usage = measured([checkout / "run", "--configfile", "study.yaml", target], Path(scratch))
        return usage.seconds, answers_in(Path(scratch))


def answers_in(folder: Path) -> pl.DataFrame:
    return pl.read_parquet(folder / "results" / "study" / "answers.parquet")


def records_in(store: Path) -> Iterator[dict[str, Any]]:
    """Each stored call, with the back end and kind of its model."""
    for folder in store.glob("answers/*"):
        identity = json.loads((folder / "model.json").read_text())
        for path in folder.glob("*.jsonl"):
            for line in path.read_bytes().splitlines()[1:]:
                yield json.loads(line) | {name: identity[name] for name in ("backend", "kind")}


def requests_of(settings: dict[str, Any], folder: Path) -> tuple[Model, pl.DataFrame, list[Call]]:
    """The study's one model, its queries, and their requests in the same order."""
    study = Study.model_validate({"study": "study", **settings})
    tags = {*study.languages, *study.question_languages}
    files = {tag: file for tag in tags if (file := phrase_file(tag, None))}
    design = checked_design(study.design, read_material(study), files)
    ((model_id, entry),) = study.model_catalog.items()
    model = Model(model_id, entry, identify(model_id, entry, folder / "store"), folder / "store", "study")
    queries = query_table(design)
    return model, queries, [request for _, request in plain_calls(model, design, queries)]


def token_ids(model: Model, requests: Iterable[Call]) -> list[list[int]]:
    from transformers import AutoTokenizer

    from crossneedle.config.local import LocalEntry
    from crossneedle.inference.backends.local.hub import model_folder
    from crossneedle.inference.backends.local.tokens import Codec

    assert isinstance(model.entry, LocalEntry)
    codec = Codec(
        AutoTokenizer.from_pretrained(model_folder(model.entry, model.identity.revision)), model.entry
    )
    return [codec.encode(request).ids for request in requests]


def tree_size(prompts: Iterable[Sequence[int] | NDArray[np.uint32]]) -> int:
    """The nodes of the prompts' prefix tree: the least that any engine can compute."""
    total, before = 0, np.empty(0, ">u4")
    for packed in sorted(np.asarray(prompt, ">u4").tobytes() for prompt in prompts):
        ids = np.frombuffer(packed, ">u4")
        shortest = min(len(ids), len(before))
        differing = np.flatnonzero(ids[:shortest] != before[:shortest])
        total += len(ids) - int(differing[0] if len(differing) else shortest)
        before = ids
    return total
