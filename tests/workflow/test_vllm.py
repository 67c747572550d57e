"""Real vLLM, on this machine and on a real one-node Slurm. .ci/start-slurm sets the cluster up."""

import os
import re
import subprocess
import time

import polars as pl
import pytest

from crossneedle.analysis.tsv import read_result
from crossneedle.design.study import Design
from support.forward_pass import PlainModel, plain_margins
from support.studies import ROOT, SMALL, PlainSnakemake, Study

pytestmark = pytest.mark.model

# The test cluster has no accounting database, and two cores.
SLURM = (
    "--profile",
    str(ROOT / "profiles" / "slurm"),
    "--slurm-status-command",
    "squeue",
    "--slurm-no-account",
)
SLURM += ("--slurm-init-seconds-before-status-checks", "3", "--set-threads", "answer_shard=2", "--jobs", "2")
SMOLLM = "HuggingFaceTB/SmolLM2-135M-Instruct"
PLAIN = {"name": SMOLLM, "dtype": "float32", "answer_budget": 32}
VLLM = PLAIN | {"backend": "vllm"}
SHORT = SMALL | {"sizes": [100], "layouts": 2}


@pytest.fixture(scope="module")
def local(tmp_path_factory, vllm_python):
    """One model in both engines, on this machine."""
    catalog = {"vllm": VLLM, "plain": PLAIN}
    study = Study(tmp_path_factory.mktemp("local"), SHORT | {"vllm_python": vllm_python, "margin": True})
    study.run("tables", models=list(catalog), model_catalog=catalog)
    return study


def test_vllm_uses_its_prefix_cache_and_agrees_with_transformers(local):
    sent = {"vllm": [], "transformers": []}
    for record in local.records():
        if "token_digest" in record["details"]:
            sent[record["details"]["engine"].split()[0]].append(record["details"]["token_digest"])
    assert len(set(sent["vllm"])) == 16
    assert sorted(sent["vllm"]) == sorted(sent["transformers"])

    ours, plain = (local.answers().filter(model=model) for model in ("vllm", "plain"))
    assert (ours["response"] == plain["response"]).sum() >= 14
    assert ours.filter(pl.col("outcome").is_in(["x1", "x2"]), prompt_language="eng").height >= 6
    assert ours["cached_tokens"].sum() > 0.4 * ours["prompt_tokens"].sum()
    assert read_result(local.results, "tables/cells.tsv").height == 4

    design = Design.load(local.results / "work" / "design.json")
    expected = plain_margins(PlainModel(SMOLLM), design, ours.gather_every(5))
    assert ours["margin"].gather_every(5).to_list() == pytest.approx(expected, abs=1e-3)
    assert plain["margin"].to_list() == pytest.approx(ours["margin"].to_list(), abs=1e-3)
    assert plain["name_probability"].to_list() == pytest.approx(ours["name_probability"].to_list(), rel=1e-3)


@pytest.fixture
def slurm():
    if not os.environ.get("CROSSNEEDLE_TEST_SLURM"):
        pytest.skip("needs a Slurm cluster that it may cancel jobs on: .ci/run starts one")


def submitted(folder):
    """Slurm's own record of each job from `folder`, oldest first."""
    listed = subprocess.run(
        ["scontrol", "--oneliner", "show", "job"], capture_output=True, text=True, check=True
    )
    jobs = [dict(re.findall(r"(\w+)=(\S*)", line)) for line in listed.stdout.splitlines()]
    return sorted(
        (job for job in jobs if job.get("WorkDir") == str(folder)), key=lambda job: int(job["JobId"])
    )


def test_a_sharded_study_survives_scancel_and_matches_a_local_run(tmp_path, slurm, vllm_python, local):
    settings = SHORT | {"vllm_python": vllm_python}
    settings |= {"models": ["vllm"], "model_catalog": {"vllm": VLLM | {"chunk_size": 2}}}
    cluster = PlainSnakemake(tmp_path / "cluster", {**settings, "shard_tokens": 1})
    process = cluster.start("tables", *SLURM)
    while not cluster.records():
        assert process.poll() is None, process.communicate()[0]
        time.sleep(0.05)
    (running,) = (job for job in submitted(cluster.folder) if job["JobState"] == "RUNNING")
    subprocess.run(["scancel", running["JobId"]], check=True)
    output = process.communicate()[0]
    assert process.returncode == 0, output

    jobs = submitted(cluster.folder)
    assert sorted(job["JobState"] for job in jobs) == ["CANCELLED", "COMPLETED", "COMPLETED"]
    assert all(job["TresPerJob"].endswith("gpu:1") for job in jobs)
    cancelled, retry = (job for job in jobs if job["Comment"] == running["Comment"])
    assert retry["TimeLimit"] > cancelled["TimeLimit"]
    assert int(retry["MinMemoryNode"][:-1]) > int(cancelled["MinMemoryNode"][:-1])
    assert len({record["key"] for record in cluster.records()}) == len(cluster.records()) == 16

    # The same study on this machine, from the answers that were made here.
    here = Study(tmp_path / "here", settings | {"store": str(local.store)})
    here.run("tables")
    tables = sorted(path.name for path in (here.results / "tables").iterdir())
    assert "cells.tsv" in tables
    for table in tables:
        assert (cluster.results / "tables" / table).read_text() == (
            here.results / "tables" / table
        ).read_text()

    cluster.run("tables", *SLURM, models=["vllm", "simulated"])
    added = submitted(cluster.folder)[len(jobs) :]
    assert ["simulated" in job["Comment"] for job in added] == [True, True]
