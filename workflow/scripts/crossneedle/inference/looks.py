"""Name the files of a gate that stops early. The Snakefile imports this, so it needs no library.

Such a gate asks its facts in rounds. Here each is called a look, since a stage has rounds of its own. At each
look the stages that lead to a verdict plan and make their calls, in folders of that look. Afterwards they run
once more as in any study, on the queries of the last look, and find every reply in the store.
"""

import shutil
from pathlib import Path

# The queries that each model has been asked in the end.
ASKED = "work/asked.parquet"
_PREFIX = "look-"
FOLDER_PREFIX_PATTERN = rf"(?:{_PREFIX}[0-9]+\.)?"


def asked_by(look: int | str) -> str:
    """Return the file of the queries that are asked by the end of a look. It is empty if there is none."""
    return f"work/looks/{look}.parquet"


def delete_looks(results: Path) -> None:
    """Delete the queries and plans of an earlier run's looks. Their replies are in the store.

    Snakemake can take a checkpoint for finished if its old output is there, although it is due.
    """
    for folder in [(results / asked_by(1)).parent, *results.glob(f"work/{_PREFIX}*")]:
        shutil.rmtree(folder, ignore_errors=True)


def at_look(folder: str, look: int) -> str:
    """Return the name that a stage's folder has at a look. Looks count from 1, and 0 is the study itself."""
    return f"{_PREFIX}{look}.{folder}" if look else folder


def split_look(folder: str) -> tuple[str, int]:
    """Return the two arguments of `at_look` that give this name."""
    prefix, _, own = folder.rpartition(".")
    return own, int(prefix.removeprefix(_PREFIX) or 0)
