# Needs a folder of documents. Makes disagreements.tsv, skipped.tsv and scan.html, and from the corpus facts.tsv.

from crossneedle.inference.settings import scan_settings
from crossneedle.io.files import PACKAGE


include: "scan_inputs.smk"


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
