"""Run a study through Snakemake itself, in a folder of its own."""

import json
import os
import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import polars as pl
import yaml

ROOT = Path(__file__).resolve().parents[2]
# A study that takes seconds: a simulated reader on the starter corpus.
SMALL = {
    "corpus": {"source": "starter"},
    "languages": ["deu", "eng"],
    "sizes": [150],
    "layouts": 4,
    "models": ["simulated"],
}


@dataclass
class Study:
    """`settings` are written to study.yaml before each run, and keyword arguments change them for good."""

    folder: Path
    settings: dict

    @property
    def results(self):
        return self.folder / "results" / self.settings.get("study", "study")

    @property
    def store(self):
        return self.folder / self.settings.get("store", "store")

    def command(self, *arguments, **changes):
        self.settings = {**self.settings, **changes}
        self.folder.mkdir(parents=True, exist_ok=True)
        (self.folder / "study.yaml").write_text(json.dumps(self.settings, default=str), encoding="utf-8")
        return [sys.executable, "-m", "crossneedle", "run", "--configfile", "study.yaml", *arguments]

    def start(self, *arguments, env=None, **changes):
        """In a session of its own, so that `os.killpg(process.pid, ...)` reaches all of it."""
        return subprocess.Popen(
            self.command(*arguments, **changes),
            cwd=self.folder,
            env=environment(env),
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            start_new_session=True,
        )

    def run(self, *arguments, env=None, **changes):
        """What it printed. It must succeed."""
        process = self.start(*arguments, env=env, **changes)
        output = process.communicate()[0]
        assert process.returncode == 0, output
        return output

    def fail(self, *arguments, env=None, **changes):
        """What it printed. It must fail, with no traceback."""
        process = self.start(*arguments, env=env, **changes)
        output = process.communicate()[0]
        assert process.returncode != 0, output
        assert "Traceback" not in output, output
        return output

    def answers(self):
        return pl.read_parquet(self.results / "answers.parquet", glob=False)

    def tables(self):
        files = [path for name in ("tables", "mechanisms") for path in self.results.glob(f"{name}/*.tsv")]
        # It names queries, whose ids differ in a file of answers.
        return {path.name: path.read_bytes() for path in files if path.name != "unmatched.tsv"}

    def colleague(self, folder):
        """The study of someone who was sent its export."""
        shutil.copytree(self.results / "export", folder)
        return Study(folder, yaml.safe_load((folder / "study.yaml").read_text(encoding="utf-8")))

    def records(self):
        """Every whole record in the store: one for each call that a back end answered."""
        lines = [line for path in sorted(self.store.glob("answers/*/*.jsonl")) for line in path.open("rb")]
        return [record for line in lines if line.endswith(b"\n") and "key" in (record := json.loads(line))]


class PlainSnakemake(Study):
    def command(self, *arguments, **changes):
        super().command(**changes)
        snakemake = [sys.executable, "-m", "snakemake", "--snakefile", ROOT / "Snakefile"]
        return [*snakemake, *arguments, "--configfile", "study.yaml"]


def environment(extra=None):
    return {**os.environ, "PYTHONPATH": str(ROOT / "workflow" / "scripts"), **(extra or {})}
