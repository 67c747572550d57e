# Needs the corpus and the conflicts that the config names. Makes their texts, in the languages that they have.

from crossneedle.corpus.sources import contents_digest, corpus_files
from crossneedle.inference.settings import material_settings
from crossneedle.runner.inputs import training_digest

CORPUS_FILES = corpus_files(SETTINGS.corpus, SETTINGS.languages) if any(SETTINGS.sizes) else []
# It is for the job to report one that is missing.
CONFLICT_FILES = list(filter(Path.is_file, SETTINGS.conflict_source.files(NEEDLE_LANGUAGES)))


rule read_corpus:
    input:
        files=as_inputs([*CORPUS_FILES, *CONFLICT_FILES]),
        scan=SCAN_FILES[:1],
    output:
        corpus=GIVEN_CORPUS,
    log:
        f"{LOGS}/read_corpus.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        settings=lambda wildcards: canonical_json(material_settings(SETTINGS)),
        contents=contents_digest(CORPUS_FILES),
        conflicts=" ".join(contents_of(CONFLICT_FILES)),
        training=lambda wildcards: training_digest(SETTINGS),
    script:
        "../scripts/read_corpus.py"
