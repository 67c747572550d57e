"""Find the NVIDIA GPUs that this process may use, and take turns at them with other jobs."""

import os
import re
import shutil
import socket
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import cache
from itertools import takewhile
from pathlib import Path

from crossneedle.io.files import acquire_lock, locked

_SECONDS_BETWEEN_LOOKS = 0.2
_ALLOCATION_VARIABLES = ("SLURM_JOB_ID", "PBS_JOBID", "LSB_JOBID", "JOB_ID")
# The oldest driver for each major version of CUDA.
_OLDEST_DRIVER = {11: 450, 12: 525, 13: 580}


def _nvidia_smi(*arguments: str) -> str:
    """Return what nvidia-smi prints, or nothing if it is not installed."""
    if not shutil.which("nvidia-smi"):
        return ""
    return subprocess.run(["nvidia-smi", *arguments], capture_output=True, text=True, check=False).stdout


def installed_cards() -> int:
    """Return how many NVIDIA GPUs this machine has."""
    return sum(line.startswith("GPU ") for line in _nvidia_smi("-L").splitlines())


def driver_problem(cuda: str | None) -> str | None:
    """Return a message if this machine's driver is too old for a PyTorch that is built for `cuda`."""
    major = int(cuda.partition(".")[0]) if cuda else 0
    if major not in _OLDEST_DRIVER:
        return None
    driver = re.search(
        r"(\d{3,})\.[\d.]+", _nvidia_smi("--query-gpu=driver_version", "--format=csv,noheader")
    )
    if not driver or int(driver[1]) >= _OLDEST_DRIVER[major]:
        return None
    # With NVIDIA's compatibility libraries an old driver runs a newer CUDA, and only this heading says so.
    offered = re.search(r"CUDA Version: (\d+)", _nvidia_smi())
    if offered and int(offered[1]) >= major:
        return None
    return (
        f"The NVIDIA driver on {socket.gethostname()} is {driver[0]}, and PyTorch for CUDA {major} needs "
        f"{_OLDEST_DRIVER[major]} or later.\nUpdate the driver, or set `vllm_python` to an interpreter whose "
        "PyTorch is built for an older CUDA."
    )


def visible_cards() -> list[str]:
    """Return the GPUs that this process may use, each as CUDA_VISIBLE_DEVICES names it."""
    chosen = os.environ.get("CUDA_VISIBLE_DEVICES")
    if chosen is None:
        return [str(index) for index in range(installed_cards())]
    # CUDA ignores the list from its first invalid entry on.
    named = (card.strip() for card in chosen.split(","))
    return list(dict.fromkeys(takewhile(lambda card: card.isdigit() or card[:4] in ("GPU-", "MIG-"), named)))


@contextmanager
def holding_cards(count: int, when_waiting: Callable[[], None]) -> Iterator[None]:
    """Wait until `count` cards are free of our other jobs on this machine, and make them the visible ones."""
    cards = visible_cards() if count else []
    if not cards:
        yield
        return
    tell_once = cache(when_waiting)
    before = os.environ.get("CUDA_VISIBLE_DEVICES")
    with ExitStack() as held:
        os.environ["CUDA_VISIBLE_DEVICES"] = ",".join(_take(cards, min(count, len(cards)), held, tell_once))
        try:
            yield
        finally:
            del os.environ["CUDA_VISIBLE_DEVICES"]
            os.environ.update({} if before is None else {"CUDA_VISIBLE_DEVICES": before})


def _take(cards: list[str], count: int, held: ExitStack, when_waiting: Callable[[], None]) -> list[str]:
    """Wait until `count` of the cards are locked, and return them. The locks last until `held` closes."""
    # A scheduler may number each allocation's cards from 0, so each has its own locks.
    allocation = "".join(os.environ.get(name, "") for name in _ALLOCATION_VARIABLES)
    folder = Path(tempfile.gettempdir(), f"crossneedle-cards-{os.getuid()}", allocation)
    taken: list[str] = []
    # Only one job gathers cards at a time. Two that each held half of what they need would wait for ever.
    with locked(folder / "gathering"):
        while True:
            for card in cards:
                if (
                    len(taken) < count
                    and card not in taken
                    and acquire_lock(folder / card.replace("/", "_"), held)
                ):
                    taken.append(card)
            if len(taken) == count:
                return taken
            when_waiting()
            time.sleep(_SECONDS_BETWEEN_LOOKS)
