# Needs the results, the corpus and the store. Makes a folder for sharing, without text that may not be passed on.


rule export_study:
    input:
        public=[*TABLE_FILES, *AGREEMENT_FILES, *POSTERIOR_FILES, *CAUSE_FILES, PROVENANCE],
        answers=ANSWERS,
        design=[DESIGN, QUERIES, *PLANS, *STAGE_FILES] if SETTINGS.models else [],
        corpus=CORPUS if SETTINGS.models else [],
        corpus_as_given=GIVEN_CORPUS if SETTINGS.models else [],
        needles=needle_inputs if SETTINGS.models else [],
    output:
        export=directory(f"{RESULTS}/export"),
    log:
        f"{LOGS}/export_study.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        settings=settings_json(),
        needles=needle_settings if SETTINGS.models else None,
    script:
        "../scripts/export_study.py"


rule export:
    input:
        UPSTREAM,
        rules.export_study.output.export,
    localrule: True
