from pathlib import Path
from typing import TYPE_CHECKING

from crossneedle.analysis.comprehension import comprehension
from crossneedle.analysis.schemas import COMPREHENSION, MISLED
from crossneedle.analysis.truth import misled
from crossneedle.analysis.tsv import read_observations, write_result
from crossneedle.io.jobs import reporting

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with reporting(snakemake.log[0]):
    answers = read_observations(Path(snakemake.input.answers))
    for table, count in ((COMPREHENSION, comprehension), (MISLED, misled)):
        if table in snakemake.params.tables:
            write_result(Path(snakemake.output[0]).parents[1], table, count(answers))
