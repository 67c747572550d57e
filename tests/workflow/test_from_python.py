"""`crossneedle.run`, on a simulated reader and the fake API."""

import asyncio
import io
import json
from contextlib import redirect_stdout
from pathlib import Path

import pytest

import crossneedle
from support.fake_openai import FakeOpenAI, error
from support.studies import SMALL


def test_a_dict_runs_as_in_a_notebook_and_its_file_then_has_nothing_to_do(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    config = SMALL | {"study": "mine", "store": Path("kept"), "sizes": (150, 200)}

    async def cell():
        return crossneedle.run(config, target="tables")

    with redirect_stdout(io.StringIO()) as shown:
        results = asyncio.run(cell())
        Path("mine.yaml").write_text(json.dumps(SMALL | {"store": "kept"}))
        assert crossneedle.run("mine.yaml", "tables", options=["--config", "sizes=[150, 200]"]) == results
    assert "64/64 answers" in shown.getvalue()
    assert "Nothing to be done" in shown.getvalue()

    monkeypatch.chdir("kept")
    assert results == crossneedle.load_results(tmp_path / "results" / "mine")
    assert results.answers.height == 64
    assert set(results.table("claims")["size"]) == {150, 200}


def test_a_failed_run_raises_its_own_message_without_the_progress(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    with FakeOpenAI(before=lambda call: error(401, "Wrong key")) as fake:
        catalog = {"served": {"backend": "openai", "name": "m", "base_url": fake.url}}
        with pytest.raises(crossneedle.UserError, match="The model served did not finish") as raised:
            crossneedle.run(SMALL | {"models": ["served", "simulated"], "model_catalog": catalog}, "answers")
    assert "32/32 answers" in capsys.readouterr().out
    assert "answers |" not in str(raised.value)
    assert crossneedle.load_results("results/study").answers.height == 32
