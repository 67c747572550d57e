"""Write latex/: a file for each table that a topic declares for it, and a document that shows them all."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import product
from pathlib import Path

from crossneedle.analysis.schemas import COLUMNS
from crossneedle.analysis.tsv import from_rows, write_result
from crossneedle.domain.evidence import UnitOfEvidence
from crossneedle.domain.factors import Condition
from crossneedle.domain.hashing import text_digest
from crossneedle.io.files import read_json, write_text
from crossneedle.report.blocks import LatexFile, Table
from crossneedle.report.contents import TOPICS
from crossneedle.report.evidence import Evidence
from crossneedle.report.files import METHODS_MARK
from crossneedle.report.judging import JudgeRecord
from crossneedle.report.latex.escape import escape
from crossneedle.report.latex.typeset import typeset
from crossneedle.report.results import ResultTables
from crossneedle.report.topics.methods import judge_table, method_paragraphs
from crossneedle.report.words import setting

# Tells our files from any that the user keeps in the same folder.
_MARK = "% Written by Crossneedle, and replaced on each run. Needs booktabs, graphicx and xcolor.\n"
_PREAMBLE = r"""\documentclass[a4paper]{article}
\usepackage[margin=25mm]{geometry}
\usepackage{booktabs,graphicx,xcolor}
\begin{document}
\InputIfFileExists{methods.tex}{}{}
"""
# LaTeX can hold only so many waiting floats.
_TABLES_BEFORE_CLEARING = 4


def write_latex(
    study: Path, unit: UnitOfEvidence, awaited: Iterable[Path] = (), provenance: Path | None = None
) -> None:
    """Replace the LaTeX files in the results folder `study`.

    `awaited` are files that the workflow will look for, even if the study no longer has their table.
    A study with a judge gives its `provenance`.
    """
    folder, results = study / "latex", ResultTables.load(study, unit)
    for path in folder.glob("*.tex"):
        if path.read_bytes().startswith(_MARK.encode()):
            path.unlink()
    index: dict[str, dict[str, str | None]] = {}
    body = ""
    judge = JudgeRecord.of(read_json(provenance)) if provenance else None
    for table, file, condition in _tables_to_typeset(results, judge):
        if (stem := _stem(file, condition)) in index:
            continue
        scope = " ".join(filter(None, [_scope(file, condition), *results.standing_notes]))
        write_text(folder / f"{stem}.tex", _MARK + typeset(table, f"tab:{stem}", scope))
        index[stem] = {"file": f"{stem}.tex", "label": f"tab:{stem}", "paper_tables": file.paper_tables}
        body += f"\\input{{{stem}.tex}}\n"
        if len(index) % _TABLES_BEFORE_CLEARING == 0:
            body += "\\clearpage\n"
    write_text(folder / "all.tex", f"{_MARK}{_PREAMBLE}{body}\\end{{document}}\n")
    write_result(study, "latex/index.tsv", from_rows(index.values(), COLUMNS["latex/index.tsv"]))
    for path in awaited:
        if not path.exists():
            write_text(path, f"{_MARK}% The study no longer has this table.\n")


def write_methods(evidence: Evidence, methods_out: Path) -> None:
    """Write the report's paragraphs on the method as LaTeX."""
    paragraphs = [*evidence.results.standing_notes, *method_paragraphs(evidence)]
    write_text(methods_out, METHODS_MARK + "".join(f"{escape(one)}\n\n" for one in paragraphs))


def _tables_to_typeset(
    results: ResultTables, judge: JudgeRecord | None
) -> Iterator[tuple[Table, LatexFile, Condition]]:
    """Yield each table that names a LaTeX file and has rows for it.

    One that covers several conditions recurs.
    """
    builders = [build for topic in TOPICS if topic.suits(results) for build in topic.tables]
    if judge:
        builders.append(lambda *_: [judge_table(judge)])
    for build, condition in product(builders, results.conditions):
        for table in build(results, condition):
            file = table.latex
            if file and (rows := [row for row in table.rows if row.strong or not file.strong_rows_only]):
                yield replace(table, rows=rows), file, condition


def _stem(file: LatexFile, condition: Condition) -> str:
    """Return the file's name without its ending."""
    covered = {"condition": (condition.size, *condition.series), "series": condition.series, "study": ()}
    return "-".join([file.name, *map(_slug, (*file.qualifiers, *covered[file.covers]))])


def _slug(value: object) -> str:
    """Return text that is safe in a file name and a label, and stays distinct even where case is ignored."""
    text = str(value)
    safe = re.sub("[^a-z0-9_]+", "_", text.lower())[:30]
    return safe if safe == text else f"{safe}_{text_digest(text)[:6]}"


def _scope(file: LatexFile, condition: Condition) -> str:
    """Return a caption's sentences on the condition that its table covers."""
    size = f"Haystacks of {condition.size:,} words." if condition.size else "The sources alone."
    return {"condition": f"{size} {setting(condition)}", "series": setting(condition), "study": ""}[
        file.covers
    ]
