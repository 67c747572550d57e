# Needs answers.parquet. Makes gate.tsv and gate.md. hooks.smk turns the verdict into the exit status.


if SETTINGS.gate:

    rule judge_gate:
        input:
            answers=ANSWERS,
            queries=QUERIES,
            checked=ITEMS,
            ages=expand(rules.collect_answers.output.ages, model=MODEL_IDS),
        output:
            table=GATE_FILES[0],
        log:
            f"{LOGS}/judge_gate.log",
        localrule: True
        conda:
            ENVIRONMENT
        params:
            # All of them, so that a report that new settings make again never takes over an old verdict.
            settings=settings_json(),
            run=RUN,
        script:
            "../scripts/judge_gate.py"

    # Each asking of the gate writes this again, with the answers' ages. gate.tsv and the report can then stay.
    rule write_gate_lines:
        input:
            table=GATE_FILES[0],
            answers=ANSWERS,
            design=DESIGN,
            models=DESCRIPTIONS,
            judge=JUDGE_RECORD,
            ages=rules.judge_gate.input.ages,
        output:
            lines=GATE_FILES[1],
        log:
            f"{LOGS}/write_gate_lines.log",
        localrule: True
        conda:
            ENVIRONMENT
        params:
            conflicts=SETTINGS.conflicts.source,
            settings=settings_json("gate", "spellings"),
            run=RUN,
        script:
            "../scripts/write_gate_lines.py"


# It declares no output, so that it gives its verdict whenever it is asked for.
rule gate:
    input:
        lambda wildcards: (
            [*UPSTREAM, *GATE_FILES]
            if SETTINGS.gate
            else sys.exit("The target `gate` needs a limit. Add a line such as `gate: {max_gap: 0.2}`.")
        ),
    log:
        f"{LOGS}/gate.log",
    localrule: True
    conda:
        ENVIRONMENT
    shell:
        "true"
