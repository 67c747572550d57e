# Needs the corpus as given. Makes plan.tsv, and neither translates nor calls a model.

# The mark says that plan.tsv is the finished study's, and not that of a config which was only tried with `plan`.
PLAN_FILES = [f"{RESULTS}/plan.tsv", f"{WORK}/plan_recorded"]


# It declares no output, so it runs, and looks at the store afresh, whenever it is asked for.
rule plan:
    input:
        corpus=rules.read_corpus.output.corpus,
        needles=needle_inputs,
    log:
        f"{LOGS}/plan.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        settings=settings_json(),
        needles=needle_settings,
        plan=PLAN_FILES[0],
        mark=PLAN_FILES[1],
    script:
        "../scripts/plan.py"


# The same file for a finished study.
rule record_plan:
    input:
        corpus=rules.read_corpus.output.corpus,
        needles=needle_inputs,
        answers=ANSWERS,
    output:
        plan=PLAN_FILES[0],
        mark=touch(PLAN_FILES[1]),
    log:
        f"{LOGS}/record_plan.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        settings=settings_json(),
        needles=needle_settings,
        plan=lambda wildcards, output: output.plan,
        code=code_digest("plan"),
    script:
        "../scripts/plan.py"
