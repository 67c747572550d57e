# Needs answers.parquet where models are run, and the files in `counts`. Makes tables/.

from crossneedle.analysis.counts import planned_tables

try:
    TABLE_FILES = [f"{RESULTS}/{table}" for table in planned_tables(SETTINGS.counts, SETTINGS.models)]
except UserError as error:
    sys.exit(str(error))


rule count_pairs:
    input:
        answers=ANSWERS,
        counts=as_inputs(SETTINGS.counts),
    output:
        TABLE_FILES,
    log:
        f"{LOGS}/count_pairs.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        conflicts=SETTINGS.conflicts.source,
        settings=settings_json("counts", "seed", "baseline_model"),
        contents=" ".join(contents_of(SETTINGS.counts)),
    script:
        "../scripts/count_pairs.py"
