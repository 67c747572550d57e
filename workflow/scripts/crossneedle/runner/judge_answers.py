"""The Python interface to rules and a judge, for answers that come from anywhere."""

import subprocess
import sys
import warnings
from collections.abc import Iterable, Mapping, Sequence
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, cast

from crossneedle.config.load import check_study
from crossneedle.config.local import LocalEntry
from crossneedle.config.schema import Study
from crossneedle.domain.calls import Call
from crossneedle.domain.errors import UserError
from crossneedle.domain.vocabulary import Choice
from crossneedle.inference.backends.inspection import inspector_of
from crossneedle.inference.engines import gpu_interpreters
from crossneedle.inference.job import answer_shard
from crossneedle.inference.judging import Judge
from crossneedle.inference.models import resolve_model
from crossneedle.inference.protocol import Model
from crossneedle.inference.settings import model_settings
from crossneedle.inference.shards import Shard, distinct
from crossneedle.inference.stages.listing import JUDGE
from crossneedle.inference.store.answers import Answers
from crossneedle.io.files import WORKFLOW
from crossneedle.io.jobs import user_error_in
from crossneedle.scoring.judge_prompt import JudgeCase
from crossneedle.scoring.judgements import Judgements, final_choice
from crossneedle.scoring.loose_answers import read_loose_answers

# The study under whose name the store keeps the account of what was spent.
_STUDY = "choices"


def choices(
    answers: Iterable[Mapping[str, Any]],
    judge: str | None = None,
    store: str | Path = "store",
    *,
    model_catalog: Mapping[str, Mapping[str, Any]] | None = None,
    budget_usd: float | None = None,
    vllm_python: str | Path | None = None,
) -> list[Choice | None]:
    """Return the value that each answer stands behind: "x1", "x2", "open" or "none", or None if unjudged.

    An answer has the keys `question`, `response`, `x1` and `x2`, and may have the question's `language`.
    Values are written as for `score`. The other arguments are a study's keys. Without a `judge`, rules alone
    decide. So they do, with a warning, if the judge fails its exam of known answers.
    """
    given = {"model_catalog": model_catalog, "budget_usd": budget_usd, "vllm_python": vllm_python}
    settings: dict[str, Any] = {"study": _STUDY, "models": [judge], "judge": judge, "store": store}
    settings |= {key: value for key, value in given.items() if value is not None}
    study = None if judge is None else check_study(settings, "The call of `choices`")
    parts = read_loose_answers(answers)
    cases = list(dict.fromkeys(part.case for part in parts if part.case))
    if not (study and cases and (judgements := ask_judge(study, cases))):
        return [part.choice for part in parts]
    return [final_choice(part, judgements) for part in parts]


def ask_judge(study: Study, cases: Sequence[JudgeCase]) -> Judgements | None:
    """Ask the study's judge what the store lacks, and return its judgements, or None if it fails its exam."""
    model = resolve_model(model_settings(study, str(study.judge), JUDGE.kind), JUDGE.kind)
    with closing(Answers(model.store, model.identity).refresh()) as stored:
        judge = Judge(model, stored)

        def ask(calls: Sequence[Call]) -> None:
            _ask(model, calls, study)
            stored.refresh()

        # The exam goes first, unless that would load a model twice.
        ask(judge.missing(judge.wanted(cases) if model.entry.has_weights else judge.exam_calls))
        if problem := judge.problem_with_exam():
            warnings.warn(problem, stacklevel=3)
            return None
        if not model.entry.has_weights:
            ask(judge.missing(judge.wanted(cases)))
        # The follow-ups.
        ask(judge.untried(judge.wanted(cases)))
        if faults := judge.faults_among(judge.wanted(cases)):
            warnings.warn(f"The judge {model.id} left some answers unjudged. {faults}", stacklevel=3)
        return {case: judge.judgement_of(case) for case in cases}


def _ask(model: Model, calls: Sequence[Call], study: Study) -> None:
    """Make these calls as one shard. A model on a GPU gets a process in its engine's own environment."""
    if not calls or model.entry.frozen:
        return
    inspector, shard = inspector_of(model.entry), Shard(model, distinct(calls), f"{model.id}, {JUDGE.name}")
    inspector.check_helper(model, "judge")
    inspector.download(model, calls)
    if not model.entry.needs_gpu_environment:
        answer_shard(shard, sys.stderr)
        return
    entries = {model.id: cast(LocalEntry, model.entry)}
    pythons = gpu_interpreters(entries, str(study.vllm_python or "") or None, runs_here=True)
    with TemporaryDirectory(prefix="crossneedle-") as scratch:
        saved, done, log = (Path(scratch, name) for name in ("shard.json", "done", "log"))
        shard.save(saved)
        job = WORKFLOW / "scripts" / "answer_shard.py"
        if subprocess.run(
            [pythons[model.entry.backend], "-I", job, saved, done, log], check=False
        ).returncode:
            end = log.read_text(encoding="utf-8", errors="replace")[-2000:] if log.is_file() else ""
            raise UserError(user_error_in(log) or f"The job of the judge {model.id} failed.\n{end}")
