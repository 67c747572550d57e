# Needs the corpus and the needle files. Makes the design, and the table of queries that all models share.

from crossneedle.design.study import DesignSettings


rule build_design:
    input:
        corpus=CORPUS,
        needles=needle_inputs,
    output:
        design=DESIGN,
        queries=QUERIES,
    log:
        f"{LOGS}/build_design.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        settings=settings_json(*DesignSettings.model_fields),
        needles=needle_settings,
        code=code_digest("build_design"),
    script:
        "../scripts/build_design.py"


rule check_inputs:
    input:
        needles=needle_inputs,
    output:
        touch(f"{WORK}/inputs_checked"),
    log:
        f"{LOGS}/check_inputs.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        settings=settings_json("spellings"),
        needles=needle_settings,
    script:
        "../scripts/check_inputs.py"
