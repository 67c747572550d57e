# Needs the design. Asks each model what the store lacks, and makes a table of its responses.

SHARD_JOB = str(WORKFLOW / "scripts" / "answer_shard.py")
ANSWER_COMMAND = "{resources.python:q} -I {resources.job:q} {input.plan:q}/shards/{wildcards.shard}.json {output:q} {log:q}"

# Snakemake only counts cards, and only when told how many there are. Each job picks its own.
if not ON_CLUSTER and any(SETTINGS.model_catalog[name].gpus_needed for name in SETTINGS.models):
    if "gpu" not in workflow.global_resources and (cards := len(visible_cards())):
        workflow.register_resource("gpu", cards)


checkpoint plan_shards:
    input:
        design=DESIGN,
        queries=QUERIES,
    output:
        plan=directory(f"{MODEL_FOLDER}/plan"),
    log:
        f"{MODEL_LOGS}/plan_shards.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        settings=model_settings,
        code=code_digest("plan_shards"),
    script:
        "../scripts/plan_shards.py"


checkpoint prepare_engines:
    input:
        plans=expand(rules.plan_shards.output.plan, model=MODEL_IDS),
        checked=rules.check_inputs.output,
    output:
        engines=ENGINES,
    log:
        f"{LOGS}/prepare_engines.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        settings=settings_json("vllm_python"),
        runs_here=lambda wildcards: workflow.local_exec,
    script:
        "../scripts/prepare_engines.py"


rule fetch_model:
    input:
        plan=rules.plan_shards.output.plan,
    output:
        fetched=f"{MODEL_FOLDER}/fetched.json",
    log:
        f"{MODEL_LOGS}/fetch_model.log",
    localrule: True
    conda:
        ENVIRONMENT
    script:
        "../scripts/fetch_model.py"


rule answer_shard:
    input:
        plan=rules.plan_shards.output.plan,
        fetched=rules.fetch_model.output.fetched,
    output:
        f"{MODEL_FOLDER}/answered/{{shard}}.shard",
    log:
        f"{MODEL_LOGS}/answer_shard_{{shard}}.log",
    retries: RETRIES
    conda:
        ENVIRONMENT
    threads: shard_threads
    resources:
        gpu=lambda wildcards: entry_of(wildcards).gpus_needed,
        nodes=1,
        mem_mb=lambda wildcards, input, attempt: shard_needs(wildcards, input).memory_mb(attempt),
        runtime=lambda wildcards, input, attempt: shard_needs(wildcards, input).minutes(attempt),
        # Not params: where the code and the interpreter lie is no reason to run a shard again.
        python=interpreter,
        job=SHARD_JOB,
    shell:
        ANSWER_COMMAND


# One job on this machine for all of a model's requests, so that its concurrency and budget hold.
rule ask_api:
    input:
        plan=rules.plan_shards.output.plan,
    output:
        f"{MODEL_FOLDER}/answered/{{shard}}.api",
    log:
        f"{MODEL_LOGS}/ask_api_{{shard}}.log",
    localrule: True
    conda:
        ENVIRONMENT
    threads: 0  # it mostly waits, and must not keep a local model from its cores
    resources:
        python=sys.executable,
        job=SHARD_JOB,
    shell:
        ANSWER_COMMAND


rule collect_answers:
    input:
        plan=rules.plan_shards.output.plan,
        queries=QUERIES,
        shards=finished_shards,
    output:
        responses=f"{MODEL_FOLDER}/responses.parquet",
        description=f"{MODEL_FOLDER}/model.json",
    log:
        f"{MODEL_LOGS}/collect_answers.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        code=code_digest("collect_answers"),
    script:
        "../scripts/collect_answers.py"
