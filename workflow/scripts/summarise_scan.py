import json
from pathlib import Path
from typing import TYPE_CHECKING

from crossneedle.config.schema import Study
from crossneedle.corpus.documents.scan import Scan
from crossneedle.corpus.model import Corpus
from crossneedle.io.jobs import reporting
from crossneedle.report.scan.summary import scan_summary

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with reporting(snakemake.log[0]):
    study = Study.model_validate(json.loads(snakemake.params.settings))
    asked = sum(len(Corpus.load(Path(path)).conflicts.conflicts) for path in snakemake.input.corpus)
    print(scan_summary(Scan.load(Path(snakemake.input.scan)), study, asked), flush=True)
