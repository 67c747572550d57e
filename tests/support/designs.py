"""Designs built in memory, with no workflow."""

from dataclasses import replace
from functools import cache

from crossneedle.config.corpus import CorpusSettings
from crossneedle.config.schema import Study
from crossneedle.corpus.model import Corpus
from crossneedle.corpus.phrases import needle_file
from crossneedle.corpus.sources import read_corpus
from crossneedle.design.build import checked_design
from crossneedle.design.needles import DEMANDS, SURNAMES, shipped_needles
from crossneedle.design.paper import PaperExperiment
from crossneedle.domain.factors import Condition
from crossneedle.domain.trials import Trial
from crossneedle.scoring.answers import Scorers

FIVE = ("cmn", "deu", "eng", "rus", "tur")


@cache
def corpus_of(ntrex=None, languages=FIVE):
    settings = CorpusSettings(source="ntrex", path=ntrex) if ntrex else CorpusSettings(source="starter")
    return read_corpus(settings, languages, DEMANDS)


def design_of(corpus=None, **keys):
    """`keys` are those of a config. The corpus is the starter unless one is given."""
    study = Study.model_validate({"study": "test", **keys})
    needles = {language: needle_file(language, study.needles) for language in {*study.languages, *FIVE}}
    return checked_design(study.design, corpus or corpus_of(), needles)


def trial_of(layout, size, l1, l2, prompt_language="eng", **levels):
    return Trial(layout, (l1, l2), Condition({"size": size, **levels}), prompt_language)


def prompt_of(design, trial):
    return "".join(design.haystack(trial).parts) + design.question(trial)


def paper_scorer(spellings=None, needles=None):
    """As in a study with these needle files, or else with all that we ship, but for their spellings."""
    if needles is None:
        needles = [
            replace(
                one,
                spellings={},
                native_names={k: v for k, v in one.native_names.items() if k not in SURNAMES},
            )
            for one in shipped_needles()
        ]
    experiment = PaperExperiment(None, Corpus("", "", (), {}), {one.language: one for one in needles})
    return Scorers(experiment, spellings or {}).of("editor")
