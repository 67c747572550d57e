# Needs tables/. Makes posteriors/.

from crossneedle.tables.schemas import tables_in

POSTERIOR_FILES = [f"{RESULTS}/{table}" for table in tables_in("posteriors")]


rule fit_posteriors:
    input:
        tables=TABLE_FILES,
        stan=sorted(WORKFLOW.glob("stan/*.stan")),
    output:
        POSTERIOR_FILES,
    log:
        f"{LOGS}/fit_posteriors.log",
    localrule: True
    conda:
        ENVIRONMENT
    threads: 4
    params:
        settings=settings_json("seed", "prior"),
        code=code_digest("fit_posteriors"),
    script:
        "../scripts/fit_posteriors.py"
