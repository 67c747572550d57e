# Needs tables/. Makes posteriors/.

from crossneedle.analysis.schemas import DRAWS, EXPLAINED, tables_in

POSTERIOR_FILES = [f"{RESULTS}/{table}" for table in tables_in("posteriors")]
POSTERIOR_FILES += [f"{RESULTS}/{name}" for name in (DRAWS, *([EXPLAINED] if SETTINGS.explain else []))]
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
        explains=bool(SETTINGS.explain),
        stan=contents_of(sorted(WORKFLOW.glob("stan/*.*"))),
    script:
        "../scripts/fit_posteriors.py"
