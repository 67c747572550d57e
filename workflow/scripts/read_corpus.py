import json
from pathlib import Path
from typing import TYPE_CHECKING

from crossneedle.config.corpus import CorpusSettings
from crossneedle.core.jobs import reporting
from crossneedle.corpus.sources import read_corpus

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with reporting(snakemake.log[0]):
    settings = json.loads(snakemake.params.settings)
    corpus = read_corpus(CorpusSettings.model_validate(settings["corpus"]), settings["languages"])
    corpus.save(Path(snakemake.output.corpus))
