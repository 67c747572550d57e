"""A FAKE translator: no model, but a rule that writes each word backwards, and so passes the checks."""

import re

from crossneedle.config.schema import Study
from crossneedle.corpus.model import Corpus
from crossneedle.domain.calls import Reply
from crossneedle.inference.models import resolve_model
from crossneedle.inference.settings import model_settings
from crossneedle.inference.stages.listing import CORPUS, GIVEN_CORPUS, NEEDLES
from crossneedle.inference.store.answers import Answers
from crossneedle.inference.translation.translator import Translator
from support.corpus_folders import CorpusFolder
from support.fake_openai import some_name
from support.stages import run_stage

_KEPT = re.compile("John|Miller|David|Baker|Zentrix|ZENTRIX|XQ7|ZK9|Ansel|Rook|[0-9]+")
_SOURCE = re.compile(r"Translate the.*\n\n(.*)|English text:\n(.*)|You translate.*\n\nThe text:\n(.*)")
# Of a host of the first two layouts.
HOSTED = "The summer music festival returns to the old harbour in July."
NEWS_STUDY = {
    "corpus": {"source": "folder", "path": "news"},
    "languages": ["deu", "eng"],
    "sizes": [55],
    "layouts": 4,
    "models": ["simulated"],
}


def backwards(text):
    return re.sub(r"\w+", lambda word: word[0] if _KEPT.fullmatch(word[0]) else word[0][::-1], text)


def source_in(prompt):
    """The text that a prompt asks to have translated, or None for a reader's prompt."""
    found = _SOURCE.match(prompt)
    return found and found[found.lastindex]


def server_entry(url="http://127.0.0.1:9/v1", **more):
    return {"backend": "openai", "name": "fake", "base_url": url, **more}


class Stage:
    """The stage's steps in one process, with `reply(source, attempt)` written straight to the store."""

    def __init__(self, folder):
        self.folder = folder
        self.corpus = CorpusFolder(folder / "news")
        self.reply = lambda source, attempt: backwards(source)
        self.settings = {
            "study": "study",
            "store": folder / "store",
            "translations": folder / "translations",
            "languages": ["deu", "eng"],
            "translator": "one",
            "model_catalog": {"one": server_entry(), "other": server_entry()},
        }
        # Of the latest run: the requests of each round that had any.
        self.rounds = []

    @property
    def study(self):
        return Study.model_validate(self.settings)

    @property
    def translator(self):
        study = self.study
        return Translator(
            study, resolve_model(model_settings(study, study.translator, "translation"), "translation")
        )

    @property
    def asked(self):
        return [request.payload.source for requests in self.rounds for request in requests]

    def file(self, article):
        return self.folder / "translations" / self.settings["study"] / "deu" / f"{article}.txt"

    def translate(self, **changes):
        """The German paragraphs, by article."""
        self.settings |= changes
        self.complete(self.corpus.read(self.study.languages))
        return {article.id: article.paragraphs["deu"] for article in self.made.articles}

    def complete(self, corpus):
        corpus.save(self.folder / GIVEN_CORPUS)
        self._run(CORPUS)
        self.made = Corpus.load(self.folder / CORPUS.makes["corpus"])
        return self.made

    def draft(self, **changes):
        self.settings |= changes
        self._run(NEEDLES)

    def _run(self, stage):
        self.rounds = []
        run_stage(stage, self.study, self.study.translator, self.folder, self._ask)

    def _ask(self, shard):
        self.rounds.append(shard.calls)
        answers = Answers(shard.model.store, shard.model.identity)
        for call in shard.calls:
            reply = self.reply(call.payload.source, call.payload.attempt)
            answers.add(call.key, call.limits, Reply("ok", reply) if isinstance(reply, str) else reply)
        answers.close()


def replace_in(path, old, new):
    text = path.read_text(encoding="utf-8")
    assert old in text
    path.write_text(text.replace(old, new), encoding="utf-8")


def translate_or_read(prompt):
    source = source_in(prompt)
    return backwards(source) if source else some_name(prompt)


def taken(fake):
    """Since the last look: the texts that were to be translated, and the reader's prompts."""
    prompts = [call.prompt for call in fake.calls]
    fake.calls.clear()
    return [*filter(None, map(source_in, prompts))], [prompt for prompt in prompts if not source_in(prompt)]


def news_to_translate(folder, url):
    """Write English articles into `folder`, and return settings in which `url` translates them."""
    CorpusFolder(folder / "news")
    catalog = {"llm": server_entry(url, price={"input": 2, "output": 10})}
    return NEWS_STUDY | {"translator": "llm", "model_catalog": catalog}
