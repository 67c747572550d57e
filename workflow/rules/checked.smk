# Needs answers.parquet and tables/claims.tsv. Makes sample.xlsx, and from a user's labels tables/agreement.tsv.

from crossneedle.analysis.schemas import AGREEMENT, MISREADINGS

AGREEMENT_FILES = [f"{RESULTS}/{table}" for table in (AGREEMENT, MISREADINGS) if SETTINGS.checked]


# It declares no output, so that Snakemake never deletes a sheet that has labels in it.
rule sample:
    input:
        upstream=lambda wildcards: UPSTREAM
        or sys.exit("The target `sample` needs answers. List a model in `models`."),
        answers=ANSWERS,
        design=DESIGN if SETTINGS.models else [],
    log:
        f"{LOGS}/sample.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        settings=settings_json(),
    script:
        "../scripts/write_sample.py"


if SETTINGS.checked:

    rule compare_labels:
        input:
            answers=ANSWERS,
            checked=ITEMS,
            tables=TABLE_FILES,
        output:
            AGREEMENT_FILES,
        log:
            f"{LOGS}/compare_labels.log",
        localrule: True
        conda:
            ENVIRONMENT
        script:
            "../scripts/compare_labels.py"
