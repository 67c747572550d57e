# Needs answers.parquet, and for `attention` the store. Makes what tells why a language loses.

ATTENTIVE = [folder for folder, model_id in MODEL_IDS.items() if SETTINGS.records_attention(model_id)]
VARIANTS = SETTINGS.variants if SETTINGS.models else ()
LOSS_FILES = [f"{RESULTS}/{table}" for table in (READING, LOSSES) if "solo" in VARIANTS]
PULL_FILES = [f"{RESULTS}/{PULLS}"] if VARIANTS else []
HEAD_FILES = [f"{RESULTS}/{table}" for table in (HEADS, KNOCKOUTS) if ATTENTIVE]
CAUSE_FILES = [*LOSS_FILES, *PULL_FILES, *HEAD_FILES]


wildcard_constraints:
    probe="attention|knockout",


if LOSS_FILES:

    rule count_losses:
        input:
            answers=ANSWERS,
        output:
            LOSS_FILES,
        log:
            f"{LOGS}/count_losses.log",
        localrule: True
        conda:
            ENVIRONMENT
        params:
            conflicts=SETTINGS.conflicts.source,
        script:
            "../scripts/count_losses.py"


if PULL_FILES:

    rule fit_pulls:
        input:
            answers=ANSWERS,
        output:
            PULL_FILES,
        log:
            f"{LOGS}/fit_pulls.log",
        localrule: True
        conda:
            ENVIRONMENT
        threads: 4
        params:
            settings=settings_json("seed", "labels"),
            stan=contents_of(sorted(WORKFLOW.glob("stan/pulls.*"))),
        script:
            "../scripts/fit_pulls.py"


if ATTENTIVE:

    checkpoint plan_probes:
        input:
            description=f"{WORK}/models/{{caller}}/model.json",
            design=DESIGN,
            queries=QUERIES,
            before=lambda wildcards: (
                finished_probes("attention", wildcards.caller) if wildcards.probe == "knockout" else []
            ),
        output:
            plan=directory(f"{WORK}/{{probe}}/{{caller}}/plan"),
        log:
            f"{LOGS}/{{probe}}/{{caller}}/plan_probes.log",
        localrule: True
        conda:
            ENVIRONMENT
        params:
            shard_tokens=SETTINGS.shard_tokens,
        script:
            "../scripts/plan_probes.py"

    rule collect_heads:
        input:
            descriptions=expand(f"{MODEL_FOLDER}/model.json", model=ATTENTIVE),
            design=DESIGN,
            queries=QUERIES,
            plans=expand(f"{WORK}/knockout/{{model}}/plan", model=ATTENTIVE),
            calls=lambda wildcards: [path for one in ATTENTIVE for path in finished_probes("knockout", one)],
        output:
            HEAD_FILES,
        log:
            f"{LOGS}/collect_heads.log",
        localrule: True
        conda:
            ENVIRONMENT
        params:
            settings=settings_json("spellings"),
        script:
            "../scripts/collect_heads.py"
