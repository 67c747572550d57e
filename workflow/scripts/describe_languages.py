import json
from pathlib import Path
from typing import TYPE_CHECKING

from crossneedle.analysis.properties import write_properties
from crossneedle.config.schema import Study
from crossneedle.corpus.model import NO_ARTICLES, Corpus
from crossneedle.io.jobs import reporting

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with reporting(snakemake.log[0]):
    study = Study.model_validate(json.loads(snakemake.params.settings))
    corpus = Corpus.load(Path(snakemake.input.corpus)) if snakemake.input.corpus else NO_ARTICLES
    write_properties(Path(snakemake.output[0]).parents[1], study, corpus)
