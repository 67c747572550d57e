# Needs the corpus as given. Makes the corpus in all of the study's languages, and drafts needle files.
# Either task takes two rounds at most: first attempts, then the retries of those that failed.

from crossneedle.translation import wiring as translation

ROUND = f"{WORK}/translation/{{task}}/{{round}}"
ROUND_LOGS = f"{LOGS}/translation/{{task}}_{{round}}"
TRANSLATES_HERE = not isinstance(SETTINGS.model_catalog.get(SETTINGS.translator), LocalEntry)


wildcard_constraints:
    task="corpus|needles",
    round="first|retries",


def corpus_of_task(wildcards):
    return rules.read_corpus.output.corpus if wildcards.task == "corpus" else []


def finished_round(task, name):
    """Nothing where the store has it all, so that no job queues for a GPU."""
    plan = Path(checkpoints.plan_translation.get(task=task, round=name).output.plan)
    done = plan.with_name("done.here" if TRANSLATES_HERE else "done.cluster")
    return [str(done)] if (plan / "shard.json").exists() else []


def finished_rounds(task):
    first = finished_round(task, "first")
    return first and first + finished_round(task, "retries")


def translator_interpreter(wildcards, input):
    return (Path(input.engine).exists() and read_json(Path(input.engine))["python"]) or sys.executable


checkpoint plan_translation:
    input:
        corpus=corpus_of_task,
        before=lambda wildcards: (
            finished_round(wildcards.task, "first") if wildcards.round == "retries" else []
        ),
    output:
        plan=directory(f"{ROUND}/plan"),
    log:
        f"{ROUND_LOGS}_plan.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        settings=lambda wildcards: translation.settings_json(SETTINGS, wildcards.task),
        files=lambda wildcards: translation.files_digest(SETTINGS, wildcards.task),
        weights=SETTINGS.translator and wiring.model_settings(SETTINGS, SETTINGS.translator).get("files"),
        code=code_digest("plan_translation"),
    script:
        "../scripts/plan_translation.py"


# Every translation waits for this, so that none is paid for in a study that cannot finish.
rule prepare_translator:
    input:
        plan=rules.plan_translation.output.plan,
        corpus=corpus_of_task,
        checked=lambda wildcards: rules.check_inputs.output if wildcards.task == "corpus" else [],
    output:
        engine=f"{ROUND}/engine.json",
    log:
        f"{ROUND_LOGS}_prepare.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        settings=settings_json(),
        needles=lambda wildcards: needle_settings(wildcards) if wildcards.task == "corpus" else "{}",
        runs_here=not workflow.non_local_exec,
    script:
        "../scripts/prepare_translator.py"


rule translate_shard:
    input:
        plan=rules.plan_translation.output.plan,
        engine=ancient(rules.prepare_translator.output.engine),
    output:
        f"{ROUND}/done.cluster",
    log:
        f"{ROUND_LOGS}_translate.log",
    conda:
        ENVIRONMENT
    threads: workflow.cores if workflow.local_exec else 4
    resources:
        python=translator_interpreter,
        job=str(WORKFLOW / "scripts" / "answer_shard.py"),
    shell:
        "{resources.python:q} -I {resources.job:q} {input.plan:q}/shard.json {output:q} {log:q}"


use rule translate_shard as translate_here with:
    output:
        f"{ROUND}/done.here",
    localrule: True
    threads: 1


if SETTINGS.translator:

    rule collect_translations:
        input:
            corpus=rules.read_corpus.output.corpus,
            plan=ROUND.format(task="corpus", round="first") + "/plan",
            rounds=lambda wildcards: finished_rounds("corpus"),
        output:
            corpus=CORPUS,
        log:
            f"{LOGS}/collect_translations.log",
        localrule: True
        conda:
            ENVIRONMENT
        params:
            settings=lambda wildcards: translation.settings_json(SETTINGS, "corpus"),
            files=lambda wildcards: translation.files_digest(SETTINGS, "corpus"),
            code=code_digest("collect_translations"),
        script:
            "../scripts/collect_translations.py"

else:

    rule check_languages:
        input:
            corpus=rules.read_corpus.output.corpus,
        output:
            corpus=CORPUS,
        log:
            f"{LOGS}/check_languages.log",
        localrule: True
        conda:
            ENVIRONMENT
        params:
            settings=settings_json("languages"),
        script:
            "../scripts/check_languages.py"


# The drafts are the user's files, and so no output: Snakemake would delete them.
rule draft_needles:
    input:
        plan=ROUND.format(task="needles", round="first") + "/plan",
        rounds=lambda wildcards: finished_rounds("needles"),
    log:
        f"{LOGS}/draft_needles.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        settings=lambda wildcards: translation.settings_json(SETTINGS, "needles"),
        unfinished=f"{RESULTS}/drafts",
    script:
        "../scripts/draft_needles.py"
