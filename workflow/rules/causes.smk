# Needs answers.parquet, and for `attention` the store. Makes what tells why a language loses.

from crossneedle.inference.stages.listing import KNOCKOUT

ATTENTIVE = KNOCKOUT.models(SETTINGS)
VARIANTS = SETTINGS.variants if SETTINGS.models else ()
LOSS_FILES = [f"{RESULTS}/{table}" for table in (READING, LOSSES) if "solo" in VARIANTS]
PULL_FILES = [f"{RESULTS}/{PULLS}"] if VARIANTS else []
HEAD_FILES = [f"{RESULTS}/{table}" for table in (HEADS, KNOCKOUTS) if ATTENTIVE]
CAUSE_FILES = [*LOSS_FILES, *PULL_FILES, *HEAD_FILES]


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

    rule collect_heads:
        input:
            needs=files_of(KNOCKOUT.needs, ATTENTIVE),
            plans=plans_of_round(KNOCKOUT.name),
            calls=lambda wildcards: calls_to_collect(KNOCKOUT, wildcards),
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
