# Needs answers.parquet where models are run, and the files in `counts`. Makes tables/.

from crossneedle.analysis.counts import planned_tables
from crossneedle.analysis.schemas import COMPREHENSION, MISLED, PROPERTIES, REAL_DISAGREEMENTS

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


if SETTINGS.models and SETTINGS.conflict_source.has_pages():

    rule count_real_disagreements:
        input:
            answers=ANSWERS,
            corpus=CORPUS,
        output:
            f"{RESULTS}/{REAL_DISAGREEMENTS}",
        log:
            f"{LOGS}/count_real_disagreements.log",
        localrule: True
        conda:
            ENVIRONMENT
        script:
            "../scripts/count_real_disagreements.py"

    # Only now, since count_pairs makes all those before it.
    TABLE_FILES = [*TABLE_FILES, f"{RESULTS}/{REAL_DISAGREEMENTS}"]


CONTROL_TABLES = [
    *([COMPREHENSION] if "comprehension" in SETTINGS.haystacks else []),
    *([MISLED] if SETTINGS.conflict_source.has_truth() else []),
]


if SETTINGS.models and CONTROL_TABLES:

    rule count_controls:
        input:
            answers=ANSWERS,
        output:
            [f"{RESULTS}/{table}" for table in CONTROL_TABLES],
        log:
            f"{LOGS}/count_controls.log",
        localrule: True
        conda:
            ENVIRONMENT
        params:
            tables=CONTROL_TABLES,
        script:
            "../scripts/count_controls.py"

    TABLE_FILES = [*TABLE_FILES, *map(str, rules.count_controls.output)]


if SETTINGS.explain:

    rule describe_languages:
        input:
            tables=rules.count_pairs.output,
            corpus=CORPUS if SETTINGS.models else [],
        output:
            f"{RESULTS}/{PROPERTIES}",
        log:
            f"{LOGS}/describe_languages.log",
        localrule: True
        conda:
            ENVIRONMENT
        params:
            settings=settings_json("study", "explain", "models", "model_catalog", "prompt_catalog", "store"),
            contents=covariate_contents,
        script:
            "../scripts/describe_languages.py"

    TABLE_FILES = [*TABLE_FILES, f"{RESULTS}/{PROPERTIES}"]
