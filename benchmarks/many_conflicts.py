"""Tables of 200 and of 2,000 conflicts in five languages, to the report, on the simulated reader."""

import argparse
import csv
import tempfile
import threading
import time
from pathlib import Path

import psutil
from harness import answers_in, run_study

from crossneedle.corpus.conflicts.table import STARTER


def write_table(path: Path, conflicts: int) -> None:
    """Copies of the starter set, each made a conflict of its own by a mark in its text."""
    with STARTER.open(encoding="utf-8", newline="") as file:
        rows = list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))
    names = list(dict.fromkeys(row["conflict"] for row in rows))
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, list(rows[0]))
        writer.writeheader()
        for number in range(conflicts):
            mark = "".join(chr(ord("K") + int(digit)) for digit in f"{number:05}")
            for row in rows:
                if row["conflict"] == names[number % len(names)]:
                    # A spelling of its own, so that no two conflicts share a scorer.
                    own = {side: f"{row[side]}|{mark}{side[-1]}x" for side in ("value_a", "value_b")}
                    writer.writerow(row | own | {"conflict": mark, "text": f"[{mark}] {row['text']}"})


class Memory(threading.Thread):
    """The peak of all of this process's children together."""

    def __init__(self) -> None:
        super().__init__(daemon=True)
        self.peak_mb = 0.0

    def run(self) -> None:
        while True:
            try:
                held = sum(one.memory_info().rss for one in psutil.Process().children(recursive=True))
            except psutil.NoSuchProcess:
                continue
            self.peak_mb = max(self.peak_mb, held / 2**20)
            time.sleep(0.2)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--conflicts", type=int, nargs="+", default=[200, 2000])
    parser.add_argument("--keep", type=Path, help="work in this folder, and leave the results there")
    chosen = parser.parse_args()
    reader = {"languages": {"eng": 1, "rus": -1}, "prompt_language": 1.5, "first_needle": 1, "none": 0.03}
    settings = {
        "conflicts": "facts.csv",
        "models": ["reader"],
        "model_catalog": {"reader": {"backend": "simulated", "reader": reader}},
    }
    memory = Memory()
    memory.start()
    with tempfile.TemporaryDirectory() as scratch:
        for conflicts in chosen.conflicts:
            folder = (chosen.keep or Path(scratch)) / str(conflicts)
            folder.mkdir(parents=True)
            write_table(folder / "facts.csv", conflicts)
            memory.peak_mb = 0
            usage = run_study(folder, settings)
            print(
                f"{conflicts:,} conflicts, {len(answers_in(folder)):,} answers: {usage.seconds:.0f} s, "
                f"largest process {usage.peak_mb:,.0f} MB, all processes {memory.peak_mb:,.0f} MB",
                flush=True,
            )


if __name__ == "__main__":
    main()
