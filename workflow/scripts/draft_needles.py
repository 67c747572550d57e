import json
from pathlib import Path
from typing import TYPE_CHECKING

from crossneedle.config.schema import Study
from crossneedle.core.jobs import reporting
from crossneedle.translation.drafts import draft_needles
from crossneedle.translation.planning import forgetting_on_failure

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with reporting(snakemake.log[0]), forgetting_on_failure(Path(snakemake.input.plan)):
    draft_needles(
        Study.model_validate(json.loads(snakemake.params.settings)), Path(snakemake.params.unfinished)
    )
