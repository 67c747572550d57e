import json
from pathlib import Path
from typing import TYPE_CHECKING

from crossneedle.analysis.rounds import Rounds
from crossneedle.config.schema import Study
from crossneedle.corpus.model import Corpus
from crossneedle.inference.forecast.build import Forecast, write_forecast
from crossneedle.inference.forecast.first_round import describe_first_round
from crossneedle.inference.forecast.packings import packing_advice
from crossneedle.inference.forecast.terminal import describe_forecast, sample_prompts
from crossneedle.io.jobs import reporting
from crossneedle.report.words import inert
from crossneedle.runner.material import read_material

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with reporting(snakemake.log[0]):
    study = Study.model_validate(json.loads(snakemake.params.settings))
    needles, plan = json.loads(snakemake.params.needles)["files"], Path("results", study.study, "plan.tsv")
    corpus = read_material(study) if snakemake.rule == "plan" else Corpus.load(Path(snakemake.input.corpus))
    forecast = Forecast(study, corpus, needles, has_answers=snakemake.rule != "plan")
    write_forecast(rows := forecast.rows(), plan)
    if snakemake.rule == "plan":
        print(inert("\n".join(sample_prompts(forecast.design, forecast.has_stand_ins))))
        advice = list(packing_advice(study, corpus, needles))
        if study.gate and study.stops_early:
            asked = Rounds(forecast.queries, study.gate, study.unit, study.seed).first(study.models)
            advice.insert(0, describe_first_round(forecast, asked))
        print(describe_forecast(study, rows, plan, advice), flush=True)
