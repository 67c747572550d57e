"""How well the scan aligns pages that have drifted, and how many planted slips it finds.

NTREX's articles are the pages, and its lines their paragraphs. Each language loses a sixth of its paragraphs,
the English too, and a tenth change places with the next. Then a fifth of the numbers that a translation
shares with its English line are changed. The line numbers tell which pairs are right.

Usage: PYTHONPATH=workflow/scripts:tests python benchmarks/scan_accuracy.py NTREX_FOLDER [LANGUAGE...]
"""

import random
import re
import sys
from collections import defaultdict
from pathlib import Path

from crossneedle.corpus.documents.extract import extract
from crossneedle.corpus.documents.model import Page, PagePassage
from support.ntrex_lines import aligned_lines

LANGUAGES = ["cmn", "deu", "rus", "tur"]
LOST, MOVED, CHANGED = 1 / 6, 0.1, 0.2
WHOLE_NUMBER = re.compile(r"(?<![\da-zA-Z.,:/-])[1-9]\d{1,3}(?![\d:/]|[.,]\d)")


def with_slip(english: str, text: str, chance: random.Random) -> str:
    """Return the translation, and now and then with another number for one that the English has too."""
    own, theirs = WHOLE_NUMBER.findall(text), WHOLE_NUMBER.findall(english)
    shared = [number for number in own if own.count(number) == theirs.count(number) == 1]
    if not shared or chance.random() > CHANGED:
        return text
    number = chance.choice(shared)
    other = str(int(number) + chance.choice([-7, -3, 4, 6]))
    return WHOLE_NUMBER.sub(lambda found: other if found[0] == number else found[0], text)


def drifted(lines: list[int], chance: random.Random) -> list[int]:
    kept = [line for line in lines if chance.random() > LOST]
    for index in range(len(kept) - 1):
        if chance.random() < MOVED:
            kept[index : index + 2] = kept[index + 1], kept[index]
    return kept


def main(folder: Path, languages: list[str]) -> None:
    chance, articles = random.Random(1), defaultdict(list)
    for line, article in enumerate((folder / "DOCUMENT_IDS.tsv").read_text().split()):
        articles[article].append(line)
    pairs = {language: aligned_lines(folder, language) for language in languages}
    texts = {"eng": [english for english, _ in pairs[languages[0]]]}
    texts |= {tag: [with_slip(*pair, chance) for pair in own] for tag, own in pairs.items()}
    pages, kept = [], defaultdict(set)
    for tag, own in texts.items():
        for name, lines in articles.items():
            kept[tag].update(order := drifted(lines, chance))
            pages.append(Page(name, tag, f"{tag}/{name}", "", tuple(PagePassage(own[one]) for one in order)))
    found = extract(pages, seed=1)

    def lines_of(statement) -> set[int]:
        return {line for line, text in enumerate(texts[statement.language]) if text == statement.text}

    print("language", "facts", "misaligned", "slips", "found", "misaligned", "others listed", sep="\t")
    for tag in languages:
        facts = [one.statements for one in found.facts if {"eng", tag} <= one.statements.keys()]
        listed = [one for one in found.disagreements if one.other.language == tag]
        shared = [lines_of(one.one) & lines_of(one.other) for one in listed]
        slips = {line for line in kept["eng"] & kept[tag] if texts[tag][line] != pairs[tag][line][1]}
        others = [one for one, lines in zip(listed, shared, strict=True) if not lines & slips]
        print(
            tag,
            len(facts),
            sum(not lines_of(one["eng"]) & lines_of(one[tag]) for one in facts),
            len(slips),
            len(slips & set().union(*shared)),
            shared.count(set()),
            len(others) - shared.count(set()),
            sep="\t",
        )
        for one in others:
            print(
                f"  {one.one.value} | {one.other.value} | {one.one.text} | {one.other.text}", file=sys.stderr
            )


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2:] or LANGUAGES)
