"""Tell the Snakefile about the report's files. Importing this loads only the standard library."""

from pathlib import Path

# What a scan of documents writes.
OF_A_SCAN = DISAGREEMENTS, SKIPPED, SCAN_PAGE = "disagreements.tsv", "skipped.tsv", "scan.html"
FACT_TABLE = "facts.tsv"
METHODS = "latex/methods.tex"
# Tells it from a user's file of that name, and from the tables, which another job replaces.
METHODS_MARK = "% The study's method, written by Crossneedle and replaced on each run.\n"


def latex_files(results: str) -> list[str]:
    """Return the workflow's outputs in latex/: the fixed ones, and any table that was deleted.

    Which tables there are depends on the data. Naming a deleted one as an output is what brings it back.
    """
    folder = Path(results) / "latex"
    index = folder / "index.tsv"
    lines = index.read_text(encoding="utf-8").splitlines()[1:] if index.is_file() else []
    listed = [folder / Path(line.partition("\t")[0]).name for line in lines]
    return [
        str(path) for path in (index, folder / "all.tex", *(path for path in listed if not path.exists()))
    ]


def figure_labels(figures: str, kind: str, condition: str) -> dict[str, str]:
    """Return what `snakemake --report` shows beside a figure: its condition, and the caption in its PNG."""
    from PIL import Image

    with Image.open(Path(figures, f"{kind}-{condition}.png")) as image:
        return {"condition": condition, "caption": f"{image.info['Title']}. {image.info['Description']}"}
