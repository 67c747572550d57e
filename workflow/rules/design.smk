# Needs the corpus and the needle files. Makes the design, and the table of queries that all models share.

from crossneedle.config.design import DesignSettings
from crossneedle.inference.settings import needle_files_digest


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
    script:
        "../scripts/build_design.py"


rule write_prompts:
    input:
        design=DESIGN,
    output:
        prompts=f"{RESULTS}/prompts.jsonl",
    log:
        f"{LOGS}/write_prompts.log",
    localrule: True
    conda:
        ENVIRONMENT
    script:
        "../scripts/write_prompts.py"


rule prompts:
    input:
        SCAN_FILES,
        GIVEN_CORPUS,
        CORPUS,
        FACT_FILES,
        DESIGN,
        rules.write_prompts.output,
    localrule: True


rule examples:
    input:
        corpus=GIVEN_CORPUS,
    output:
        examples=f"{RESULTS}/examples.jsonl",
    log:
        f"{LOGS}/examples.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        settings=settings_json(),
        needles=lambda wildcards: needle_files_digest(SETTINGS),
        conflicts=lambda wildcards: training_digest(SETTINGS, SETTINGS.examples_to_write),
    script:
        "../scripts/write_examples.py"


# No call is paid for until this has passed.
checkpoint check_inputs:
    input:
        corpus=GIVEN_CORPUS,
        needles=needle_inputs,
    output:
        touch(f"{WORK}/inputs_checked"),
    log:
        f"{LOGS}/check_inputs.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        settings=settings_json(),
        needles=needle_settings,
        covariates=covariate_contents,
    script:
        "../scripts/check_inputs.py"
