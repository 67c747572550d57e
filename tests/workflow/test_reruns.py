"""Which rules each change reruns, on simulated readers. tests/unit/test_asked_again.py counts the calls."""

import re
import shutil
import subprocess

import pytest

from crossneedle.io.files import home
from support.studies import ROOT, SMALL, Study

READER = {"backend": "simulated", "reader": {"languages": {"eng": 1}}}
BASE = {**SMALL, "models": ["a", "b"], "model_catalog": dict.fromkeys("abc", READER)}
QUERIES = 4 * 4 * 2
RESULTS = ("answers.parquet", "tables/cells.tsv", "tables/claims.tsv", "posteriors/bias.tsv")
SCORING_ONWARD = {"score_answers", "count_pairs", "fit_posteriors", "write_report"}
INFERENCE = {"read_corpus", "build_design", "plan_calls", "answer_shard", "collect_answers"}


class OwnCheckout(Study):
    """Runs a copy of the workflow that lies beside its folder, so that a test can edit the code."""

    def start(self, *arguments, env=None, **changes):
        code = {
            "PYTHONPATH": str(self.folder.parent / "checkout" / "workflow" / "scripts"),
            "CROSSNEEDLE_HOME": str(home()),
        }
        return super().start(*arguments, env={**code, **(env or {})}, **changes)

    def calls(self, *arguments, **changes):
        before = len(self.records())
        self.run(*arguments, **changes)
        return len(self.records()) - before

    def rules_to_run(self, **changes):
        return set(
            re.findall(r"^(?:local)?(?:rule|checkpoint) (\w+):", self.run("-n", **changes), re.MULTILINE)
        )

    def contents(self):
        return {name: (self.results / name).read_bytes() for name in RESULTS}


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    place = tmp_path_factory.mktemp("reruns") / "live"
    for name in ("config", "profiles", "resources", "workflow"):
        shutil.copytree(ROOT / name, place / "checkout" / name)
    for name in ("Snakefile", "environment.yml"):
        shutil.copy(ROOT / name, place / "checkout")
    assert OwnCheckout(place / "study", BASE).calls() == 2 * QUERIES
    subprocess.run(["cp", "-a", place, place.with_name("saved")], check=True)
    return place


@pytest.fixture
def study(finished):
    """A finished study of models a and b, put back as it was for each test."""
    shutil.rmtree(finished)
    subprocess.run(["cp", "-a", finished.with_name("saved"), finished], check=True)
    return OwnCheckout(finished / "study", BASE)


def edit(study, file, old, new):
    path = study.folder.parent / "checkout" / file
    text = path.read_text(encoding="utf-8")
    assert old in text
    path.write_text(text.replace(old, new, 1), encoding="utf-8")


def test_two_files_can_be_the_targets_of_a_first_run(tmp_path):
    study = Study(tmp_path, {"conflicts": {"source": "starter", "limit": 3}, "models": ["simulated"]})
    planned = study.run("-n", "results/study/latex/index.tsv", "results/study/report.html")
    assert "rule typeset_tables:" in planned
    assert "rule write_report:" in planned


def test_a_list_reordered(study):
    assert "Nothing to be done" in study.run(languages=["eng", "deu"])
    assert not study.rules_to_run(models=["b", "a"]) & INFERENCE


def test_a_model_added_and_then_a_needle_edited(study):
    def written():
        return {path: path.stat().st_mtime_ns for path in (study.results / "work" / "models").glob("[ab]/*")}

    before = written()
    assert study.calls("posteriors", models=["a", "b", "c"]) == QUERIES
    assert written() == before
    assert "c\t150" in (study.results / "tables" / "cells.tsv").read_text()
    assert "a, b, c" in (study.results / "posteriors" / "bias.tsv").read_text()

    holding = study.answers().filter(category="vocalist", l1="deu").height
    edit(study, "resources/needles/deu.yaml", "auf der Suche nach Neuem", "neugierig")
    assert study.calls("answers") == holding == 3 * 8


def test_scoring_code_or_a_spelling(study):
    assert (
        study.rules_to_run(spellings={"Quellman": ["Kelmann"]}) & (INFERENCE | SCORING_ONWARD)
        == SCORING_ONWARD
    )
    edit(study, "workflow/scripts/crossneedle/scoring/phonology.py", "\n", "\n# edited\n")
    # The scorer also checks a table of conflicts, so the design is made again.
    assert study.rules_to_run() >= SCORING_ONWARD | {"read_corpus"}


def test_the_prior_or_a_stan_file(study):
    onward = {"fit_posteriors", "write_report"}
    assert study.rules_to_run(prior="paper") & (INFERENCE | SCORING_ONWARD) == onward
    edit(study, "workflow/stan/bias.stan", "\n", "\n// edited\n")
    assert study.rules_to_run(prior="weak") & (INFERENCE | SCORING_ONWARD) == onward


def test_results_deleted_and_then_a_model_and_a_language_removed(study):
    before = study.contents()
    shutil.rmtree(study.results)
    assert study.calls("posteriors", shard_tokens=1) == 0
    assert study.contents() == before

    study.run("posteriors", models=["a"], languages=["deu", "rus"])
    assert set(study.answers()["model"]) == {"a"}
    for table in [*study.results.glob("tables/*.tsv"), *study.results.glob("posteriors/*.tsv")]:
        assert not {"b", "eng"} & set(re.split(r"[\t\n]|, ", table.read_text())), table
