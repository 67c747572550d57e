"""The list of stages. Planning, the rules, the forecast, export, audit and provenance all loop over it.

To add a stage, write a module here with a subclass of `StageWork`, and add a `Stage` to `STAGES`.
The Snakefile imports this module, so the stages' own modules are named, and imported on first use.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from crossneedle.config.schema import Study
from crossneedle.corpus.question_file import corrected_questions_digest
from crossneedle.corpus.translation.plain_files import corrections_digest
from crossneedle.inference.looks import split_look
from crossneedle.inference.settings import (
    Slice,
    corpus_translation_settings,
    folder_name,
    model_settings,
    needle_files_digest,
    needle_translation_settings,
    question_settings,
)

# Files are named from a study's folder of results. `{model}` stands for the folder of the stage's model,
# and `{models}` for that of each of the study's `models`.
GIVEN_CORPUS = "work/corpus_as_given.json"
TRANSLATED_CORPUS = "work/corpus.json"
DESIGN = "work/design.json"
QUERIES = "work/queries.parquet"
RUN = "work/run.json"
DESCRIPTION = "work/models/{model}/model.json"
ALL_ANSWERS = "work/models/{models}/responses.parquet"
# With a judge: the answers as rules scored them, the same with its judgements, and its identity and exam.
SCORED, JUDGED, JUDGE_RECORD = "work/scored.parquet", "work/judged.parquet", "work/judge.json"
# The cases that it was asked again, without a passage that was aimed at it.
FOLLOW_UPS = "work/follow_ups.json"


def _all_settings(study: Study) -> Slice:
    """Return the study's whole config as JSON values."""
    return study.model_dump(mode="json")


@dataclass(frozen=True, eq=False)
class Stage:
    """A reason to call a model: which models, when, and the class that lists and collects the calls."""

    # Its folder under work/ and logs/.
    name: str
    # What its replies are stored as. The kind is part of their keys, so it must never change.
    kind: str
    # Its subclass of `StageWork`, as `module:Class` within this package.
    work: str
    # The ids of the models that it calls in a study. With none, or only None, the study does not have it.
    calls_models: Callable[[Study], Iterable[str | None]]
    # The files that must be made before its calls can be listed, if the study has their stages.
    needs: tuple[str, ...] = (DESIGN, QUERIES)
    # Stages whose calls must be made first. Each has a function from this stage's model to that stage's.
    after: Mapping["Stage", Callable[[Study, str], str | None]] = field(default_factory=dict)
    # By name, the files that collecting its replies writes. They need `{model}` if it calls several.
    makes: Mapping[str, str] = field(default_factory=dict)
    # The name of the Snakemake rule that collects, if not `collect_<name>`.
    rule: str = ""
    # What its jobs get as `inputs.study`. None gives them their model's settings alone.
    reads: Callable[[Study], Slice] | None = _all_settings
    # A digest of the user's files that it reads. They cannot be among its `needs` if it also writes them.
    watches: Callable[[Study], str] | None = None
    # The most times that it is planned in one run. A round follows only one that made calls.
    rounds: int = 1
    # Its calls go into the answers' shards, so it has no plans. Its work is a `WorkWithAnswers`.
    goes_with_answers: bool = False
    # It runs only when its rule is the target, and is no part of a study's forecast.
    on_request: bool = False
    # Its stored replies go into an export. Those of a stage whose result is exported as text need not.
    is_exported: bool = True
    # A verdict rests on its replies, so a gate that stops early runs it at each look. See `inference.looks`.
    runs_at_looks: bool = False

    def models(self, study: Study) -> list[str]:
        """Return the ids of the models that it calls in this study, sorted and each once."""
        return sorted(set(filter(None, self.calls_models(study))))

    @property
    def folders(self) -> list[str]:
        """Return the folder's name under work/ for each round, which is one pass of planning and calling."""
        return [self.name, *(f"{self.name}-{number}" for number in range(2, self.rounds + 1))]

    @property
    def collects_each_model(self) -> bool:
        """Tell whether it makes files for each of its models, and not one set for its only model."""
        return any("{model}" in path for path in self.makes.values())

    @property
    def precedes_answers(self) -> bool:
        """Tell whether the study's prompts or models are made of this stage's replies."""
        return not self.on_request and STAGES.index(self) < STAGES.index(ANSWERS)

    def plan_folder(self, results: str | Path, model_id: str, folder: str | None = None) -> Path:
        """Return where one model's plan lies: that of the first round, or of the round with this `folder`."""
        return Path(results, "work", folder or self.name, folder_name(model_id), "plan")

    def earlier(self, study: Study, model_id: str) -> list[tuple["Stage", str]]:
        """Return each stage and model whose calls must be made before this model's can be listed."""
        found = ((stage, model_there(study, model_id)) for stage, model_there in self.after.items())
        training = [(TRAINING, model_id)] if model_id in study.trained and self is not TRAINING else []
        return training + [(stage, other) for stage, other in found if other]

    def job_settings(self, study: Study, model_id: str | None) -> dict[str, Any]:
        """Return all that the jobs which plan and collect for one model are told, as JSON values."""
        # Which queries such a study asks depends on all of its settings.
        reads = self.reads or (_all_settings if study.stops_early else None)
        return {
            "stage": self.name,
            "model": model_id and model_settings(study, model_id, self.kind),
            "study": reads and reads(study),
            "files": self.watches and self.watches(study),
        }


def _attentive_models(study: Study) -> Iterable[str]:
    """Return the ids of the study's models whose attention is recorded."""
    return filter(study.records_attention, study.models)


CORPUS = Stage(
    "corpus",
    "translation",
    "translations:CorpusTranslations",
    lambda study: [study.translator],
    needs=(GIVEN_CORPUS,),
    makes={"corpus": TRANSLATED_CORPUS},
    rule="collect_translations",
    reads=corpus_translation_settings,
    watches=corrections_digest,
    rounds=2,
    is_exported=False,
)
# It follows the translator, so that each question is written for the passage that it is asked with.
QUESTIONS = Stage(
    "questions",
    "question",
    "questions:WrittenQuestions",
    lambda study: [study.writer],
    needs=(GIVEN_CORPUS, TRANSLATED_CORPUS),
    makes={"corpus": "work/corpus_with_questions.json"},
    reads=question_settings,
    watches=corrected_questions_digest,
    rounds=4,
    is_exported=False,
)
# The drafts are the user's files, and so not among what it makes: Snakemake would delete them.
NEEDLES = Stage(
    "needles",
    "translation",
    "translations:NeedleTranslations",
    lambda study: [study.translator],
    needs=(),
    rule="draft_needles",
    reads=needle_translation_settings,
    watches=needle_files_digest,
    rounds=2,
    on_request=True,
)
# Every other stage that calls a trained model waits for this one.
TRAINING = Stage(
    "training",
    "training",
    "training:AdapterTraining",
    lambda study: study.trained,
    needs=(GIVEN_CORPUS,),
    makes={"folder": "work/training/{model}/adapter.txt"},
    watches=needle_files_digest,
    is_exported=False,
)
STEPS = Stage(
    "steps",
    "translation",
    "translations:DocumentTranslations",
    lambda study: map(study.step_translator, study.models),
    needs=(DESIGN,),
    reads=None,
    runs_at_looks=True,
)
ANSWERS = Stage(
    "models",
    "answer",
    "answers:QueryAnswers",
    lambda study: study.models,
    after={STEPS: Study.step_translator},
    makes={
        "responses": "work/models/{model}/responses.parquet",
        "description": DESCRIPTION,
        "ages": "work/models/{model}/ages.json",
    },
    rule="collect_answers",
    reads=None,
    runs_at_looks=True,
)
# A margin goes into its answer's shard, where the haystack is in the cache.
MARGINS = Stage(
    "margins",
    "margin",
    "margins:Margins",
    lambda study: filter(study.records_margin, study.models),
    goes_with_answers=True,
)
ATTENTION = Stage(
    "attention",
    "attention",
    "probes:ProbeWork",
    _attentive_models,
    needs=(DESIGN, QUERIES, DESCRIPTION),
    reads=None,
)
KNOCKOUT = Stage(
    "knockout",
    "knockout",
    "probes:ProbeWork",
    _attentive_models,
    needs=(DESIGN, QUERIES, DESCRIPTION),
    after={ATTENTION: lambda study, model_id: model_id},
    reads=None,
)
JUDGE = Stage(
    "judge",
    "judgement",
    "judgements:JudgeWork",
    lambda study: [study.judge],
    needs=(SCORED,),
    makes={"answers": JUDGED, "record": JUDGE_RECORD, "follow_ups": FOLLOW_UPS},
    rule="collect_judgements",
    reads=None,
    runs_at_looks=True,
    rounds=3,
)

# Each comes after those whose replies its calls depend on.
STAGES = [
    CORPUS,
    QUESTIONS,
    NEEDLES,
    TRAINING,
    STEPS,
    ANSWERS,
    MARGINS,
    ATTENTION,
    KNOCKOUT,
    JUDGE,
]


def stage_in(folder: str) -> Stage:
    """Return the stage that has this folder under work/. Its name is one of its folders."""
    return next(stage for stage in STAGES if split_look(folder)[0] in stage.folders)


def stages_of(study: Study) -> Iterator[tuple[Stage, str]]:
    """Yield each stage that a run of the study has, with each model that it calls, in order."""
    for stage in STAGES:
        if not stage.on_request:
            yield from ((stage, model_id) for model_id in stage.models(study))


def called_models(study: Study) -> list[str]:
    """Return the ids of all models that a run of the study may call."""
    return list(dict.fromkeys(model_id for _, model_id in stages_of(study)))


def corpus_stages(study: Study, before: Stage | None = None) -> list[tuple[Stage, str]]:
    """Return the study's stages that make a corpus from the last one, each with its model, up to `before`."""
    earlier = STAGES[: STAGES.index(before)] if before else STAGES
    return [(stage, one) for stage, one in stages_of(study) if stage in earlier and "corpus" in stage.makes]


def corpus_file(study: Study, before: Stage | None = None) -> str:
    """Return the file of the study's final corpus, or of the one that the stage `before` starts from."""
    stages = corpus_stages(study, before)
    return stages[-1][0].makes["corpus"] if stages else GIVEN_CORPUS


def files_named(pattern: str, study: Study, model_ids: Iterable[str]) -> list[str]:
    """Return the files that one of a stage's `needs` or `makes` stands for, given the stage's models."""
    if any(pattern in stage.makes.values() and not stage.models(study) for stage in STAGES):
        return []
    ids = sorted(study.models) if "{models}" in pattern else model_ids
    return list(dict.fromkeys(pattern.format(model=name, models=name) for name in map(folder_name, ids)))
