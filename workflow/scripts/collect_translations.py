import json
from pathlib import Path
from typing import TYPE_CHECKING

from crossneedle.config.schema import Study
from crossneedle.core.jobs import reporting
from crossneedle.translation.collecting import collect_translations
from crossneedle.translation.planning import forgetting_on_failure

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with reporting(snakemake.log[0]), forgetting_on_failure(Path(snakemake.input.plan)):
    study = Study.model_validate(json.loads(snakemake.params.settings))
    collect_translations(study, Path(snakemake.input.corpus), Path(snakemake.output.corpus))
