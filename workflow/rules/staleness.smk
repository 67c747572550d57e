# Needs every other rule. Makes each job run again when its params or its code differ from those that its
# results were made from, wherever those results were made.

from crossneedle.inference.releases import needs_recheck
from crossneedle.runner.gate import is_gate_file_due
from crossneedle.runner.staleness import MadeFrom, code_digest

STAMPS = Path(".snakemake", "crossneedle", "stamps")
UNFINISHED = list(unfinished_plans()) if SETTINGS.models or IS_SCANNED else []
# A verdict is about the system as it is now, so each asking of the gate makes these again.
RECHECKED = [
    plan for plan, name in zip(PLANS, MODEL_IDS.values()) if needs_recheck(SETTINGS.model_catalog[name])
]
MADE_FROM = MadeFrom(Path(WORK, "made_from.json"), STAMPS if workflow.is_main_process else None)


def stamp(step, wildcards):
    """Return the stamp of one job of a rule, as a list of inputs."""
    params = [value(wildcards) if callable(value) else value for value in step.params]
    code = code_digest(WORKFLOW / "rules" / step.script)
    job = str(step.output[0].apply_wildcards(dict(wildcards.items())))
    is_due = job in UNFINISHED or (job in RECHECKED and asks_gate())
    if step.name == "choose_facts":
        has_ended = MADE_FROM.has(f"{RESULTS}/{looks.ASKED}")
        is_due = bool(UNFINISHED or (RECHECKED and asks_gate()) or not has_ended)
    if job in GATE_FILES:
        is_due = is_gate_file_due(Path(job), asks_gate=asks_gate(), rechecks=bool(RECHECKED))
    return MADE_FROM.stamp(job, [params, code], is_due=is_due)


for step in workflow.rules:
    if step.script and step.output:
        step.set_input(stamp=lambda wildcards, step=step: stamp(step, wildcards))


def outputs_of(jobs):
    return [str(path) for job in jobs for path in job.output]


def retire_stale_results():
    """Set aside the results of the jobs that are about to run, and all that follows from them."""
    jobs = list(workflow.dag.needrun_jobs())
    steps = [([*filter(lambda path: not callable(path), step.input)], step.output) for step in workflow.rules]
    stale = outdated.downstream(outputs_of(jobs), steps)
    made = {str(path) for _, outputs in steps for path in outputs}
    outdated.set_aside(Path(RESULTS), stale, made, runs_models=bool(SETTINGS.models))
    MADE_FROM.forget(stale | set(PLAN_FILES if any(job.name == "plan" for job in jobs) else ()))


def record_results():
    """Note what the results of a finished run were made from, and drop those that they replace."""
    MADE_FROM.remember(outputs_of(workflow.dag.jobs))
    outdated.drop_once_replaced(Path(RESULTS))
