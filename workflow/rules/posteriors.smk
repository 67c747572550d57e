# Needs tables/. Makes posteriors/.

from crossneedle.analysis.schemas import tables_in

POSTERIOR_FILES = [f"{RESULTS}/{table}" for table in tables_in("posteriors")]
HAS_MARGINS = any(map(SETTINGS.records_margin, SETTINGS.models))
STAN_PROGRAMS_OF_RULE = {
    "fit_posteriors": ["bias", "ranking", *(["margin"] if HAS_MARGINS else [])],
    "fit_pulls": ["pulls"],
}


rule fit_posteriors:
    input:
        tables=TABLE_FILES,
    output:
        POSTERIOR_FILES,
    log:
        f"{LOGS}/fit_posteriors.log",
    localrule: True
    conda:
        ENVIRONMENT
    threads: 4
    params:
        conflicts=SETTINGS.conflicts.source,
        settings=settings_json("seed", "prior"),
        stan=contents_of(sorted(WORKFLOW.glob("stan/*.*"))),
    script:
        "../scripts/fit_posteriors.py"
