"""Get ready what jobs need before any model loads: its weights, and an interpreter with CUDA PyTorch."""

import json
import re
import shutil
import subprocess
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import cast

from crossneedle.config.base import Entry
from crossneedle.config.local import LocalEntry
from crossneedle.config.schema import Study
from crossneedle.domain.errors import UserError
from crossneedle.inference.backends.inspection import inspector_of
from crossneedle.inference.cards import driver_problem, installed_cards, visible_cards
from crossneedle.inference.environments import built_environment
from crossneedle.inference.plans import Plan
from crossneedle.inference.stages.listing import ANSWERS, stage_in
from crossneedle.io.files import write_json
from crossneedle.io.notices import notice

# Imports no library: that takes a minute, and can fail on a login node.
_PROBE = """
import importlib.metadata, importlib.util, json, pathlib, runpy, sys
torch = importlib.util.find_spec("torch")
cuda = torch and runpy.run_path(str(pathlib.Path(torch.origin).with_name("version.py"))).get("cuda")
found = dict(cuda=cuda, python=sys.version_info[:2])
if importlib.util.find_spec(library := sys.argv[1]):
    found[library] = next((one.version for one in importlib.metadata.distributions(name=library)), "unknown")
print(json.dumps(found))
"""
_OLDEST_PYTHON = [3, 11]
# Of the PyTorch that workflow/envs/ pins.
_PINNED_CUDA = "13"


def fetch_model(plan: Plan) -> None:
    """Download a plan's model once, and note the size of its weights, or else why it cannot be had.

    A compute node may have no network, and the size sets the memory and time that a shard asks for.
    """
    calls = (call for shard in plan.shards() for call in shard.calls)
    try:
        write_json(plan.fetched, {"weight_bytes": inspector_of(plan.model.entry).download(plan.model, calls)})
    except UserError as error:
        write_json(plan.fetched, {"problem": str(error)})


def prepare_engines(
    study: Study, plans: Sequence[Plan], runs_here: bool, *, readers_follow: bool
) -> dict[str, str]:
    """Return the Python interpreter for each back end that the unfinished plans run on a GPU.

    `readers_follow` says that the plans' replies go into the study's prompts, so that all of its models will
    run afterwards and need interpreters too. So does a judge, after any answers.
    """
    entries = {name: study.model_catalog[name] for name in study.models if readers_follow}
    entries |= {plan.model.id: plan.model.entry for plan in plans if not plan.is_done}
    if study.judge and (readers_follow or any(stage_in(plan.stage_folder) is ANSWERS for plan in plans)):
        entries[study.judge] = study.model_catalog[study.judge]
    on_gpu = {
        name: cast(LocalEntry, entry)
        for name, entry in entries.items()
        if entry.needs_gpu_environment and not entry.frozen
    }
    return gpu_interpreters(on_gpu, str(study.vllm_python) if study.vllm_python else None, runs_here)


def gpu_interpreters(
    entries: Mapping[str, LocalEntry], vllm_python: str | None, runs_here: bool
) -> dict[str, str]:
    """Find or build an interpreter for the back end of each entry, and check the GPUs and their driver.

    Each back end has its own, since vLLM holds transformers to an older version than ours. `runs_here` is
    false on a cluster, whose login node need not have a card.
    """
    examples = {entry.backend: entry for entry in entries.values()}
    found = {backend: _existing_interpreter(examples[backend], vllm_python) for backend in sorted(examples)}
    if runs_here and (on_cards := {name: one for name, one in entries.items() if found[one.backend][1]}):
        _check_cards(on_cards)
    for _, cuda in found.values():
        if cuda:
            _check_driver(cuda, runs_here)
    return {backend: python or _built_interpreter(backend) for backend, (python, _) in found.items()}


def _existing_interpreter(entry: LocalEntry, vllm_python: str | None) -> tuple[str | None, str | None]:
    """Return the interpreter for an entry, or None if one must be built, and the CUDA that it needs."""
    if vllm_python is not None:
        python = _program_path(vllm_python)
        return python, _probed_cuda(python, entry)
    if entry.is_in_main_environment and (cuda := _probed_cuda(sys.executable, entry)):
        return sys.executable, cuda  # as after `pip install`, whose PyTorch has CUDA
    return None, _PINNED_CUDA


def _built_interpreter(backend: str) -> str:
    """Build the back end's environment unless it is there, and return its interpreter."""
    prefix = built_environment(backend, f"set `vllm_python` to an interpreter that has {backend}")
    return str(prefix / "bin" / "python")


def _program_path(vllm_python: str) -> str:
    """Return the absolute path of the program that `vllm_python` names, or raise if there is none."""
    python = shutil.which(vllm_python)
    if python is None:
        raise UserError(
            f"`vllm_python` is {vllm_python}, which is not a program.\n"
            "Point it at the python of an environment that has vLLM, or remove it and one will be built."
        )
    # Not resolved: a virtual environment's python is a link, and works only under its own name.
    return str(Path(python).absolute())


def _probed_cuda(python: str, entry: LocalEntry) -> str | None:
    """Return the CUDA version of an interpreter's PyTorch, if any. Raise if it cannot run the entry."""
    library = entry.backend
    try:
        command = [python, "-I", "-c", _PROBE, library]
        probe = subprocess.run(command, capture_output=True, text=True, check=True)
        found = json.loads(probe.stdout.splitlines()[-1])
    except (OSError, subprocess.CalledProcessError, ValueError, IndexError):
        found = {}
    if not found.get(library) or found["python"] < _OLDEST_PYTHON:
        raise UserError(
            f"`vllm_python` is {python}, which is not a Python 3.11 or later that has {library}.\n"
            f"Install {entry.requirement} there, or remove `vllm_python` and an environment will be built."
        )
    if entry.oldest_version and _version_numbers(found[library]) < _version_numbers(entry.oldest_version):
        notice(
            f"`vllm_python` has {library} {found[library]}, and this back end is made for "
            f"{entry.oldest_version} or later. Remove `vllm_python`, and an environment will be built."
        )
    return str(found["cuda"]) if found["cuda"] else None


def _version_numbers(version: str) -> list[int]:
    return [int(number) for number in re.findall(r"\d+", version)]


def _check_driver(cuda: str, runs_here: bool) -> None:
    """Raise if the NVIDIA driver is too old for this CUDA version. On a cluster, only warn."""
    if problem := driver_problem(cuda):
        if runs_here:
            raise UserError(problem)
        notice(f"{problem}\nThe cluster's GPU nodes may differ, so each job checks its own.")


def _check_cards(entries: Mapping[str, Entry]) -> None:
    """Raise if fewer GPUs are visible than one of these entries needs."""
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
