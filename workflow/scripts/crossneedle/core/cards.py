"""The NVIDIA cards that this process may use, and turns at them."""

import os
import shutil
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import cache
from itertools import takewhile
from pathlib import Path

from crossneedle.core.locks import locked

_SECONDS_BETWEEN_LOOKS = 0.2
_ALLOCATION_VARIABLES = ("SLURM_JOB_ID", "PBS_JOBID", "LSB_JOBID", "JOB_ID")


def installed_cards() -> int:
    if not shutil.which("nvidia-smi"):
        return 0
    listed = subprocess.run(["nvidia-smi", "-L"], capture_output=True, text=True, check=False)
    return sum(line.startswith("GPU ") for line in listed.stdout.splitlines())


def visible_cards() -> list[str]:
    """Each as CUDA_VISIBLE_DEVICES names it."""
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
    # A scheduler may number each allocation's cards from 0, so each has its own locks.
    allocation = "".join(os.environ.get(name, "") for name in _ALLOCATION_VARIABLES)
    folder = Path(tempfile.gettempdir(), f"crossneedle-cards-{os.getuid()}", allocation)
    taken: list[str] = []
    # Only one job gathers cards at a time. Two that each held half of what they need would wait for ever.
    with locked(folder / "gathering", lambda: None):
        while True:
            for card in cards:
                if len(taken) < count and card not in taken:
                    with suppress(BlockingIOError):
                        held.enter_context(locked(folder / card.replace("/", "_"), _give_up))
                        taken.append(card)
            if len(taken) == count:
                return taken
            when_waiting()
            time.sleep(_SECONDS_BETWEEN_LOOKS)


def _give_up() -> None:
    raise BlockingIOError
