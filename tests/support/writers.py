"""A FAKE writer on loopback, which is no model but a rule, and a study of made-up facts with blanks."""

import csv
import re

from crossneedle.corpus.model import Corpus
from crossneedle.inference.stages.listing import QUESTIONS
from support.fake_openai import FakeOpenAI

TEXTS = {
    "eng": "Depot K{number} lies by the river. It was opened to the public in {{value}}.",
    "deu": "Das Depot K{number} liegt am Fluss. Es wurde im Jahr {{value}} für alle geöffnet.",
    "rus": "Склад K{number} стоит у реки. Он был открыт для всех в {{value}} году.",
}
WRITTEN = {
    "English": "In which year did depot K{number} open?",
    "German": "In welchem Jahr wurde das Depot K{number} eröffnet?",
    "Russian": "В каком году открылся склад K{number}?",
}


class FakeWriter(FakeOpenAI):
    """`drafts` overrules it by fact, language's name and try. It answers no question that holds "why"."""

    def __init__(self, **keys):
        super().__init__(self._reply, **keys)
        self.drafts, self.asked = {}, []

    def _reply(self, prompt):
        text, _, request = prompt.rpartition("Text: ")[2].partition("\n")
        if not (depot := re.search(r"K(\d+)", text)):
            return "A probe."
        self.asked.append(f"{text}\n{request}")
        if language := re.search(r"Question in (\w+):", request):
            key = int(depot[1]), language[1], 2 if "must be" in request else 1
            return self.drafts.get(key, WRITTEN[language[1]].format(number=depot[1]))
        return "unknown" if "why" in request.lower() else re.search(r"\d{4}", text)[0]

    def entry(self, **keys):
        return {"backend": "openai", "name": "fake-writer", "base_url": self.url, "revision": "1", **keys}


def write_blanks(folder, numbers=range(2), texts=TEXTS, prefix="f"):
    """Write facts.csv, in which each question is its passage's last sentence with a blank."""
    rows = [["conflict", "language", "question", "text", "value_a", "value_b"]]
    for number in numbers:
        for language, text in texts.items():
            text = text.format(number=number)
            question = f"K{number}: {text.rpartition('. ')[2].replace('{value}', '____')}"
            rows.append([f"{prefix}{number}", language, question, text, 1100 + 2 * number, 1101 + 2 * number])
    folder.mkdir(parents=True, exist_ok=True)
    with (folder / "facts.csv").open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows(rows)


def written_study(folder, writer, **keys):
    """Write facts with blanks into `folder`, and return the settings that have `writer` replace them."""
    write_blanks(folder)
    return {
        "conflicts": {"path": "facts.csv"},
        "languages": ["deu", "eng"],
        "models": ["simulated"],
        "model_catalog": {"fake": writer.entry()},
        "writer": "fake",
        **keys,
    }


def final_facts(study):
    return Corpus.load(study.results / QUESTIONS.makes["corpus"]).conflicts


def questions_of(study):
    """Return the final corpus's questions, by fact and language."""
    return {
        (conflict.id, language): wording.question
        for conflict in final_facts(study).conflicts
        for language, wording in conflict.wordings.items()
    }
