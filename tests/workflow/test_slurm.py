"""profiles/slurm on a real one-node Slurm, with real vLLM. .ci/start-slurm sets the cluster up."""

import os
import re
import subprocess
import time

import pytest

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
ENTRY = {"backend": "vllm", "dtype": "float32", "answer_budget": 24, "chunk_size": 2}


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


def test_a_sharded_study_survives_scancel_and_matches_a_local_run(tmp_path, slurm, vllm_python):
    settings = {**SMALL, "sizes": [100], "layouts": 2, "vllm_python": vllm_python}
    settings |= {"models": ["smollm2-135m"], "model_catalog": {"smollm2-135m": ENTRY}}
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

    local = Study(tmp_path / "local", settings)
    local.run("tables")
    tables = sorted(path.name for path in (local.results / "tables").iterdir())
    assert "cells.tsv" in tables
    for table in tables:
        assert (cluster.results / "tables" / table).read_text() == (
            local.results / "tables" / table
        ).read_text()

    cluster.run("tables", *SLURM, models=["smollm2-135m", "simulated"])
    added = submitted(cluster.folder)[len(jobs) :]
    assert ["simulated" in job["Comment"] for job in added] == [True, True]
