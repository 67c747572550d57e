# Needs a folder of documents. Makes disagreements.tsv, skipped.tsv and scan.html, and from the corpus facts.tsv.

from functools import cache

from crossneedle.inference.settings import scan_settings
from crossneedle.io.files import PACKAGE


@cache
def key_of_scan():
    """Return a digest of the pages, the seed and the code. Thousands of inputs would slow Snakemake down."""
    from crossneedle.runner.scans import scan_key

    try:
        if not SETTINGS.translator:
            SETTINGS.conflict_source.require_languages(NEEDLE_LANGUAGES)
        return scan_key(SETTINGS)
    except UserError as error:
        sys.exit(str(error))


def scanned_files(wildcards):
    """Return what the target `scan` makes. A folder may give disagreements, and yet no fact."""
    if not IS_SCANNED:
        sys.exit(
            "The target `scan` reads a folder of documents, and this study's `conflicts` names none.\n"
            f"Give the folder, as in `{PROGRAM} scan help/`, or add a line such as `conflicts: help/`."
        )
    found = checkpoints.scan_documents.get().output
    has_facts = read_json(Path(found.scan))["facts"]["conflicts"]
    corpus = [GIVEN_CORPUS, CORPUS, *rules.write_facts.output] if has_facts else []
    return {"found": list(found), "scan": found.scan, "facts": corpus, "corpus": corpus[1:2]}


if IS_SCANNED:

    checkpoint scan_documents:
        output:
            scan=SCAN_FILES[0],
            disagreements=f"{RESULTS}/{report_files.DISAGREEMENTS}",
            skipped=f"{RESULTS}/{report_files.SKIPPED}",
            page=f"{RESULTS}/{report_files.SCAN_PAGE}",
        log:
            f"{LOGS}/scan_documents.log",
        localrule: True
        conda:
            ENVIRONMENT
        params:
            settings=lambda wildcards: canonical_json(scan_settings(SETTINGS)),
            pages=lambda wildcards: key_of_scan(),
            wording=contents_of(sorted(PACKAGE.glob("report/templates/*.*"))),
        script:
            "../scripts/scan_documents.py"

    rule write_facts:
        input:
            corpus=CORPUS,
        output:
            facts=FACT_FILES[0],
            digest=f"{RESULTS}/{outdated.FACTS_AS_WRITTEN}",
        log:
            f"{LOGS}/write_facts.log",
        localrule: True
        conda:
            ENVIRONMENT
        script:
            "../scripts/write_facts.py"


# It declares no output, so that it prints its summary whenever it is asked for.
rule scan:
    input:
        unpack(scanned_files),
    log:
        f"{LOGS}/scan.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        settings=settings_json(),
    script:
        "../scripts/summarise_scan.py"
