"""Needs the corpus and the needle files. Makes the design, and the table of queries that all models share."""


rule build_design:
    input:
        corpus=CORPUS,
        needles=needle_files,
    output:
        design=DESIGN,
        queries=QUERIES,
    log:
        f"{LOGS}/build_design.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        settings=settings_json(
            "seed", "languages", "prompt_languages", "sizes", "prompts", "layouts", "haystacks"
        ),
        languages=NEEDLE_LANGUAGES,
        code=code_digest("build_design"),
    script:
        "../scripts/build_design.py"


rule check_inputs:
    input:
        needles=needle_files,
        counts=[str(path) for path in SETTINGS.counts if path.exists()],
    output:
        touch(f"{WORK}/inputs_checked"),
    log:
        f"{LOGS}/check_inputs.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        settings=settings_json("spellings", "counts", "models"),
        languages=NEEDLE_LANGUAGES,
    script:
        "../scripts/check_inputs.py"
