"""What each change reruns. Calls are counted where they are answered: each adds one record to the store.

The readers are simulated, and the server is a fake on loopback.
"""

import re
import shutil
import subprocess

import pytest

from crossneedle.io.files import home
from support.fake_openai import FakeOpenAI
from support.studies import ROOT, SMALL, Study
from support.tiny_models import save_tiny_model

READER = {"backend": "simulated", "reader": {"languages": {"eng": 1}}}
BASE = {**SMALL, "models": ["a", "b"], "model_catalog": dict.fromkeys("abc", READER)}
QUERIES = 4 * 4 * 2
RESULTS = ("answers.parquet", "tables/cells.tsv", "tables/claims.tsv", "posteriors/bias.tsv")
SCORING_ONWARD = {"score_answers", "count_pairs", "fit_posteriors", "write_report"}
INFERENCE = {"read_corpus", "build_design", "plan_shards", "answer_shard", "collect_answers"}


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


def test_a_list_reordered(study):
    assert "Nothing to be done" in study.run(models=["b", "a"], languages=["eng", "deu"])


def test_concurrency_or_url(tmp_path):
    def served(server, concurrency):
        return {"m": {"backend": "openai", "name": "m", "base_url": server.url, "concurrency": concurrency}}

    study = Study(tmp_path, {**SMALL, "models": ["m"]})
    with (
        FakeOpenAI(answer=lambda prompt: "Delcroft") as first,
        FakeOpenAI(answer=lambda prompt: "") as second,
    ):
        study.run("answers", model_catalog=served(first, 2))
        before = study.answers()
        study.run("answers", model_catalog=served(second, 5))
    assert (len(first.calls), len(second.calls)) == (QUERIES, 0)
    assert study.answers().equals(before)


def test_a_model_added(study):
    def written():
        return {path: path.stat().st_mtime_ns for path in (study.results / "work" / "models").glob("[ab]/*")}

    before = written()
    assert study.calls("posteriors", models=["a", "b", "c"]) == QUERIES
    assert written() == before
    assert "c\t150" in (study.results / "tables" / "cells.tsv").read_text()
    assert "a, b, c" in (study.results / "posteriors" / "bias.tsv").read_text()


def test_a_language_prompt_language_size_and_prompt_added(study):
    added = {
        "languages": ["deu", "eng", "rus"],
        "prompt_languages": ["deu", "eng", "tur"],
        "sizes": [150, 400],
        "prompts": ["name_only", "open"],
    }
    queries = 4 * 9 * 3 * 2 * 2
    assert study.calls("answers", **added) == 2 * (queries - QUERIES)
    assert study.answers().height == 2 * queries


def test_one_languages_needle_edited(study):
    holding = study.answers().filter(category="vocalist", l1="deu").height
    edit(study, "resources/needles/deu.yaml", "auf der Suche nach Neuem", "neugierig")
    assert study.calls("answers") == holding == 2 * 8


def test_a_models_revision_or_decoding_settings(tmp_path):
    entry = {"name": str(save_tiny_model(tmp_path / "tiny")), "answer_budget": 2}
    study = Study(tmp_path, {**SMALL, "layouts": 2, "models": ["tiny"], "model_catalog": {"tiny": entry}})
    study.run("answers")
    save_tiny_model(tmp_path / "tiny", seed=1)
    study.run("answers")
    assert len(study.records()) == 2 * 16
    study.run("answers", model_catalog={"tiny": {**entry, "temperature": 0.5}})
    assert len(study.records()) == 3 * 16


def test_the_answer_budget_or_the_window_raised(study):
    def limited(budget, window):
        entry = {**READER, "reader": {"none": 0.5}}
        return {"a": {**entry, "answer_budget": budget}, "b": {**entry, "max_model_len": window}}

    study.run("answers", model_catalog=limited(4, 450))
    cut_off = study.answers().filter(model="a", status="cut_off").height
    overflow = study.answers().filter(model="b", status="overflow").height
    assert 0 < cut_off < QUERIES
    assert 0 < overflow < QUERIES
    assert study.calls("answers", model_catalog=limited(64, 4096)) == cut_off + overflow
    assert study.answers().filter(status="ok").height == 2 * QUERIES


def test_scoring_code_or_a_spelling(study):
    assert (
        study.rules_to_run(spellings={"Quellman": ["Kelmann"]}) & (INFERENCE | SCORING_ONWARD)
        == SCORING_ONWARD
    )
    edit(study, "workflow/scripts/crossneedle/scoring/phonology.py", "\n", "\n# edited\n")
    # The scorer also checks a table of conflicts, so the design is made again.
    assert study.rules_to_run() >= SCORING_ONWARD | {"read_corpus"}
    assert study.calls("answers", spellings={}) == 0


def test_the_prior_or_a_stan_file(study):
    onward = {"fit_posteriors", "write_report"}
    assert study.rules_to_run(prior="paper") & (INFERENCE | SCORING_ONWARD) == onward
    edit(study, "workflow/stan/bias.stan", "\n", "\n// edited\n")
    assert study.rules_to_run(prior="weak") & (INFERENCE | SCORING_ONWARD) == onward


def test_a_model_or_language_removed(study):
    study.run("tables", languages=["deu", "eng", "rus"])
    assert study.calls("posteriors", models=["a"], languages=["deu", "rus"]) == 0
    assert set(study.answers()["model"]) == {"a"}
    for table in [*study.results.glob("tables/*.tsv"), *study.results.glob("posteriors/*.tsv")]:
        assert not {"b", "eng"} & set(re.split(r"[\t\n]|, ", table.read_text())), table


def test_results_deleted_and_the_shard_size(study):
    before = study.contents()
    shutil.rmtree(study.results)
    assert study.calls("posteriors", shard_tokens=1) == 0
    assert study.contents() == before
