"""Choose the queries of the next round of a gate that stops early, from the answers of the last."""

from pathlib import Path

import polars as pl

from crossneedle.analysis.misreadings import Misreadings
from crossneedle.analysis.rounds import Rounds
from crossneedle.analysis.stopping import open_rows
from crossneedle.config.schema import Study
from crossneedle.inference.looks import delete_looks
from crossneedle.inference.stages.answers import scored_from_store
from crossneedle.inference.stages.judgements import JudgeWork
from crossneedle.inference.stages.listing import JUDGE
from crossneedle.inference.stages.look_inputs import LookInputs
from crossneedle.scoring.answers import Scorers
from crossneedle.scoring.checked import labelled


def write_look(study: Study, results: Path, look: int, asked_out: Path) -> None:
    """Write the queries that are asked by the end of a `look`, or an empty file if it is not needed."""
    assert study.gate
    if look == 1:
        delete_looks(results)
    last = LookInputs(results, {}, look - 1)
    last.study = study
    rounds = Rounds(last.queries, study.gate, study.unit, study.seed)
    asked = rounds.first(study.models) if look == 1 else _further_queries(last, rounds)
    asked_out.parent.mkdir(parents=True, exist_ok=True)
    if asked is None:
        asked_out.write_bytes(b"")
    else:
        asked.write_parquet(asked_out)


def _further_queries(last: LookInputs, rounds: Rounds) -> pl.DataFrame | None:
    """Return the queries of the `last` look with those of one more, or None if no row wants any."""
    study = last.study
    assert study.gate
    if len(last.asked) == len(study.models) * len(last.queries) or all(map(last.is_left_out, study.models)):
        return None
    answers, misreadings = _scored(last), None
    if study.checked:
        experiment = last.design.experiment
        answers, items = labelled(answers, study.checked, experiment, study.spellings, last.queries)
        misreadings = Misreadings(items)
    asked = rounds.after(last.asked, open_rows(answers, study.gate, study.unit, last.queries, misreadings))
    return asked if len(asked) > len(last.asked) else None


def _scored(look: LookInputs) -> pl.DataFrame:
    """Return the answers so far, with the choices of the rules and of any judge. No margin is read."""
    if judge := look.study.judge:
        for plan in look.plans(JUDGE, judge):
            plan.refuse_if_failed()
        answers = look.work_as(JudgeWork, JUDGE, judge).judged()
    else:
        answers = scored_from_store(look, Scorers(look.design.experiment, look.study.spellings))
    return answers.with_columns(margin=pl.lit(None, pl.Float64), name_probability=pl.lit(None, pl.Float64))
