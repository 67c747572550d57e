from pathlib import Path
from typing import TYPE_CHECKING

from crossneedle.analysis.real_disagreements import write_real_disagreements
from crossneedle.corpus.model import Corpus
from crossneedle.io.jobs import reporting

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with reporting(snakemake.log[0]):
    facts = Corpus.load(Path(snakemake.input.corpus)).conflicts
    write_real_disagreements(Path(snakemake.output[0]).parents[1], Path(snakemake.input.answers), facts)
