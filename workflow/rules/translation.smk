# Needs the corpus as given. Makes the corpus in all of the study's languages, and drafts needle files.
# Either task takes two rounds at most: first attempts, then the retries of those that failed.

from crossneedle.translation import wiring as translation

ROUND = f"{WORK}/translation/{{task}}/{{round}}"
ROUND_LOGS = f"{LOGS}/translation/{{task}}_{{round}}"
TRANSLATOR = SETTINGS.model_catalog.get(SETTINGS.translator)
TRANSLATION_COMMAND = "{resources.python:q} -I {resources.job:q} {input.plan:q}/shard.json {output:q} {log:q}"


wildcard_constraints:
    task="corpus|needles",
    round="first|retries",


include: "translation_functions.smk"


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
checkpoint prepare_translator:
    input:
        plan=rules.plan_translation.output.plan,
        corpus=corpus_of_task,
        checked=lambda wildcards: rules.check_inputs.output if wildcards.task == "corpus" else [],
    output:
        engine=f"{ROUND}/engine.json",
        fetched=f"{ROUND}/fetched.json",
    log:
        f"{ROUND_LOGS}_prepare.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        settings=settings_json(),
        needles=lambda wildcards: needle_settings(wildcards) if wildcards.task == "corpus" else "{}",
        runs_here=lambda wildcards: workflow.local_exec,
    script:
        "../scripts/prepare_translator.py"


rule translate_shard:
    input:
        plan=rules.plan_translation.output.plan,
    output:
        f"{ROUND}/done.shard",
    log:
        f"{ROUND_LOGS}_translate.log",
    retries: RETRIES
    conda:
        ENVIRONMENT
    threads: lambda wildcards: workflow.cores if workflow.local_exec else 4 * max(1, TRANSLATOR.gpus_needed)
    resources:
        gpu=lambda wildcards: TRANSLATOR.gpus_needed,
        nodes=1,
        mem_mb=lambda wildcards, attempt: translation_needs(wildcards).memory_mb(attempt),
        runtime=lambda wildcards, attempt: translation_needs(wildcards).minutes(attempt),
        python=translator_interpreter,
        job=str(WORKFLOW / "scripts" / "answer_shard.py"),
    shell:
        TRANSLATION_COMMAND


rule translate_by_api:
    input:
        plan=rules.plan_translation.output.plan,
    output:
        f"{ROUND}/done.api",
    log:
        f"{ROUND_LOGS}_translate.log",
    localrule: True
    conda:
        ENVIRONMENT
    resources:
        python=sys.executable,
        job=str(WORKFLOW / "scripts" / "answer_shard.py"),
    shell:
        TRANSLATION_COMMAND


if SETTINGS.translator:

    rule collect_translations:
        input:
            corpus=rules.read_corpus.output.corpus,
            plan=expand(rules.plan_translation.output.plan, task="corpus", round="first")[0],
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
        plan=expand(rules.plan_translation.output.plan, task="needles", round="first")[0],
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
