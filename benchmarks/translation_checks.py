"""How many of NTREX's human translations pass the checks, and how many damaged ones are caught.

Usage: PYTHONPATH=workflow/scripts:tests python benchmarks/translation_checks.py NTREX_FOLDER
"""

import sys
from collections import Counter
from pathlib import Path

from crossneedle.corpus.translation.checks import fault_in
from crossneedle.corpus.translation.targets import target
from support.ntrex_lines import LANGUAGES, aligned_lines


def main(folder: Path) -> None:
    print("language", "lines pass", "half caught", "twice caught", "English caught", sep="\t")
    for language in LANGUAGES:
        lines = aligned_lines(folder, language)
        joiner = target(language).joiner
        fours = [lines[start : start + 4] for start in range(0, len(lines) - 3, 40)]
        paragraphs = [(" ".join(s for s, _ in four), joiner.join(t for _, t in four)) for four in fours]
        trials = (
            lines,
            [(source, text[: len(text) // 2].strip()) for source, text in paragraphs],
            [(source, text + joiner + text) for source, text in paragraphs],
            [(source, source) for source, _ in lines[::10]],
        )
        faults = [Counter(fault_in(*pair, target(language)) for pair in trial) for trial in trials]
        passed = [100 * found[None] / found.total() for found in faults]
        shares = [passed[0], *(100 - share for share in passed[1:])]
        rejected = ", ".join(f"{count} {fault}" for fault, count in faults[0].items() if fault)
        print(language, *(f"{share:.1f}" for share in shares), rejected, sep="\t")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
