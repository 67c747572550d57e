# Needs tables/ and posteriors/. Makes latex/.

from crossneedle.latex.files import declared_files

LATEX_FILES = declared_files(RESULTS)


rule typeset_tables:
    input:
        tables=TABLE_FILES,
        posteriors=POSTERIOR_FILES,
    output:
        LATEX_FILES,
    log:
        f"{LOGS}/typeset_tables.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        code=code_digest("typeset_tables"),
    script:
        "../scripts/typeset_tables.py"
