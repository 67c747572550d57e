"""Find faults in the design, and in what only later steps read, before any model call is paid for."""

from pathlib import Path

from crossneedle.analysis.properties import check_properties
from crossneedle.config.prompts import HELPERS, is_whole, texts_of
from crossneedle.config.schema import Study
from crossneedle.corpus.model import Corpus
from crossneedle.corpus.translation.missing import with_stand_ins
from crossneedle.design.build import checked_design
from crossneedle.design.experiment import Files
from crossneedle.inference.backends.inspection import inspector_of
from crossneedle.inference.models import resolve_model
from crossneedle.inference.settings import model_settings
from crossneedle.io.notices import notice
from crossneedle.scoring.answers import Scorers


def check_inputs(study: Study, corpus: Path, needle_files: Files) -> None:
    """Build the study's design and scorers once, so that any fault in them raises its `UserError` now."""
    texts = with_stand_ins(Corpus.load(corpus), study)
    experiment = checked_design(study.design, texts, needle_files).experiment
    Scorers(experiment, study.spellings).check()
    check_properties(study)
    known = {value.id for values in experiment.values({}).values() for value in values}
    for name in study.models:
        entry = study.model_catalog[name]
        if entry.receives == "documents":
            _mention_unused_prompt_texts(study, name)
        inspector_of(entry).check_values(name, known)
    for key, name in study.chat_helpers.items():
        if not (entry := study.model_catalog[name]).frozen:
            kind = HELPERS[key]
            inspector_of(entry).check_helper(resolve_model(model_settings(study, name, kind), kind), key)


def _mention_unused_prompt_texts(study: Study, model_id: str) -> None:
    """Print a note for each whole prompt whose texts a Python function would never receive."""
    for prompt in study.prompts:
        own = study.prompt_catalog.get(prompt, {})
        if is_whole(own) and any(texts_of(prompt, own)):
            notice(
                f"{model_id} is a function, which gets the question and the documents and builds its own "
                f"prompt. The texts of {prompt} do not reach it."
            )
