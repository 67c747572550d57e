# What the rules that make calls ask of a plan: its jobs, and what each of them needs.

from crossneedle.inference.plans import Plan
from crossneedle.runner.resources import ShardNeeds


def plan_of(wildcards):
    return Plan(f"{WORK}/{wildcards.kind}/{wildcards.caller}/plan")


def stage_of(kind, caller):
    """All models are checked together, so that none loads in a study that cannot finish."""
    return caller if kind == "translation" else kind


def plans_of_stage(wildcards):
    together = {"models": PLANS, "steps": sorted(set(STEP_PLANS.values()))}
    together |= {
        kind: [f"{WORK}/{kind}/{one}/plan" for one in ATTENTIVE] for kind in ("attention", "knockout")
    }
    return together.get(wildcards.stage, [f"{WORK}/translation/{wildcards.stage}/plan"])


def made_calls(folder):
    """What the plan's jobs leave. Nothing where the store has it all, so that no job queues for a GPU."""
    plan = Plan(folder)
    kind, caller = plan.folder.parts[-3:-1]
    if not plan.is_done:
        # Awaited here and no input, or a change to any model would run every finished shard again.
        checkpoints.prepare_engines.get(stage=stage_of(kind, caller))
        if plan.needs_weights:
            checkpoints.fetch_model.get(kind=kind, caller=caller)
            if "problem" in read_json(plan.fetched):
                return []
    return list(map(str, plan.marks()))


def interpreter(wildcards):
    entry = plan_of(wildcards).model.entry
    engines = Path(WORK, "engines", f"{stage_of(wildcards.kind, wildcards.caller)}.json")
    pythons = read_json(engines) if entry.needs_gpu_environment and engines.exists() else {}
    return pythons.get(entry.backend, sys.executable)


def shard_threads(wildcards):
    """On one machine an engine takes every core, so that one shard runs at a time unless a profile differs."""
    entry = plan_of(wildcards).model.entry
    if not entry.has_weights:
        return 1
    return workflow.cores if workflow.local_exec else 4 * max(1, entry.gpus_needed)


def shard_needs(wildcards):
    return ShardNeeds.read(plan_of(wildcards), wildcards.shard)


def finished(planning, **wildcards):
    """The plan of that checkpoint, and then what its jobs leave."""
    plan = planning.get(**wildcards).output.plan
    return [plan, *made_calls(plan)]


def finished_round(task, name):
    return finished(checkpoints.plan_translation, task=task, round=name)


def last_round(task):
    """Its plan, and then what its jobs leave."""
    first = finished_round(task, "first")
    return finished_round(task, "retries") if Plan(first[0]).marks() else first


def finished_steps(wildcards):
    """The translations that a model's prompts are made of."""
    if not (translator := SETTINGS.step_translator(MODEL_IDS[wildcards.model])):
        return []
    return finished(checkpoints.plan_steps, caller=models.folder_name(translator))


def finished_probes(kind, caller):
    return finished(checkpoints.plan_probes, probe=kind, caller=caller)


def translator_settings(wildcards):
    model_id = MODEL_IDS[wildcards.caller] if SETTINGS.translator is None else SETTINGS.translator
    return canonical_json(models.model_settings(SETTINGS, model_id) | {"margin": False})


def model_settings(wildcards):
    return canonical_json(models.model_settings(SETTINGS, MODEL_IDS[wildcards.model]))
