"""The outputs that the workflow declares. Standard library only, because the Snakefile imports it."""

from pathlib import Path


def declared_files(results: str) -> list[str]:
    """The fixed ones, and any table that has been deleted.

    Which tables there are depends on the data. Naming a deleted one as an output is what brings it back.
    """
    folder = Path(results) / "latex"
    index = folder / "index.tsv"
    lines = index.read_text(encoding="utf-8").splitlines()[1:] if index.is_file() else []
    listed = [folder / Path(line.partition("\t")[0]).name for line in lines]
    return [
        str(path) for path in (index, folder / "all.tex", *(path for path in listed if not path.exists()))
    ]
