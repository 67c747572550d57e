# Needs the settings and the files that they name. Makes plan.tsv, and neither translates nor calls a model.

PLAN_FILES = [f"{RESULTS}/plan.tsv"]


# It declares no output, so it runs, and looks at the store afresh, whenever it is asked for. It reads the
# corpus itself, so that a config which is only tried leaves a finished study as it is.
rule plan:
    log:
        f"{LOGS}/plan.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        settings=settings_json(),
        needles=needle_settings,
    script:
        "../scripts/plan.py"


# The same file for a finished study.
rule record_plan:
    input:
        corpus=GIVEN_CORPUS,
        answers=ANSWERS,
        replies=lambda wildcards: [*STAGE_FILES, *HEAD_FILES],
    output:
        PLAN_FILES,
    log:
        f"{LOGS}/record_plan.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        settings=settings_json(),
        needles=needle_settings,
    script:
        "../scripts/plan.py"
