"""Usage: python3 fetch_micromamba.py PREFIX

Installs conda-forge's micromamba on a machine that has only Python, through the conda project's py-rattler.
"""

import asyncio
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path


async def _install(prefix: Path, cache: Path) -> None:
    from rattler import VirtualPackage, install, solve

    records = await solve(["conda-forge"], ["micromamba"], virtual_packages=VirtualPackage.detect())
    await install(records, prefix, cache_dir=cache, show_progress=False)


def _pip(scratch: Path) -> "list[str]":
    """Debian's Python may come without venv, and others without pip, so either will do."""
    if subprocess.run([sys.executable, "-m", "venv", str(scratch / "venv")], check=False).returncode == 0:
        return [str(scratch / "venv" / "bin" / "python"), "-m", "pip"]
    return [sys.executable, "-m", "pip"]


def main(prefix: Path) -> None:
    prefix.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=prefix.parent) as folder:
        scratch = Path(folder)
        target = str(scratch / "packages")
        subprocess.run([*_pip(scratch), "install", "--target", target, "py-rattler>=0.22,<1"], check=True)
        sys.path.insert(0, target)
        asyncio.run(_install(scratch / "prefix", scratch / "cache"))
        # Moved into place whole, so that an interrupted fetch leaves nothing that looks finished.
        shutil.rmtree(prefix, ignore_errors=True)
        (scratch / "prefix").rename(prefix)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
