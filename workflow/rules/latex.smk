# Needs tables/ and posteriors/, and provenance.json with a judge. Makes latex/.

from crossneedle.report.files import latex_files

LATEX_FILES = latex_files(RESULTS)


rule typeset_tables:
    input:
        tables=[*TABLE_FILES, *AGREEMENT_FILES],
        posteriors=POSTERIOR_FILES,
        causes=CAUSE_FILES,
        # It describes the judge.
        provenance=[PROVENANCE] if SETTINGS.judge else [],
    output:
        LATEX_FILES,
    log:
        f"{LOGS}/typeset_tables.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        conflicts=SETTINGS.conflicts.source,
    script:
        "../scripts/typeset_tables.py"
