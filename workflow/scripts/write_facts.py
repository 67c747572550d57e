from pathlib import Path
from typing import TYPE_CHECKING

from crossneedle.corpus.model import Corpus
from crossneedle.io.files import file_digest, write_text
from crossneedle.io.jobs import reporting
from crossneedle.report.export.texts import write_conflicts

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with reporting(snakemake.log[0]):
    write_conflicts(
        Corpus.load(Path(snakemake.input.corpus)).conflicts, facts := Path(snakemake.output.facts)
    )
    write_text(Path(snakemake.output.digest), file_digest(facts))
