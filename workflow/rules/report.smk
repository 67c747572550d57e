# Needs tables/, posteriors/ and the provenance. Makes figures/, report.html and summary.txt.

from crossneedle.core.paths import PACKAGE

CAPTIONS = WORKFLOW / "report"
FIGURES = f"{RESULTS}/figures"
REPORT_FILES = [FIGURES, f"{RESULTS}/report.html", f"{RESULTS}/summary.txt"]
FIGURE_CAPTIONS = sorted(CAPTIONS.glob("figures/*.rst"))


report: "../report/workflow.rst"


rule draw_figures:
    input:
        tables=TABLE_FILES,
        posteriors=POSTERIOR_FILES,
    output:
        figures=directory(FIGURES),
    log:
        f"{LOGS}/draw_figures.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        code=code_digest("draw_figures"),
    script:
        "../scripts/draw_figures.py"


# What other rules make is flagged for `snakemake --report` here, as input, so that all captions are in one place.
rule write_report:
    input:
        tables=[
            report(path, "../report/tables.rst", "Tables", labels={"table": Path(path).stem})
            for path in TABLE_FILES
        ],
        posteriors=[
            report(path, "../report/posteriors.rst", "Posteriors", labels={"table": Path(path).stem})
            for path in POSTERIOR_FILES
        ],
        figures=[
            report(
                FIGURES,
                f"../report/figures/{caption.name}",
                "Figures",
                subcategory=caption.stem.replace("_", " ").capitalize(),
                patterns=[f"{caption.stem}-{{condition}}.png"],
                labels={"condition": "{condition}"},
            )
            for caption in FIGURE_CAPTIONS
        ],
        provenance=report(PROVENANCE, "../report/provenance.rst", "Report"),
        answers=ANSWERS,
        design=DESIGN if SETTINGS.models else [],
        wording=[*FIGURE_CAPTIONS, *sorted(PACKAGE.glob("report/templates/*.*"))],
    output:
        page=report(f"{RESULTS}/report.html", "../report/report.rst", "Report"),
        summary=report(f"{RESULTS}/summary.txt", "../report/summary.rst", "Report"),
    log:
        f"{LOGS}/write_report.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        code=code_digest("write_report"),
    script:
        "../scripts/write_report.py"


rule report:
    input:
        UPSTREAM,
        TABLE_FILES,
        POSTERIOR_FILES,
        PROVENANCE,
        REPORT_FILES,
    localrule: True
