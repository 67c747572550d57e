# Needs a plan of any stage. Makes its calls, which go into the store.

import shlex

SHARD_JOB = str(WORKFLOW / "scripts" / "answer_shard.py")
CALL = "{resources.python:q} -I {resources.job:q} {params.shard:q} {output:q} {log:q}"
# When the last attempt fails, the job ends well and leaves its status and log. So the other models go on.
OR_GIVE_UP = "|| {resources.on_failure} $? {log:q} > {output:q}"

# Snakemake chooses its executor only after parsing, but only a remote one keeps a number of --jobs.
ON_CLUSTER = workflow.resource_settings.nodes is not None
RETRIES = 2 if ON_CLUSTER else 0

# Snakemake only counts cards, and only when told how many there are. Each job picks its own.
if not ON_CLUSTER and any(SETTINGS.model_catalog[name].gpus_needed for name in called_models(SETTINGS)):
    if "gpu" not in workflow.global_resources and (cards := len(visible_cards())):
        workflow.register_resource("gpu", cards)


checkpoint prepare_engines:
    input:
        plans=lambda wildcards: plans_of_round(wildcards.stage),
    output:
        engines=f"{WORK}/engines/{{stage}}.json",
    log:
        f"{LOGS}/prepare_engines_{{stage}}.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        settings=settings_json(),
        readers_follow=lambda wildcards: stage_of(wildcards).precedes_answers,
        runs_here=lambda wildcards: workflow.local_exec,
    script:
        "../scripts/prepare_engines.py"


checkpoint fetch_model:
    input:
        plan=f"{CALLS}/plan",
    output:
        f"{CALLS}/fetched.json",
    log:
        f"{CALL_LOGS}/fetch_model.log",
    localrule: True
    conda:
        ENVIRONMENT
    script:
        "../scripts/fetch_model.py"


# It has no input: a shard's id belongs to one plan, and is asked for only once that plan is made.
rule answer_shard:
    output:
        f"{CALLS}/answered/{{shard}}.shard",
    log:
        f"{CALL_LOGS}/answer_shard_{{shard}}.log",
    retries: RETRIES
    conda:
        ENVIRONMENT
    threads: shard_threads
    resources:
        gpu=lambda wildcards: shard_needs(wildcards).gpus,
        nodes=1,
        mem_mb=lambda wildcards, attempt: shard_needs(wildcards).memory_mb(attempt),
        runtime=lambda wildcards, attempt: shard_needs(wildcards).minutes(attempt),
        # Not params: where the code and the interpreter lie is no reason to run a shard again.
        python=interpreter,
        job=SHARD_JOB,
        on_failure=lambda wildcards, attempt: "echo" if attempt > RETRIES else "false",
    params:
        shard=f"{CALLS}/plan/shards/{{shard}}.json",
    shell:
        f"{CALL} {OR_GIVE_UP}"


# One job on this machine for all of a model's calls, so that its concurrency and budget hold.
rule ask_api:
    output:
        f"{CALLS}/answered/{{shard}}.api",
    log:
        f"{CALL_LOGS}/ask_api_{{shard}}.log",
    localrule: True
    conda:
        ENVIRONMENT
    threads: 0  # it mostly waits, and must not keep a local model from its cores
    resources:
        python=sys.executable,
        job=SHARD_JOB,
        # The models share the cap, so the one that stops at it counts what the others lack too.
        plans=lambda wildcards: shlex.join(plans_of_round(wildcards.stage)),
        on_failure="echo",
    params:
        shard=f"{CALLS}/plan/shards/{{shard}}.json",
    shell:
        f"{CALL} {{resources.plans}} {OR_GIVE_UP}"
