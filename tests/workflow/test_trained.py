"""A tiny model is trained by the workflow, and both local back ends apply its adapter."""

import json
import re

import pytest

from support.adapters import tiny_study
from support.studies import Study

pytestmark = pytest.mark.model
VALUES_ALONE = re.compile(r"[\d /]+")


def test_one_adapter_is_trained_and_both_back_ends_answer_with_it(tmp_path, vllm_python):
    settings = tiny_study(tmp_path)
    entry = settings["model_catalog"]["cured"]
    plain = {key: value for key, value in entry.items() if key != "train"}
    catalog = {"plain": plain, "cured": entry, "served": entry | {"backend": "vllm"}}
    study = Study(tmp_path, settings | {"models": list(catalog), "model_catalog": catalog})
    output = study.run("answers", "examples", vllm_python=vllm_python)

    (adapter,) = (study.store / "adapters").iterdir()
    assert f"The adapter of served is in store/adapters/{adapter.name}." in output
    assert output.count("steps |████████████████████|") == 1
    responses = {name: study.answers().filter(model=name)["response"].to_list() for name in catalog}
    assert responses["served"] == responses["cured"]
    assert all(VALUES_ALONE.fullmatch(one) for one in responses["cured"])
    assert not any(VALUES_ALONE.fullmatch(one) for one in responses["plain"])
    assert {record["details"]["engine"].split()[0] for record in study.records()} == {"transformers", "vllm"}

    chats = [json.loads(line) for line in (study.results / "examples.jsonl").read_text().splitlines()]
    assert f'"examples": {len(chats)},' in (adapter / "README.md").read_text()
    assert "so they cannot measure it" in study.fail("plan", conflicts="lessons.tsv")
