# Needs every model's responses. Makes answers.parquet.


rule score_answers:
    input:
        design=DESIGN,
        queries=QUERIES,
        responses=RESPONSES,
        models=DESCRIPTIONS,
    output:
        answers=ANSWERS,
    log:
        f"{LOGS}/score_answers.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        settings=settings_json("spellings"),
    script:
        "../scripts/score_answers.py"
