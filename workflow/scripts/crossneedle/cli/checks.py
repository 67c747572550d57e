"""Faults in what only the last stages read, found before the first model call is paid for."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from crossneedle.corpus.needles import read_needles
from crossneedle.scoring.answers import scorer_with


def check_inputs(settings: Mapping[str, Any], needle_files: Mapping[str, str | Path]) -> None:
    needles = [read_needles(Path(path), language) for language, path in needle_files.items()]
    scorer_with([settings["spellings"], *(one.known_spellings for one in needles)])
