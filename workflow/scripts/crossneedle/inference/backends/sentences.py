"""Split English into sentences, for models that drop some when they are given several."""

import re

_BREAK = re.compile(r"""([.!?…]["'”’)\]]*) +(?=["'“‘(\[]*[A-ZÀ-Þ0-9])""")
_ABBREVIATION = re.compile(
    r"\b(?:[A-Za-z]|Mrs?|Ms|Dr|Prof|St|Mt|Ft|Gen|Col|Capt|Lt|Sgt|Sen|Rep|Gov|Rev|Jr|Sr|Inc|Ltd|Corp|Co|Nos?|vs"
    r"|approx|Jan|Feb|Aug|Sept?|Oct|Nov|Dec)\.$"
)


def split_sentences(paragraph: str) -> list[str]:
    """In doubt it does not split: half a sentence translates worse than two."""
    sentences, start = [], 0
    for found in _BREAK.finditer(paragraph):
        sentence = paragraph[start : found.end(1)]
        if any(map(str.isalpha, sentence)) and not _ABBREVIATION.search(sentence):
            sentences.append(sentence)
            start = found.end()
    return [*sentences, paragraph[start:]]
