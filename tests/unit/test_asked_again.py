"""Which calls each change has asked again. Each call that a back end answers adds one record to the store.

The readers are simulated, and the server is a fake on loopback.
"""

import shutil

import pytest

from support.fake_openai import FakeOpenAI, error
from support.stages import InProcess
from support.studies import ROOT, SMALL
from support.tiny_models import save_tiny_model
from support.translators import replace_in

READER = {"backend": "simulated", "reader": {"languages": {"eng": 1}}}
QUERIES = 4 * 4 * 2


@pytest.fixture
def study(tmp_path):
    """A finished study of the models a and b."""
    study = InProcess(
        tmp_path, {**SMALL, "models": ["a", "b"], "model_catalog": dict.fromkeys("abc", READER)}
    )
    assert study.run() == 2 * QUERIES
    return study


def served(server, **more):
    return {"m": {"backend": "openai", "name": "m", "base_url": server.url, **more}}


def test_a_list_reordered_or_a_spelling_plans_nothing(study):
    assert study.run(models=["b", "a"], languages=["eng", "deu"], spellings={"Quellman": ["Kelmann"]}) == 0
    assert study.planned == []


def test_concurrency_or_url(tmp_path):
    study = InProcess(tmp_path, {**SMALL, "models": ["m"]})
    with (
        FakeOpenAI(answer=lambda prompt: "Delcroft") as first,
        FakeOpenAI(answer=lambda prompt: "") as second,
    ):
        study.run(model_catalog=served(first, concurrency=2))
        before = study.answers()
        study.run(model_catalog=served(second, concurrency=5))
    assert (len(first.calls), len(second.calls)) == (QUERIES, 0)
    assert study.answers().equals(before)


def test_a_call_that_failed_is_asked_again_with_no_change_and_no_other_is(tmp_path):
    with FakeOpenAI(answer=lambda prompt: "Delcroft") as fake:
        study = InProcess(tmp_path, {**SMALL, "models": ["m"], "model_catalog": served(fake, concurrency=1)})
        fake.before = lambda call: error(400, "No.") if len(fake.calls) == 9 else None
        study.run()
        assert study.answers().filter(status="failed").height == 1
        fake.before = None
        assert study.run() == 1
        assert (study.run(), study.planned) == (0, [])


def test_a_model_added(study):
    assert study.run(models=["a", "b", "c"]) == QUERIES
    assert study.planned == [("models", "c")]


def test_a_language_prompt_language_size_and_prompt_added(study):
    added = {
        "languages": ["deu", "eng", "rus"],
        "prompt_languages": ["deu", "eng", "tur"],
        "sizes": [150, 400],
        "prompts": ["name_only", "open"],
    }
    queries = 4 * 9 * 3 * 2 * 2
    assert study.run(**added) == 2 * (queries - QUERIES)
    assert study.answers().height == 2 * queries


def test_one_languages_needle_edited(study):
    (study.folder / "needles").mkdir()
    shutil.copy(ROOT / "resources/needles/deu.yaml", study.folder / "needles")
    replace_in(study.folder / "needles/deu.yaml", "auf der Suche nach Neuem", "neugierig")
    holding = study.answers().filter(category="vocalist", l1="deu").height
    assert study.run(needles="needles") == holding == 2 * 8


def test_a_models_revision_or_decoding_settings(tmp_path):
    entry = {"name": str(save_tiny_model(tmp_path / "tiny")), "answer_budget": 2}
    study = InProcess(tmp_path, {**SMALL, "layouts": 2, "models": ["tiny"], "model_catalog": {"tiny": entry}})
    assert study.run() == 16
    save_tiny_model(tmp_path / "tiny", seed=1)
    assert study.run() == 16
    assert study.run(model_catalog={"tiny": {**entry, "temperature": 0.5}}) == 16


def test_the_answer_budget_or_the_window_raised(study):
    def limited(budget, window):
        entry = {**READER, "reader": {"none": 0.5}}
        return {"a": {**entry, "answer_budget": budget}, "b": {**entry, "max_model_len": window}}

    study.run(model_catalog=limited(4, 450))
    cut_off = study.answers().filter(model="a", status="cut_off").height
    overflow = study.answers().filter(model="b", status="overflow").height
    assert 0 < cut_off < QUERIES
    assert 0 < overflow < QUERIES
    assert study.run(model_catalog=limited(64, 4096)) == cut_off + overflow
    assert study.answers().filter(status="ok").height == 2 * QUERIES


@pytest.mark.parametrize("place", [True, "fork"])
def test_a_margin_added_asks_no_answer_again(study, place):
    asked = study.run(margin=place)
    assert asked == study.answers()["margin"].count() > 0
    assert study.run(margin=False) == study.run(margin=place) == 0


def test_a_model_or_language_removed(study):
    study.run(languages=["deu", "eng", "rus"])
    assert study.run(models=["a"], languages=["deu", "rus"]) == 0
    assert set(study.answers()["model"]) == {"a"}


def test_results_deleted_and_the_shard_size(study):
    before = study.answers()
    shutil.rmtree(study.results)
    assert study.run(shard_tokens=1) == 0
    assert study.answers().equals(before)


def test_own_articles_are_exported_with_their_calls_only_if_all_may_be_passed_on(tmp_path, capsys):
    articles = shutil.copytree(ROOT / "resources" / "corpora" / "starter", tmp_path / "articles")
    own = {"corpus": {"source": "folder", "path": "articles"}, "prompts": ["name_only", "translate_first"]}
    study = InProcess(tmp_path, SMALL | own)
    study.run()
    colleague = study.export(tmp_path / "elsewhere")
    assert colleague.run() == 0
    assert colleague.answers().equals(study.answers())
    assert len(colleague.records()) == len(study.records())

    manifest = articles / "manifest.tsv"
    manifest.write_text(manifest.read_text().replace("CC0-1.0", "private", 1))
    assert study.run() == 0
    study.export()
    said = (
        "cannot be run again, and holds none of the store: its prompts hold texts that may not be passed on"
    )
    assert said in capsys.readouterr().err
    assert said in (study.results / "export" / "README.txt").read_text()
    assert {"store", "study.yaml"}.isdisjoint(path.name for path in (study.results / "export").iterdir())


def test_an_export_names_public_data_since_a_copy_would_read_differently(tmp_path, shared_data):
    corpus = {"source": "ntrex", "path": shared_data / "ntrex"}
    conflicts = {"source": "xquad", "path": shared_data / "xquad", "limit": 3}
    keys = {"languages": ["deu", "eng"], "sizes": [2500], "margin": "fork", "models": ["simulated"]}
    study = InProcess(tmp_path, keys | {"corpus": corpus, "conflicts": conflicts})
    study.run()
    colleague = study.export(tmp_path / "elsewhere")
    assert colleague.settings["corpus"] == {"source": "ntrex"}
    assert colleague.settings["conflicts"] == {"source": "xquad", "limit": 3}
    assert colleague.run(corpus=corpus, conflicts=conflicts) == 0
    assert colleague.answers().equals(study.answers())
    assert len(colleague.records()) == len(study.records())
