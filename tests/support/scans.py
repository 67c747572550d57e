"""A folder of documents whose facts are given, so that a scan needs no embedding model."""

import re

from crossneedle.corpus.documents.model import Disagreement, Extraction, FoundFact, Skipped, Statement

TEXTS = {
    "eng": "Welcome to the shop. A parcel of the kind {word} is kept for [{value}] days.",
    "deu": "Willkommen im Laden. Ein Paket der Art {word} wird [{value}] Tage aufbewahrt.",
    "ita": "Benvenuti nel negozio. Un pacco del tipo {word} viene conservato per [{value}] giorni.",
    "fra": "Bienvenue au magasin. Un colis du type {word} est gardé pendant [{value}] jours.",
    "spa": "Bienvenido a la tienda. Un paquete del tipo {word} se guarda durante [{value}] días.",
    "pol": "Witamy w sklepie. Paczka typu {word} jest przechowywana przez [{value}] dni.",
    "nld": "Welkom in de winkel. Een pakket van de soort {word} wordt [{value}] dagen bewaard.",
    "cym": "Croeso i'r siop. Cedwir parsel o'r math {word} am [{value}] diwrnod.",
}
WORDS = (
    "amber",
    "birch",
    "cedar",
    "dune",
    "ember",
    "fjord",
    "grove",
    "heath",
    "isle",
    "jade",
    "kelp",
    "loam",
)


def statement(language, page, marked):
    """The value stands in square brackets, and its sentence is the last."""
    found = re.search(r"\[(.*?)\]", marked)
    text, span = marked.replace(found[0], found[1], 1), (found.start(), found.end() - 2)
    opening = text.rfind(". ", 0, span[0])
    return Statement(
        language, f"{language}/{page}.md", text, span, (opening + 2 if opening > 0 else 0, len(text))
    )


def fact(word, languages=("eng", "deu"), *, page="secret-page", texts=(), real=None, values=("41", "63")):
    """`real` has the pages' own values where they differ from 52, and `texts` other passages."""
    on_page = {tag: (real or {}).get(tag, "52") for tag in languages}
    marked = {tag: TEXTS[tag].format(word=word, value=on_page[tag]) for tag in languages} | dict(texts)
    statements = {tag: statement(tag, page, marked[tag]) for tag in languages}
    name = f"{page}-{word}"
    return FoundFact(
        name, page, name, "number", values, statements, dict.fromkeys(languages, values), on_page
    )


def slip(word, languages=("eng", "deu"), **options):
    """A fact whose English page gives 41, and all others 63."""
    return fact(word, languages, real=dict.fromkeys(languages, "63") | {"eng": "41"}, **options)


class Site:
    """A folder with a page in each language, in which a stand-in for the extractor finds `facts`."""

    def __init__(self, folder, monkeypatch, facts, languages=("eng", "deu")):
        self.folder, self.facts, self.scanned = folder, facts, []
        for tag in languages:
            (folder / tag).mkdir(parents=True)
            (folder / tag / "page.md").write_text(TEXTS[tag[:3]], encoding="utf-8")
        monkeypatch.setattr("crossneedle.corpus.documents.extract.extract", self._extract)

    def _extract(self, pages, seed):
        self.scanned.append(languages := sorted({page.language for page in pages}))
        facts = [one for one in self.facts if one.statements.keys() <= set(languages)]
        differing = [
            Disagreement(one.page, one.statements["eng"], other)
            for one in facts
            for tag, other in one.statements.items()
            if one.on_page[tag] != one.on_page["eng"]
        ]
        return Extraction(
            tuple(facts), tuple(differing), (Skipped("deu/page.md", "was never translated", "=1"),)
        )
