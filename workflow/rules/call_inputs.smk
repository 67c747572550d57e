# What the rules that plan and make calls ask of a stage and its plans: their jobs, and what each of them needs.

from itertools import count

from crossneedle.inference import looks
from crossneedle.inference.plans import Plan, ShardNeeds
from crossneedle.inference.stages.listing import called_models, stage_in

CALLS = f"{WORK}/{{stage}}/{{model}}"
CALL_LOGS = f"{LOGS}/{{stage}}/{{model}}"
MODEL_BY_FOLDER = {folder_name(model_id): model_id for model_id in SETTINGS.model_catalog}
# Training takes a GPU wherever it can have one.
NEEDS_ENGINES = any(
    SETTINGS.model_catalog[name].needs_gpu_environment or name in SETTINGS.trained
    for name in called_models(SETTINGS)
)


wildcard_constraints:
    stage=f"{looks.FOLDER_PREFIX_PATTERN}(?:{'|'.join(folder for stage in STAGES for folder in stage.folders)})",
    shard="[0-9a-f]+",


def stage_of(wildcards):
    return stage_in(wildcards.stage)


def plan_of(wildcards):
    return Plan(f"{WORK}/{wildcards.stage}/{wildcards.model}/plan")


def models_of(stage, wildcards):
    """Return the job's model in a list. A job with no such wildcard has the stage's only model, if any."""
    return [MODEL_BY_FOLDER[wildcards.model]] if wildcards.get("model") else stage.models(SETTINGS)


def job_settings(stage, wildcards):
    """Return what a job of the stage is told, as JSON."""
    return canonical_json(stage.job_settings(SETTINGS, next(iter(models_of(stage, wildcards)), None)))


def is_collected(stage):
    """Tell whether the stage has a rule that collects its replies."""
    return stage.on_request or bool(stage.makes and stage.models(SETTINGS))


def log_of_collecting(stage):
    folder = f"{LOGS}/{stage.name}/{{model}}" if stage.collects_each_model else f"{LOGS}/{stage.name}"
    return f"{folder}/collect_replies.log"


def files_to_collect_from(stage):
    """Return what the stage needs and its first plan, which are known before any checkpoint has run."""
    if not stage.collects_each_model:
        models = stage.models(SETTINGS)
        return [*files_of(stage.needs, models), *(str(stage.plan_folder(RESULTS, one)) for one in models)]
    own = [f"{RESULTS}/{path}" for path in (*stage.needs, f"work/{stage.name}/{{model}}/plan")]
    return [file for path in own for file in expand(path, models=MODEL_IDS, allow_missing=True)]


def plans_of_round(folder):
    """Return the plans of all models in one round of a stage."""
    stage = stage_in(folder)
    return [str(stage.plan_folder(RESULTS, model_id, folder)) for model_id in stage.models(SETTINGS)]


def finished_round(folder, model_id):
    """Return one model's plan in one round, and then what its jobs leave.

    A plan has no jobs where the store has it all, so that none queues for a GPU.
    """
    model = folder_name(model_id)
    path = checkpoints.plan_calls.get(stage=folder, model=model).output.plan
    plan = Plan(path)
    # These are awaited and are no inputs, or a change to any model would run every finished shard again.
    if not plan.is_done:
        # All models are checked together, so that none is called in a study that cannot finish.
        if not stage_in(folder).on_request:
            checkpoints.check_inputs.get()
        for other in stage_in(folder).models(SETTINGS):
            checkpoints.plan_calls.get(stage=folder, model=folder_name(other))
        if NEEDS_ENGINES:
            checkpoints.prepare_engines.get(stage=folder)
        if plan.needs_weights:
            checkpoints.fetch_model.get(stage=folder, model=model)
            if "problem" in read_json(plan.fetched):
                return [path]
    return [path, *map(str, plan.marks())]


def finished_calls(stage, model_id, look=0):
    """Return `finished_round` of each of the stage's rounds, until one has made no calls."""
    files = []
    for folder in stage.folders:
        plan, *marks = finished_round(looks.at_look(folder, look), model_id)
        files += [plan, *marks]
        if not marks:
            break
    return files


def files_to_plan_from(wildcards):
    """Return what a plan's stage needs. At a look nothing is collected, so it needs the answers' calls."""
    stage, (_, look) = stage_of(wildcards), looks.split_look(wildcards.stage)
    if not look:
        asked = [looks.ASKED] if SETTINGS.stops_early and stage.runs_at_looks else []
        return files_of([*stage.needs, *asked], [MODEL_BY_FOLDER[wildcards.model]])
    answered = SETTINGS.models if STAGES.index(stage) > STAGES.index(listing.ANSWERS) else []
    calls = [file for model_id in answered for file in finished_calls(listing.ANSWERS, model_id, look)]
    return [DESIGN, QUERIES, f"{RESULTS}/{looks.asked_by(look)}", *calls]


def calls_before(wildcards):
    """Return the finished calls that a plan waits for: of earlier stages, or of its own last round.

    It also follows its own last look, so that a model which failed there is not called again in this run.
    """
    stage, model_id = stage_of(wildcards), MODEL_BY_FOLDER[wildcards.model]
    folder, look = looks.split_look(wildcards.stage)
    if number := stage.folders.index(folder):
        return finished_round(looks.at_look(stage.folders[number - 1], look), model_id)
    before = [
        (one, name, look if one.runs_at_looks else 0) for one, name in stage.earlier(SETTINGS, model_id)
    ]
    if SETTINGS.stops_early and stage.runs_at_looks and look != 1:
        before.append((stage, model_id, look - 1 if look else last_look()))
    return [file for earlier in before for file in finished_calls(*earlier)]


def calls_to_collect(stage, wildcards):
    """Return `finished_calls` for the job's model, or for each of the stage's models."""
    return [file for model_id in models_of(stage, wildcards) for file in finished_calls(stage, model_id)]


def unfinished_plans():
    """Return the plans that the last run left with failed calls, and those that they wait for."""
    for stage, model_id in stages_of(SETTINGS):
        if Plan(stage.plan_folder(RESULTS, model_id)).is_unfinished:
            for one, its_model in [(stage, model_id), *stage.earlier(SETTINGS, model_id)]:
                yield str(one.plan_folder(RESULTS, its_model))


def interpreter(wildcards):
    """Return the Python that runs a shard: its engine's own, or else this one."""
    entry, engines = plan_of(wildcards).model.entry, Path(WORK, "engines", f"{wildcards.stage}.json")
    pythons = read_json(engines) if entry.needs_gpu_environment and engines.exists() else {}
    return pythons.get(entry.backend, sys.executable)


def shard_threads(wildcards):
    """Return a shard's cores. On one machine an engine takes all, so that one shard runs at a time."""
    entry = plan_of(wildcards).model.entry
    if not entry.has_weights:
        return 1
    return workflow.cores if workflow.local_exec else 4 * max(1, entry.gpus_needed)


def shard_needs(wildcards):
    return ShardNeeds.read(plan_of(wildcards), wildcards.shard)


def calls_of_look(look):
    """Return the finished calls of every stage and model at a look."""
    return [
        file
        for stage, model_id in stages_of(SETTINGS)
        if look and stage.runs_at_looks
        for file in finished_calls(stage, model_id, look)
    ]


def last_look():
    """Return the number of the look after which no row wants more facts."""
    for look in count(1):
        if not os.path.getsize(checkpoints.choose_facts.get(look=look + 1).output.asked):
            return look


def settings_of_calls(wildcards):
    """Return the settings of each model that a look calls, with the digests of its files."""
    stages = [(stage, model_id) for stage, model_id in stages_of(SETTINGS) if stage.runs_at_looks]
    return canonical_json([stage.job_settings(SETTINGS, model_id)["model"] for stage, model_id in stages])
