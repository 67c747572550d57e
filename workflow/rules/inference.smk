"""Needs the design. Asks each model what the store lacks, and makes a table of its responses."""


checkpoint plan_shards:
    input:
        design=DESIGN,
        queries=QUERIES,
    output:
        plan=directory(f"{MODEL_FOLDER}/plan"),
    log:
        f"{LOGS}/{{model}}/plan_shards.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        settings=model_settings,
        code=code_digest("plan_shards"),
    script:
        "../scripts/plan_shards.py"


# Every shard waits for this, so that no model loads in a study that cannot finish.
rule prepare_engines:
    input:
        plans=expand(rules.plan_shards.output.plan, model=MODEL_IDS),
        checked=rules.check_inputs.output,
    output:
        engines=f"{WORK}/engines.json",
    log:
        f"{LOGS}/prepare_engines.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        settings=settings_json("vllm_python"),
        runs_here=not workflow.non_local_exec,
    script:
        "../scripts/prepare_engines.py"


rule fetch_model:
    input:
        plan=rules.plan_shards.output.plan,
        engines=ancient(rules.prepare_engines.output.engines),
    output:
        touch(f"{MODEL_FOLDER}/fetched"),
    log:
        f"{LOGS}/{{model}}/fetch_model.log",
    localrule: True
    conda:
        ENVIRONMENT
    script:
        "../scripts/fetch_model.py"


rule answer_shard:
    input:
        plan=rules.plan_shards.output.plan,
        engines=ancient(rules.prepare_engines.output.engines),
        fetched=rules.fetch_model.output,
    output:
        f"{MODEL_FOLDER}/answered/{{shard}}.cluster",
    log:
        f"{LOGS}/{{model}}/answer_shard_{{shard}}.log",
    conda:
        ENVIRONMENT
    # An engine takes the whole processor or card, so by default one shard runs at a time.
    threads: workflow.cores if workflow.local_exec else 4
    resources:
        # Not params: where the code and the interpreter lie is no reason to run a shard again.
        python=interpreter,
        job=str(WORKFLOW / "scripts" / "answer_shard.py"),
    shell:
        "{resources.python:q} -I {resources.job:q} {input.plan:q}/shards/{wildcards.shard}.json {output:q} {log:q}"


use rule answer_shard as answer_here with:
    input:
        plan=rules.plan_shards.output.plan,
        engines=ancient(rules.prepare_engines.output.engines),
    output:
        f"{MODEL_FOLDER}/answered/{{shard}}.here",
    localrule: True
    threads: 1


rule collect_answers:
    input:
        plan=rules.plan_shards.output.plan,
        queries=QUERIES,
        shards=finished_shards,
    output:
        responses=f"{MODEL_FOLDER}/responses.parquet",
        description=f"{MODEL_FOLDER}/model.json",
    log:
        f"{LOGS}/{{model}}/collect_answers.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        code=code_digest("collect_answers"),
    script:
        "../scripts/collect_answers.py"
