# Needs tables/. Makes posteriors/.

from crossneedle.analysis.schemas import tables_in

POSTERIOR_FILES = [f"{RESULTS}/{table}" for table in tables_in("posteriors")]
HAS_MARGINS = any(map(SETTINGS.records_margin, SETTINGS.models))
STAN_PROGRAMS_OF_RULE = {
    "fit_posteriors": ["bias", "ranking", *(["margin"] if HAS_MARGINS else [])],
    "fit_pulls": ["pulls"],
}


def compile_stan_ahead():
    """Start compiling what the fits of this run need, so that it happens while the models answer.

    This is no rule, since a run that fails must not wait for it, and no result depends on when it happened.
    """
    due = {job.name for job in workflow.dag.needrun_jobs()}
    if programs := [name for step, names in STAN_PROGRAMS_OF_RULE.items() if step in due for name in names]:
        from crossneedle.analysis.posteriors.compile import compile_in_background

        compile_in_background(programs)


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
