"""Write latex/: a file for each table, and a document that shows them all."""

import re
from collections.abc import Iterable
from pathlib import Path

from crossneedle.analysis.schemas import COLUMNS
from crossneedle.analysis.tsv import from_rows, read_result, write_result
from crossneedle.domain.evidence import UnitOfEvidence
from crossneedle.domain.hashing import text_digest
from crossneedle.io.files import write_text
from crossneedle.report.contents import topics_with
from crossneedle.report.latex.layout import render

# Tells our files from any that the user keeps in the same folder.
_MARK = "% Written by Crossneedle, and replaced on each run. Needs booktabs, graphicx and xcolor.\n"
_PREAMBLE = r"""\documentclass[a4paper]{article}
\usepackage[margin=25mm]{geometry}
\usepackage{booktabs,graphicx,xcolor}
\begin{document}
"""


def write_latex(results: Path, unit: UnitOfEvidence, awaited: Iterable[Path] = ()) -> None:
    """`awaited` are files that the workflow will look for, even if the study no longer has their table."""
    folder = results / "latex"
    for path in folder.glob("*.tex"):
        if path.read_bytes().startswith(_MARK.encode()):
            path.unlink()
    index, body = [], ""
    for source, build in (each for topic in topics_with(unit) for each in topic.latex):
        for table in build(read_result(results, source)):
            stem = "-".join([str(table.name[0]), *map(_slug, table.name[1:])])
            write_text(folder / f"{stem}.tex", _MARK + render(table, f"tab:{stem}"))
            index.append({"file": f"{stem}.tex", "label": f"tab:{stem}", "paper_tables": table.paper_tables})
            # LaTeX can hold only so many waiting floats.
            body += f"\\input{{{stem}.tex}}\n" + "\\clearpage\n" * (len(index) % 4 == 0)
    write_text(folder / "all.tex", f"{_MARK}{_PREAMBLE}{body}\\end{{document}}\n")
    write_result(results, "latex/index.tsv", from_rows(index, COLUMNS["latex/index.tsv"]))
    for path in awaited:
        if not path.exists():
            write_text(path, f"{_MARK}% The study no longer has this table.\n")


def _slug(value: object) -> str:
    """Safe in a file name and a label, and different for different values, even where case is ignored."""
    text = str(value)
    safe = re.sub("[^a-z0-9_]+", "_", text.lower())[:30]
    return safe if safe == text else f"{safe}_{text_digest(text)[:6]}"
