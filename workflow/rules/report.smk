# Needs tables/, posteriors/, the provenance and any gate.tsv. Makes model_changes.tsv, figures/, report.html,
# summary.txt and latex/methods.tex.

from crossneedle.analysis.schemas import MODEL_CHANGES
from crossneedle.io.files import PACKAGE
from crossneedle.report.files import figure_labels

FIGURES = f"{RESULTS}/figures"
CHANGE_FILES = [f"{RESULTS}/{MODEL_CHANGES}"] if len(SETTINGS.models) > 1 else []
REPORT_FILES = [FIGURES, f"{RESULTS}/report.html", SUMMARY, f"{RESULTS}/{report_files.METHODS}"]


report: "../report/workflow.rst"


# Apart from tables/, which the order of `models` does not change.
if CHANGE_FILES:

    rule compare_models:
        input:
            answers=ANSWERS,
        output:
            table=CHANGE_FILES[0],
        log:
            f"{LOGS}/compare_models.log",
        localrule: True
        conda:
            ENVIRONMENT
        params:
            conflicts=SETTINGS.conflicts.source,
            settings=settings_json("models", "baseline_model", "seed"),
        script:
            "../scripts/compare_models.py"


rule draw_figures:
    input:
        tables=TABLE_FILES,
        posteriors=POSTERIOR_FILES,
        causes=CAUSE_FILES,
    output:
        figures=directory(FIGURES),
    log:
        f"{LOGS}/draw_figures.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        conflicts=SETTINGS.conflicts.source,
        causes=CAUSE_FILES,
        settings=settings_json("models", "counts"),
    script:
        "../scripts/draw_figures.py"


# What other rules make is flagged for `snakemake --report` here, as input, so that all captions are in one place.
rule write_report:
    input:
        tables=[
            report(path, "../report/tables.rst", "Tables", labels={"table": Path(path).stem})
            for path in [*TABLE_FILES, *AGREEMENT_FILES, *CAUSE_FILES]
        ],
        posteriors=[
            report(path, "../report/posteriors.rst", "Posteriors", labels={"table": Path(path).stem})
            for path in POSTERIOR_FILES
            if path.endswith(".tsv")
        ],
        figures=report(
            FIGURES,
            "../report/figure.rst",
            "Figures",
            subcategory=lambda wildcards: wildcards.kind.replace("_", " ").capitalize(),
            patterns=["{kind,[^-]+}-{condition}.png"],
            labels=lambda wildcards: figure_labels(FIGURES, wildcards.kind, wildcards.condition),
        ),
        provenance=report(PROVENANCE, "../report/provenance.rst", "Report"),
        gate=GATE_FILES[:1],
        model_changes=CHANGE_FILES,
        answers=ANSWERS,
        design=DESIGN if SETTINGS.models else [],
    output:
        page=report(f"{RESULTS}/report.html", "../report/report.rst", "Report"),
        summary=report(SUMMARY, "../report/summary.rst", "Report"),
        methods=f"{RESULTS}/{report_files.METHODS}",
    log:
        f"{LOGS}/write_report.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        settings=settings_json("models", "counts"),
        wording=contents_of(sorted(PACKAGE.glob("report/templates/*.*"))),
    script:
        "../scripts/write_report.py"


rule report:
    input:
        UPSTREAM,
        TABLE_FILES,
        AGREEMENT_FILES,
        POSTERIOR_FILES,
        CAUSE_FILES,
        PROVENANCE,
        GATE_FILES,
        CHANGE_FILES,
        REPORT_FILES,
    localrule: True
