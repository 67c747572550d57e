"""Snakemake itself, on simulated readers."""

import json
import os
import shutil
import signal
import subprocess
import sys
import time

import polars as pl
import pytest

from crossneedle.analysis.tsv import read_result
from support.fake_hub import fake_hub
from support.programs import fake_cards, fake_program
from support.studies import ROOT, SMALL, Study, environment

PLANTED = {"backend": "simulated", "reader": {"languages": {"eng": 1, "rus": -1}}}
COLUMNS = {
    "tables/outcomes.tsv": "model size prompt haystacks both none one unanswered",
    "tables/cells.tsv": "model size prompt prompt_language l1 l2 l1_wins l2_wins same_surname both failure "
    "unanswered origin",
    "tables/wins.tsv": "model size prompt winner loser wins pairs p p_adjusted origin",
    "tables/claims.tsv": "model size prompt l1 l2 net_wins p_adjusted confounded claimed",
    "tables/win_percent_by_prompt.tsv": "model size prompt language prompt_language percent p_adjusted",
    "tables/control_retrieval.tsv": "model size prompt prompt_language language retrieved asked",
    "posteriors/bias.tsv": "size prompt l1 l2 median ci_low ci_high p_positive",
}


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    settings = {
        "corpus": {"source": "starter"},
        "study": "run [2]",
        "models": ["a", "b"],
        "model_catalog": {"a": PLANTED, "b": PLANTED},
    }
    study = Study(tmp_path_factory.mktemp("a folder's name"), settings)
    study.output = study.run()
    return study


def test_a_study_has_its_files_with_their_columns(finished):
    for table, columns in COLUMNS.items():
        header = (finished.results / table).read_text().splitlines()[0].split("\t")
        assert set(columns.split()) <= set(header)
        assert {"name_script", "simulated"} <= set(header)
    answers = finished.answers()
    assert answers.height == answers["query_id"].n_unique() == len(finished.records()) == 2 * 4500
    provenance = json.loads((finished.results / "provenance.json").read_text())
    assert provenance["config"]["sizes"] == [1000]
    assert provenance["models"]["a"]["simulated"] is True
    assert len(provenance["corpus"]["digest"]) == 64


def test_a_planted_bias_comes_back_with_its_sign_and_size(finished):
    strength = PLANTED["reader"]["languages"]
    bias = read_result(finished.results, "posteriors/bias.tsv")
    assert bias.height == 10
    for row in bias.iter_rows(named=True):
        assert row["median"] == pytest.approx(
            strength.get(row["l1"], 0) - strength.get(row["l2"], 0), abs=0.6
        )
    claimed = read_result(finished.results, "tables/claims.tsv").filter("claimed", model="pooled")
    assert ("eng", "rus") in claimed.select("l1", "l2").rows()


def test_a_run_ends_with_a_summary_that_says_simulated(finished):
    assert finished.output.rstrip().endswith((finished.results / "summary.txt").read_text().rstrip())
    assert "simulated" in (finished.results / "summary.txt").read_text().lower()


def test_a_second_run_does_nothing_and_plain_snakemake_agrees(finished):
    assert "Nothing to be done" in finished.run()
    command = [sys.executable, "-m", "snakemake", "-s", ROOT / "Snakefile", "--cores", "all"]
    plain = subprocess.run(
        [*command, "--configfile", "study.yaml"],
        cwd=finished.folder,
        env=environment(),
        capture_output=True,
        text=True,
    )
    assert "Nothing to be done" in plain.stdout + plain.stderr


@pytest.fixture(scope="module")
def tabled(tmp_path_factory):
    """Its run lists the Python processes that it starts, and has a home with no Stan program in it."""
    study, spy = Study(tmp_path_factory.mktemp("tabled"), SMALL), tmp_path_factory.mktemp("spy")
    (spy / "sitecustomize.py").write_text(
        "import sys\nwith open('started', 'a') as file: print(*sys.orig_argv, file=file)"
    )
    study.home = tmp_path_factory.mktemp("home")
    machine = {"PYTHONPATH": f"{ROOT}/workflow/scripts:{spy}", "CROSSNEEDLE_HOME": str(study.home)}
    study.run("tables", env=machine)
    return study


@pytest.fixture
def study(tabled, tmp_path):
    """A copy of a small study that has its tables."""
    subprocess.run(["cp", "-a", f"{tabled.folder}/.", tmp_path], check=True)
    return Study(tmp_path, SMALL)


def test_short_jobs_share_their_processes(tabled):
    started = (tabled.folder / "started").read_text()
    assert "crossneedle.runner.workers" in started
    assert ".snakemake/scripts" not in started


def test_a_torn_line_costs_that_answer_alone(study, tmp_path):
    before = study.answers()
    (path,) = study.store.glob("answers/*/*.jsonl")
    path.write_bytes(path.read_bytes()[:-20])
    shutil.rmtree(tmp_path / "results")
    assert "1/1 answers" in study.run("answers")
    assert study.answers().equals(before)


def test_a_store_that_is_gone_is_never_taken_for_no_answers(study):
    shutil.rmtree(study.store)
    assert "has lost 32 answers" in study.fail("answers", "--forcerun", "collect_answers")
    study.run("answers")
    assert len(study.records()) == study.answers().height == 32


@pytest.mark.parametrize(
    "fault", [{"sizes": [25000]}, {"model_catalog": {"simulated": {"name": "./absent"}}}]
)
def test_after_a_failed_run_the_older_results_are_not_taken_for_up_to_date(study, fault):
    assert study.fail("tables", **fault) == study.fail("tables")


def test_ctrl_c_stops_the_whole_run_and_the_next_goes_on(tmp_path):
    catalog = {name: {"backend": "simulated", "seconds_per_answer": 0.1} for name in "ab"}
    study = Study(tmp_path, {**SMALL, "models": list(catalog), "model_catalog": catalog})
    process = study.start("answers", "--cores", "1")
    while not study.records():
        assert process.poll() is None, process.communicate()[0]
        time.sleep(0.02)
    os.killpg(process.pid, signal.SIGINT)
    assert "run the same command to go on" in process.communicate()[0]
    assert len(study.records()) < 32
    study.run("answers")
    assert len(study.records()) == study.answers().height == 64


def test_stan_compiles_while_the_model_answers_but_only_for_a_run_that_fits(tabled, study, tmp_path):
    """With a fake make, which never ends."""
    assert not (tabled.home / "stan").exists()

    fake_program(tmp_path / "bin", "make", f"echo $$ > {tmp_path}/make.pid; exec sleep 600")
    machine = {"MAKE": str(tmp_path / "bin" / "make"), "CROSSNEEDLE_HOME": str(tmp_path / "home")}
    catalog = {"slow": {"backend": "simulated", "seconds_per_answer": 10}}
    process = study.start("posteriors", "--cores", "1", env=machine, models=["slow"], model_catalog=catalog)
    while not ((tmp_path / "make.pid").exists() and list(study.results.glob("logs/*/slow/answer_*"))):
        assert process.poll() is None, process.communicate()[0]
        time.sleep(0.05)
    os.killpg(process.pid, signal.SIGINT)
    process.communicate()
    assert len(study.records()) < 2 * 32
    state = ["ps", "-o", "stat=", "-p", (tmp_path / "make.pid").read_text().strip()]
    assert subprocess.run(state, capture_output=True, text=True).stdout[:1] in ("", "Z")


def test_two_runs_that_share_a_store_do_not_harm_each_other(tmp_path):
    settings = {**SMALL, "store": str(tmp_path / "store"), "layouts": "all"}
    small, large = (
        Study(tmp_path / "small", settings),
        Study(tmp_path / "large", {**settings, "sizes": [150, 300]}),
    )
    for process in [small.start("answers"), large.start("answers")]:
        output = process.communicate()[0]
        assert process.returncode == 0, output
    assert small.answers().equals(large.answers().filter(size=150))
    assert large.answers().filter(pl.col("status") == "ok").height == 2 * 288


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"langauges": ["deu", "eng"]}, "Did you mean 'languages'?"),
        ({"sizes": [25000]}, "Set `sizes` within"),
        ({"spellings": {"Delcroft": ["Quellman"]}}, "Quellman"),
        ({"vllm_python": sys.executable, "models": ["simulated", "local"]}, "or later that has vllm"),
        ({"models": ["simulated", "local"]}, "No NVIDIA GPU"),
    ],
)
def test_bad_input_stops_before_any_model_is_asked(tmp_path, settings, message):
    catalog = {"local": {"backend": "vllm", "name": "org/model", "revision": "a" * 40}}
    study = Study(tmp_path, {**SMALL, "model_catalog": catalog, **settings})
    output = study.fail(env={"PATH": fake_cards(tmp_path / "bin", 0)})
    assert message in output
    assert len(output.splitlines()) <= 6, output
    assert study.records() == []


def test_a_missing_config_file_is_named(tmp_path):
    command = [ROOT / "run", "--configfile", "absent.yaml", "tables"]
    result = subprocess.run(
        command,
        cwd=tmp_path,
        env=environment({"CROSSNEEDLE_ENV": sys.prefix}),
        capture_output=True,
        text=True,
    )
    assert result.returncode != 0
    assert "absent.yaml" in result.stderr
    assert len(result.stderr.splitlines()) <= 2


def test_a_gated_or_missing_model_says_how_to_get_it_and_holds_up_no_other(tmp_path):
    catalog = {"gated": {"name": "org/gated"}, "absent": {"name": "org/absent"}}
    study = Study(tmp_path, {**SMALL, "models": ["absent", "gated", "simulated"], "model_catalog": catalog})
    with fake_hub(tmp_path / "hub") as hub:
        output = study.fail(env=hub)
    assert "org/gated is gated" in output
    assert "org/absent is neither a folder" in output
    assert "HF_TOKEN" in output
    summary = (study.results / "summary.txt").read_text()
    assert "gated" in summary
    assert "absent" in summary
    assert study.answers()["model"].to_list() == ["simulated"] * 32


@pytest.mark.parametrize(
    ("crash", "cause"),
    [("kill -9 $$", "Its job was killed, most likely for lack of memory."), ("exit 1", "Its job failed.")],
)
def test_a_model_whose_job_crashes_is_left_out_and_tried_again(tmp_path, crash, cause):
    python = tmp_path / "python"
    probed = '{"vllm": true, "cuda": null, "python": [3, 12]}'
    python.write_text(f"#!/bin/sh\n[ $2 = -c ] && echo '{probed}' || {{ echo >> crashes; {crash}; }}\n")
    python.chmod(0o755)
    (tmp_path / "weights").mkdir()
    catalog = {"local": {"backend": "vllm", "name": "./weights"}}
    settings = {"models": ["local", "simulated"], "model_catalog": catalog, "vllm_python": python}
    study = Study(tmp_path, SMALL | settings)
    for attempts in (1, 2):
        said = " ".join(study.fail("answers").split())
        assert f"The model local did not finish. {cause}" in said
        assert "The log is results/study/logs/models/local/answer_shard_" in said
        assert (tmp_path / "crashes").read_text() == "\n" * attempts
        assert study.answers()["model"].to_list() == ["simulated"] * 32
