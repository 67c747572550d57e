"""What provenance.json, and so the report and the export, tell of a study's settings."""

from pathlib import Path

import pytest

from crossneedle.config.load import check_study
from crossneedle.io.files import ROOT, read_json, write_json
from crossneedle.report.provenance import write_provenance
from crossneedle.report.public import public_config, public_entry, short_paths

SERVED = {
    "backend": "openai",
    "name": "m",
    "base_url": "http://127.0.0.1:9/SECRET/v1",
    "api_key_env": "SECRET_KEY",
    "headers_env": {"X-Team": "SECRET_TEAM"},
    "extra_body": {"metadata": {"tenant": "SECRET-tenant"}, "top_k": 1},
    "chat_template_kwargs": {"enable_thinking": False, "persona": "The SECRET plan"},
}


@pytest.fixture(autouse=True)
def _in_a_folder_of_its_own(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def dumped(**keys):
    given = {"study": "s", "conflicts": "starter", "models": ["simulated"], **keys}
    return check_study(given, "s.yaml").model_dump(mode="json")


def test_only_what_the_study_uses_is_published():
    public = public_config(
        dumped(
            prompts=["per_document", "mine"],
            prompt_catalog={name: {"system": f"/{name}/x"} for name in ("brief", "mine", "secret")},
            labels=["official", {"wiki": {"eng": "SECRET wiki"}}],
            translator="smollm2-135m",
            model_catalog={"unused": SERVED, "simulated": {"answer_budget": {"secret": 9, "mine": 9}}},
        )
    )
    assert "secret" not in str(public).lower()
    assert {name: one["system"] for name, one in public["prompt_catalog"].items()} == {
        "brief": "/brief/x",
        "mine": "/mine/x",
    }
    assert set(public["model_catalog"]) == {"simulated", "smollm2-135m"}
    assert check_study(public, "public").model_catalog["simulated"].answer_budget == {"mine": 9}


def test_a_models_secrets_are_withheld_in_its_entry_its_description_and_its_error(tmp_path):
    config = dumped(models=["lost", "served"], model_catalog={"lost": SERVED, "served": SERVED})
    settings = check_study(config, "s").model_catalog["served"].keyed_settings("served")
    write_json(Path("a"), {"id": "served", "settings": {key: one for key, one in settings.items() if one}})
    problem = f"{SERVED['base_url']}/chat rejects 'SECRET-tenant'. See /home/SECRET/logs/ask.log"
    write_json(Path("b"), {"id": "lost", "problem": problem})
    write_provenance(config, None, [Path("a"), Path("b")], Path("out"))

    assert "SECRET" not in Path("out").read_text()
    record = read_json(Path("out"))
    assert record["left_out"] == {"lost": "(address withheld) rejects '(withheld)'. See ask.log"}
    for told in (record["models"]["served"]["settings"], record["config"]["model_catalog"]["served"]):
        assert list(told["extra_body"]) == ["metadata", "top_k"]
        assert told["chat_template_kwargs"]["enable_thinking"] is False


def test_engine_switches_stay_and_models_stay_distinct():
    entry = {"engine_args": {"quantization": "fp8", "tokenizer": "/data/me/tokenizer"}}
    assert public_entry("a", entry)["engine_args"] == {"quantization": "fp8", "tokenizer": "(withheld for a)"}
    assert public_entry("a", entry) != public_entry("b", entry)


def test_no_path_of_the_machine_is_published(tmp_path):
    paths = [f"{tmp_path}/data/a.csv", f"{ROOT}/config/b.yaml", "/home/me/c.py:f", "~/d", "../me/e", "org/f"]
    assert short_paths(paths) == ["data/a.csv", "config/b.yaml", "c.py:f", "d", "e", "org/f"]
