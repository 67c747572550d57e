# Needs the corpus as given. Makes it and its conflicts in all of the study's languages, and drafts needle files.
# Either task takes two rounds at most: first attempts, then the retries of those that failed.

from crossneedle.runner import translation


wildcard_constraints:
    task="corpus|needles",
    round="first|retries",


checkpoint plan_translation:
    input:
        corpus=lambda wildcards: GIVEN_CORPUS if wildcards.task == "corpus" else [],
        before=lambda wildcards: (
            finished_round(wildcards.task, "first") if wildcards.round == "retries" else []
        ),
    output:
        plan=directory(f"{WORK}/translation/{{task}}-{{round}}/plan"),
    log:
        f"{LOGS}/translation/{{task}}-{{round}}/plan_translation.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        settings=lambda wildcards: translation.settings_json(SETTINGS, wildcards.task),
        files=lambda wildcards: translation.files_digest(SETTINGS, wildcards.task),
        weights=SETTINGS.translator and models.model_settings(SETTINGS, SETTINGS.translator).get("files"),
    script:
        "../scripts/plan_translation.py"


if SETTINGS.translator:

    rule collect_translations:
        input:
            corpus=GIVEN_CORPUS,
            round=lambda wildcards: last_round("corpus"),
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
        script:
            "../scripts/collect_translations.py"


# The drafts are the user's files, and so no output: Snakemake would delete them.
rule draft_needles:
    input:
        round=lambda wildcards: last_round("needles"),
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
