# Needs the design and what answered for each model. Makes provenance.json.


rule record_provenance:
    input:
        design=DESIGN if SETTINGS.models else [],
        models=DESCRIPTIONS,
        judge=JUDGE_RECORD,
        # It names the counts and the CmdStan behind them.
        posteriors=POSTERIOR_FILES,
    output:
        provenance=PROVENANCE,
    log:
        f"{LOGS}/record_provenance.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        settings=settings_json(),
    script:
        "../scripts/record_provenance.py"
