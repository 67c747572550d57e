# Needs every model's responses. Makes answers.parquet.


rule score_answers:
    input:
        design=DESIGN,
        queries=QUERIES,
        responses=expand(rules.collect_answers.output.responses, model=MODEL_IDS),
    output:
        answers=ANSWERS,
    log:
        f"{LOGS}/score_answers.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        settings=settings_json("spellings"),
        code=code_digest("score_answers"),
    script:
        "../scripts/score_answers.py"
