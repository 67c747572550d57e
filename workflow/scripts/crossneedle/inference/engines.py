"""Find or build the interpreter that has vLLM and CUDA PyTorch, before any model loads."""

import json
import shutil
import subprocess
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path

from crossneedle.config.base import Entry
from crossneedle.config.local import VllmEntry, needs_gpu_environment
from crossneedle.core.cards import installed_cards, visible_cards
from crossneedle.core.environments import built_environment
from crossneedle.core.errors import UserError
from crossneedle.core.files import read_json, write_json
from crossneedle.inference.shards import parse_model

# Imports neither library: that takes a minute, and can fail on a login node.
_PROBE = """
import importlib.util, json, pathlib, runpy, sys
torch, vllm = map(importlib.util.find_spec, ("torch", "vllm"))
cuda = bool(torch and runpy.run_path(str(pathlib.Path(torch.origin).with_name("version.py"))).get("cuda"))
print(json.dumps({"vllm": bool(vllm), "cuda": cuda, "python": sys.version_info[:2]}))
"""
_OLDEST_PYTHON = [3, 11]


def prepare_engines(
    plans: Sequence[Path], vllm_python: str | None, runs_here: bool, engines_out: Path
) -> None:
    planned = [read_json(plan / "plan.json") for plan in plans]
    models = [parse_model(plan["model"]) for plan in planned if plan["shards"]]
    entries = {model.id: model.entry for model in models if needs_gpu_environment(model.entry)}
    python = gpu_interpreter(entries, vllm_python, runs_here) if entries else None
    write_json(engines_out, {"gpu_python": python})


def gpu_interpreter(entries: Mapping[str, Entry], vllm_python: str | None, runs_here: bool) -> str:
    """`runs_here` is false on a cluster, whose login node need not have a card."""
    python = None if vllm_python is None else _found(vllm_python)
    if python is None and not _uses_vllm(entries) and _needs_cuda(sys.executable, entries):
        python = sys.executable  # as after `pip install`, whose PyTorch has CUDA
    if (python is None or _needs_cuda(python, entries)) and runs_here:
        _check_cards(entries)
    alternative = "set `vllm_python` to an interpreter that has vLLM"
    return python or str(built_environment("vllm", alternative) / "bin" / "python")


def _uses_vllm(entries: Mapping[str, Entry]) -> bool:
    return any(isinstance(entry, VllmEntry) for entry in entries.values())


def _found(vllm_python: str) -> str:
    python = shutil.which(vllm_python)
    if python is None:
        raise UserError(
            f"`vllm_python` is {vllm_python}, which is not a program.\n"
            "Point it at the python of an environment that has vLLM, or remove it and one will be built."
        )
    # Not resolved: a virtual environment's python is a link, and works only under its own name.
    return str(Path(python).absolute())


def _needs_cuda(python: str, entries: Mapping[str, Entry]) -> bool:
    try:
        probe = subprocess.run([python, "-I", "-c", _PROBE], capture_output=True, text=True, check=True)
        found = json.loads(probe.stdout.splitlines()[-1])
    except (OSError, subprocess.CalledProcessError, ValueError, IndexError):
        found = {}
    if not found or found["python"] < _OLDEST_PYTHON or (_uses_vllm(entries) and not found["vllm"]):
        raise UserError(
            f"`vllm_python` is {python}, which is not a Python 3.11 or later that has vLLM.\n"
            "Install vllm==0.32.0 there, or remove `vllm_python` and an environment will be built."
        )
    return bool(found["cuda"])


def _check_cards(entries: Mapping[str, Entry]) -> None:
    cards = len(visible_cards()) if installed_cards() else 0
    if not cards:
        raise UserError(
            f"No NVIDIA GPU is visible here, and {', '.join(entries)} cannot run without one.\n"
            "Use a machine with a GPU, submit to a cluster with a profile, or run on the CPU with\n"
            f"`model_catalog: {{{next(iter(entries))}: {{backend: transformers, device: auto}}}}`."
        )
    for model_id, entry in entries.items():
        if entry.gpus_needed > cards:
            raise UserError(
                f"{model_id} asks for {entry.gpus_needed} GPUs, and {cards} can be seen here.\n"
                "Lower `gpus` in its entry, or check CUDA_VISIBLE_DEVICES."
            )
