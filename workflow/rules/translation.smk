"""Needs the corpus as given. Makes the corpus in all of the study's languages."""

CORPUS = f"{WORK}/corpus.json"


rule check_languages:
    input:
        corpus=rules.read_corpus.output.corpus,
    output:
        corpus=CORPUS,
    log:
        f"{LOGS}/check_languages.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        settings=settings_json("languages"),
    script:
        "../scripts/check_languages.py"
