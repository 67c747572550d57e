"""Designs built in memory, with no workflow."""

from functools import cache

from crossneedle.config.corpus import CorpusSettings
from crossneedle.config.schema import Study
from crossneedle.corpus.needles import needle_file
from crossneedle.corpus.sources import read_corpus
from crossneedle.design.build import checked_design
from crossneedle.design.study import DesignSettings

FIVE = ("cmn", "deu", "eng", "rus", "tur")


@cache
def corpus_of(ntrex=None, languages=FIVE):
    settings = CorpusSettings(source="ntrex", path=ntrex) if ntrex else CorpusSettings(source="starter")
    return read_corpus(settings, languages)


def design_of(corpus=None, **keys):
    """`keys` are those of a config. The corpus is the starter unless one is given."""
    study = Study.model_validate({"study": "test", **keys})
    needles = {language: needle_file(language, study.needles) for language in {*study.languages, *FIVE}}
    return checked_design(DesignSettings(**study.model_dump()), corpus or corpus_of(), needles)


def prompt_of(design, recipe, prompt="name_only", prompt_language="eng"):
    haystack = design.haystack(recipe)
    return "".join(haystack.parts) + design.question(haystack, prompt, prompt_language)
