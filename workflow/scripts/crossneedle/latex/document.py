"""Write latex/: a file for each table, and a document that shows them all."""

import re
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

import polars as pl

from crossneedle.core.files import write_text
from crossneedle.core.hashing import text_digest
from crossneedle.latex import counted, estimated, scales
from crossneedle.latex.layout import Table, render
from crossneedle.tables.schemas import COLUMNS
from crossneedle.tables.tsv import from_rows, read_result, write_result

_BUILDERS: dict[str, Callable[[pl.DataFrame], Iterator[Table]]] = {
    "tables/models.tsv": counted.models,
    "tables/outcomes.tsv": counted.outcomes,
    "tables/claims.tsv": estimated.claims,
    "posteriors/bias.tsv": estimated.bias,
    "posteriors/bias_by_origin.tsv": estimated.bias_by_origin,
    "posteriors/ranking.tsv": scales.ranking,
    "posteriors/margin.tsv": scales.margin,
    "posteriors/contrasts.tsv": scales.contrasts,
    "tables/wins.tsv": counted.wins,
    "tables/win_percent_by_prompt.tsv": counted.win_percent_by_prompt,
    "tables/control_retrieval.tsv": counted.control_retrieval,
    "tables/wins_by_category.tsv": counted.wins_by_category,
    "tables/wins_by_position.tsv": counted.wins_by_position,
    "tables/statuses_by_language.tsv": counted.statuses_by_language,
}
# Tells our files from any that the user keeps in the same folder.
_MARK = "% Written by Crossneedle, and replaced on each run. Needs booktabs, graphicx and xcolor.\n"
_PREAMBLE = r"""\documentclass[a4paper]{article}
\usepackage[margin=25mm]{geometry}
\usepackage{booktabs,graphicx,xcolor}
\begin{document}
"""


def write_latex(results: Path, awaited: Iterable[Path] = ()) -> None:
    """`awaited` are files that the workflow will look for, even if the study no longer has their table."""
    folder = results / "latex"
    for path in folder.glob("*.tex"):
        if path.read_bytes().startswith(_MARK.encode()):
            path.unlink()
    index, body = [], ""
    for source, build in _BUILDERS.items():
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
