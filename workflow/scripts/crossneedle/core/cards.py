"""The NVIDIA cards that this process may use."""

import os
import shutil
import subprocess
from itertools import takewhile


def visible_cards() -> list[str]:
    """Each as CUDA_VISIBLE_DEVICES would name it."""
    if not shutil.which("nvidia-smi"):
        return []
    query = ["nvidia-smi", "--query-gpu=index", "--format=csv,noheader"]
    listed = subprocess.run(query, capture_output=True, text=True, check=False)
    present = listed.stdout.split() if listed.returncode == 0 else []
    chosen = os.environ.get("CUDA_VISIBLE_DEVICES")
    if chosen is None or not present:
        return present
    # CUDA ignores the list from its first invalid entry on.
    named = (card.strip() for card in chosen.split(","))
    return list(
        dict.fromkeys(takewhile(lambda card: card in present or card.startswith(("GPU-", "MIG-")), named))
    )
