"""The tutorial's own commands, on the real model that it names."""

import re
import shlex
import subprocess

import polars as pl
import pytest

from crossneedle.analysis.tsv import read_result
from support.studies import ROOT


@pytest.mark.model
def test_its_commands_print_what_it_says(tmp_path):
    page = (ROOT / "docs" / "start" / "tutorial.md").read_text(encoding="utf-8")
    (tmp_path / "run").write_text(f'#!/bin/sh\nexec {shlex.quote(str(ROOT / "run"))} "$@"\n')
    (tmp_path / "run").chmod(0o755)
    printed, checked = "", 0
    for kind, block in re.findall(r"^```(sh|text)\n(.*?)^```", page, re.MULTILINE | re.DOTALL):
        if kind == "text":
            assert block in printed
            checked += 1
        else:
            done = subprocess.run(["bash", "-ec", block], cwd=tmp_path, capture_output=True, text=True)
            assert done.returncode == 0, done.stdout + done.stderr
            printed = done.stdout + done.stderr
    assert checked == 2
    # On ten facts, whether the narrower gap is also claimed depends on how the processor rounds.
    assert "Cures: The prompt per_document." in printed
    gap = read_result(tmp_path / "results" / "shop", "tables/cures.tsv").row(
        by_predicate=pl.col("measure") == "gap", named=True
    )
    assert abs(gap["mean"]) < abs(gap["baseline_mean"]) / 2
    report = (tmp_path / "results" / "shop" / "report.html").read_text(encoding="utf-8")
    for section in ("Browse the answers", "Which cure helps?", "Answers that matched nothing"):
        assert f'"{section}"' in page
        assert section in report
