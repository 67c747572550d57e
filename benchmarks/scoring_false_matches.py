"""List the real words and surnames that scoring takes for one of ours. Needs `pip install wordfreq names`."""

import sys
from pathlib import Path

import names
import wordfreq

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "workflow" / "scripts"))

from crossneedle.design.needles import surname_values
from crossneedle.scoring.outcomes import Scorer

BATCH = 200


def report(source: str, words: list[str]) -> int:
    scorer = Scorer(surname_values({}, ()))
    for start in range(0, len(words), BATCH):
        batch = words[start : start + BATCH]
        if scorer.mentions(",".join(batch)):
            print(source, *filter(scorer.mentions, batch))
    return len(words)


def main() -> None:
    census = Path(names.FILES["last"]).read_text(encoding="ascii").splitlines()
    surnames = report("census", [line.split()[0].title() for line in census])
    languages = wordfreq.available_languages()
    words = sum(report(language, list(wordfreq.iter_wordlist(language))) for language in languages)
    print(f"Checked {surnames:,} surnames, and {words:,} words in {len(languages)} languages.")


if __name__ == "__main__":
    main()
