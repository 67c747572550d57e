import json
from pathlib import Path
from typing import TYPE_CHECKING

from crossneedle.config.schema import Study
from crossneedle.corpus.model import Corpus
from crossneedle.design.examples import course_for
from crossneedle.io.jobs import reporting
from crossneedle.runner.material import training_facts

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with reporting(snakemake.log[0]):
    study = Study.model_validate(json.loads(snakemake.params.settings))
    measured = Corpus.load(Path(snakemake.input.corpus)).conflicts
    facts = training_facts(study, study.examples_to_write, measured, "The examples are")
    course_for(study, study.examples_to_write, facts).write_chats(Path(snakemake.output.examples))
