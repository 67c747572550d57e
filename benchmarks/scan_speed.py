"""How long the command `scan` takes on a folder with one subfolder for each language, and on parts of it.

Usage: python benchmarks/scan_speed.py FOLDER

For the Debian handbook: apt-get download debian-handbook && dpkg -x debian-handbook_*.deb unpacked, and name
unpacked/usr/share/doc/debian-handbook/html. Scan once before, so that the embedding model is downloaded.
"""

import shutil
import sys
import tempfile
from pathlib import Path

import polars as pl
from harness import measured


def main(folder: Path) -> None:
    names = sorted({path.name for path in folder.glob("*/*.html")})
    print("pages", "seconds", "peak MB", "facts", "disagreements", sep="\t")
    for step in (4, 2, 1):
        with tempfile.TemporaryDirectory() as scratch:
            pages = [path for name in names[::step] for path in folder.glob(f"*/{name}")]
            for path in pages:
                (copy := Path(scratch, "pages", path.parent.name)).mkdir(parents=True, exist_ok=True)
                shutil.copy(path, copy)
            usage = measured([sys.executable, "-m", "crossneedle", "scan", "pages"], Path(scratch))
            facts, differing = (
                pl.read_csv(Path(scratch, "results", "pages", name), separator="\t", infer_schema=False)
                for name in ("facts.tsv", "disagreements.tsv")
            )
            found = (facts["conflict"].n_unique(), len(differing))
            print(len(pages), round(usage.seconds), round(usage.peak_mb), *found, sep="\t", flush=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
