# Crossneedle. Snakemake takes its default target from this file alone; the rest is in workflow/.


include: "workflow/Snakefile"


rule default:
    default_target: True
    input:
        rules.all.input,
    localrule: True
