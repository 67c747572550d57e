import json
from pathlib import Path
from typing import TYPE_CHECKING

from crossneedle.config.schema import Study
from crossneedle.inference.plans import Plan
from crossneedle.inference.translation.drafts import draft_needles
from crossneedle.io.jobs import reporting

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with reporting(snakemake.log[0]):
    Plan(snakemake.input.round[0]).refuse_if_failed()
    draft_needles(
        Study.model_validate(json.loads(snakemake.params.settings)), Path(snakemake.params.unfinished)
    )
