"""Whole studies against the fake API."""

from support.fake_openai import FakeOpenAI
from support.studies import SMALL, Study


def test_a_server_and_a_hosted_model_answer_every_query_once(tmp_path):
    with FakeOpenAI() as fake:
        catalog = {"m": {"backend": "openai", "name": "x", "base_url": fake.url}}
        study = Study(tmp_path, SMALL | {"models": ["m", "gpt-5.2"], "model_catalog": catalog})
        print(study.run("answers", env={"OPENAI_BASE_URL": fake.url, "OPENAI_API_KEY": "sk-x"}))
        assert set(study.answers()["status"]) == {"ok"}
        assert len(fake.calls) == len(study.answers())
