# Needs the settings and the conflicts. Makes power.tsv, and calls no model.


# It declares no output, so that it prints its answer whenever it is asked for.
rule power:
    log:
        f"{LOGS}/power.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        settings=settings_json(),
        needles=needle_settings,
        table=f"{RESULTS}/power.tsv",
    script:
        "../scripts/estimate_power.py"
