# Needs every model's responses. Makes answers.parquet.


# With a judge, rules score here, and its stage in stages.smk hands the answers on to score_answers.
if SETTINGS.judge:

    rule list_cases:
        input:
            design=DESIGN,
            queries=QUERIES,
            responses=RESPONSES,
            models=DESCRIPTIONS,
        output:
            scored=SCORED[0],
        log:
            f"{LOGS}/list_cases.log",
        localrule: True
        conda:
            ENVIRONMENT
        params:
            settings=settings_json("spellings"),
        script:
            "../scripts/list_cases.py"


rule score_answers:
    input:
        design=DESIGN,
        queries=QUERIES,
        responses=RESPONSES,
        models=DESCRIPTIONS,
        judged=f"{RESULTS}/{listing.JUDGED}" if SETTINGS.judge else [],
    output:
        answers=ANSWERS,
        checked=ITEMS,
    log:
        f"{LOGS}/score_answers.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        settings=settings_json("spellings", "judge", "checked"),
        labels=label_contents,
    script:
        "../scripts/score_answers.py"
