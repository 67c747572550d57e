# Needs what each stage of inference/stages/listing.py says. Plans the calls that the store lacks, which calls.smk
# makes, and collects their replies.


checkpoint plan_calls:
    input:
        needs=files_to_plan_from,
        before=calls_before,
    output:
        plan=directory(f"{CALLS}/plan"),
    log:
        f"{CALL_LOGS}/plan_calls.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        results=lambda wildcards: RESULTS,
        job=lambda wildcards: job_settings(stage_of(wildcards), wildcards),
    script:
        "../scripts/plan_calls.py"


for stage in filter(is_collected, STAGES):

    rule:
        name:
            stage.rule or f"collect_{stage.name}"
        input:
            needs=files_to_collect_from(stage),
            calls=lambda wildcards, stage=stage: calls_to_collect(stage, wildcards),
        output:
            **{name: f"{RESULTS}/{path}" for name, path in stage.makes.items()},
        log:
            log_of_collecting(stage),
        localrule: True
        conda:
            ENVIRONMENT
        params:
            results=lambda wildcards: RESULTS,
            job=lambda wildcards, stage=stage: job_settings(stage, wildcards),
        script:
            "../scripts/collect_replies.py"
