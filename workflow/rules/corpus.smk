# Needs the corpus that the config names. Makes its articles and hosts, with the translations that it has.

from crossneedle.corpus.sources import contents_digest, corpus_files


rule read_corpus:
    input:
        # A function, because Snakemake would take braces in a user's file name for a wildcard.
        files=lambda wildcards: corpus_files(SETTINGS.corpus, SETTINGS.languages),
    output:
        corpus=f"{WORK}/corpus_as_given.json",
    log:
        f"{LOGS}/read_corpus.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        settings=settings_json("corpus", "languages"),
        contents=lambda wildcards: contents_digest(corpus_files(SETTINGS.corpus, SETTINGS.languages)),
        code=code_digest("read_corpus"),
    script:
        "../scripts/read_corpus.py"
