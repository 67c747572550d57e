"""Processor time to score short answers, long answers and one that loops. No answer repeats."""

import sys
import time
from itertools import cycle, islice
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "workflow" / "scripts"))

from crossneedle.design.needles import surname_values
from crossneedle.scoring.outcomes import Scorer

SHORT = [
    "John Delcroft",
    "Это Пол Квеллман.",
    "主唱是约翰·德尔克罗夫特。",
    "Başkan Richard Pikehart'tır.",
    "Unbekannt.",
]
PROSE = [
    "The two reports differ on this point. ",
    "Две статьи здесь расходятся. ",
    "两篇报道在这一点上不一致。",
]


def main() -> None:
    long = [(sentence * 200)[:1970] + " Quellman, Делкрофт" for sentence in PROSE]
    loads = [
        ("short", SHORT, 270_000),
        ("2,000 characters", long, 3_000),
        ("looping", ["quellman" * 12_500], 3),
    ]
    scorer = Scorer(surname_values({}, ()), [("not ", ""), ("не ", ""), ("不是", ""), ("", " değil")])
    for name, answers, count in loads:
        started = time.process_time()
        for number, answer in enumerate(islice(cycle(answers), count)):
            scorer.outcome(f"{number}. {answer}", "Delcroft", "Quellman")
        seconds = time.process_time() - started
        print(f"{name}: {count:,} answers in {seconds:.1f} s, {1000 * seconds / count:.3f} ms each")


if __name__ == "__main__":
    main()
