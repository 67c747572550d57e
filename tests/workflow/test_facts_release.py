"""Today's code on what release ef8a8c4 wrote: support/facts_sample.py tells what that is."""

import json
import shutil

import polars as pl

from crossneedle.scoring.merging import listed_replies
from support import facts_sample as sample
from support.fake_openai import FakeOpenAI
from support.release_sample import listing
from support.studies import Study


def test_its_config_and_store_open_whole_and_nothing_is_asked_again(tmp_path):
    with FakeOpenAI(answer=sample.last_value) as fake:
        study = Study(shutil.copytree(sample.SAMPLE / "folder", tmp_path / "copy"), sample.settings(fake.url))
        stored = study.records()
        study.run("prompts", "tables")
    assert fake.calls == []
    assert study.records() == stored

    released = pl.read_parquet(sample.SAMPLE / "answers.parquet").sort("query_id")
    assert released["status"].to_list() == ["ok"] * 4 * 2 * 12
    answers = study.answers().select(pl.nth(range(released.width))).sort("query_id")
    assert answers.drop("response").equals(released.drop("response"))
    # A strategy now lists its replies under a heading, as the changelog says.
    replies = [listed_replies(one) or [one] for one in answers["response"]]
    assert replies == [list(dict.fromkeys(one.split("\n\n"))) for one in released["response"]]
    today = listing(study.results)
    for name, header in json.loads((sample.SAMPLE / "files.json").read_text(encoding="utf-8")).items():
        assert today[name].startswith(header), name
