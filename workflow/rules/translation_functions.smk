# The input and resource functions of translation.smk.


def corpus_of_task(wildcards):
    return rules.read_corpus.output.corpus if wildcards.task == "corpus" else []


def finished_round(task, name):
    """Nothing where the store has it all, so that no job queues for a GPU."""
    plan = Path(checkpoints.plan_translation.get(task=task, round=name).output.plan)
    if not (plan / "shard.json").exists():
        return []
    done = plan.with_name("done.api" if TRANSLATOR.backend == "openai" else "done.shard")
    if not done.exists():
        # Awaited here and no input, or a change to any setting would run a finished round again.
        checkpoints.prepare_translator.get(task=task, round=name)
    return [str(done)]


def finished_rounds(task):
    first = finished_round(task, "first")
    return first and first + finished_round(task, "retries")


def translator_interpreter(wildcards):
    engine = Path(ROUND.format(**wildcards), "engine.json")
    return (engine.exists() and read_json(engine)["gpu_python"]) or sys.executable


def translation_needs(wildcards):
    folder = Path(ROUND.format(**wildcards))
    return ShardNeeds.read(TRANSLATOR, folder / "plan", "shard", folder / "fetched.json")
