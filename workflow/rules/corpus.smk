# Needs the corpus that the config names. Makes its articles and hosts, with the translations that it has.

from crossneedle.corpus.sources import contents_digest, corpus_files

CORPUS_FILES = corpus_files(SETTINGS.corpus, SETTINGS.languages)


rule read_corpus:
    input:
        files=as_inputs(CORPUS_FILES),
    output:
        corpus=f"{WORK}/corpus_as_given.json",
    log:
        f"{LOGS}/read_corpus.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        settings=settings_json("corpus", "languages"),
        contents=contents_digest(CORPUS_FILES),
        code=code_digest("read_corpus"),
    script:
        "../scripts/read_corpus.py"
