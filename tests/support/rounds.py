"""A study of made-up depots whose gate stops early, with functions that write down each call."""

import csv
from collections import Counter

from support.studies import ROOT, Study

GATE = {"max_gap": 0.2, "stop_early": True}
_TEXTS = {
    "eng": ("When did depot K{} open?", "Depot K{} opened in {{value}}."),
    "deu": ("Wann öffnete Depot K{}?", "Depot K{} öffnete {{value}}."),
    "fra": ("Quand le dépôt K{} a-t-il ouvert ?", "Le dépôt K{} a ouvert en {{value}}."),
    "spa": ("¿Cuándo abrió el depósito K{}?", "El depósito K{} abrió en {{value}}."),
    "swe": ("När öppnade depån K{}?", "Depån K{} öppnade {{value}}."),
}
_COUNTING = """

def believes_english(question, documents):
    return _value(_english_first(documents)[0])


def believes_english_in_half_of_the_facts(question, documents):
    return (believes_english if _number(question) % 2 else takes_the_first)(question, documents)


def fails_on_a_few_facts(question, documents):
    if _number(question) % 10 == 0 and question.startswith("Wann") and documents[0]["language"] == "eng":
        raise LookupError("no source")
    return takes_the_first(question, documents)


def counted(question, documents):
    with open("calls.txt", "a", encoding="utf-8") as calls:
        print(repr((question, documents)), file=calls)
    with open("system.txt", encoding="utf-8") as today:
        return globals()[today.read()](question, documents)
"""


class Depots(Study):
    """Its one model, `ours`, answers as the function that `behave_as` last named. Its file stays."""

    def __init__(self, folder, facts, languages=("deu", "eng"), entry=None, **settings):
        catalog = {"ours": {"backend": "python", "name": "systems.py:counted", **(entry or {})}}
        own = {"conflicts": "facts.tsv", "models": ["ours"], "model_catalog": catalog, "gate": GATE}
        super().__init__(folder, own | settings)
        folder.mkdir(parents=True, exist_ok=True)
        (folder / "systems.py").write_text((ROOT / "tests" / "data" / "systems.py").read_text() + _COUNTING)
        with (folder / "facts.tsv").open("w", encoding="utf-8", newline="") as file:
            table = csv.writer(file, delimiter="\t")
            table.writerow(["conflict", "language", "question", "text", "value_a", "value_b"])
            for number in range(facts):
                for tag in languages:
                    texts = (text.format(number) for text in _TEXTS[tag])
                    table.writerow([f"f{number}", tag, *texts, 1100 + 2 * number, 1101 + 2 * number])

    def behave_as(self, function):
        (self.folder / "system.txt").write_text(function)
        return self

    def gate(self, *targets, **changes):
        """Its exit status, and what it printed."""
        process = self.start("gate", *targets, **changes)
        output = process.communicate()[0]
        return process.returncode, output

    def take_calls(self):
        """How often each call was made since this was last asked."""
        log = self.folder / "calls.txt"
        calls = Counter(log.read_text(encoding="utf-8").splitlines() if log.exists() else ())
        log.unlink(missing_ok=True)
        return calls
