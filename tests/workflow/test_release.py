"""Today's code on what release 0.1 wrote: support/release_sample.py tells what that is.

A key holds the digest of its prompt, so a run that makes no call has the release's prompts and keys.
"""

import json
import shutil

import polars as pl
import pytest

from crossneedle import load_results
from crossneedle.analysis.tsv import read_tsv
from crossneedle.inference.store.spending import Spending
from crossneedle.runner.audit import audit
from support import release_sample as sample
from support.fake_openai import FakeOpenAI
from support.fake_openai_batches import FakeBatches
from support.studies import Study

FACTS = json.loads((sample.SAMPLE / "facts.json").read_text(encoding="utf-8"))
RELEASED = load_results(sample.SAMPLE / "results")
THEIRS = sample.SAMPLE / "folder"


def copied(folder, fake):
    return Study(shutil.copytree(THEIRS, folder / "copy"), sample.settings(fake.url))


def contents(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.fixture(scope="module")
def rerun(tmp_path_factory):
    with FakeOpenAI() as fake:
        study = copied(tmp_path_factory.mktemp("release"), fake)
        study.run(env=sample.hosted_at(fake))
    study.calls = fake.calls
    return study


def test_no_call_is_made_and_the_users_files_stay_as_they_were(rerun):
    assert rerun.calls == []
    assert contents(rerun.store / "answers") == contents(THEIRS / "store" / "answers")
    assert contents(THEIRS).items() <= contents(rerun.folder).items()


def test_every_answer_has_its_id_text_outcome_and_margin(rerun):
    released = RELEASED.answers.sort("query_id")
    assert released.height == 128
    assert released["margin"].count() == 64
    assert rerun.answers().columns[: released.width] == released.columns
    assert rerun.answers().select(released.columns).sort("query_id").equals(released)


def test_every_file_and_column_is_still_written(rerun):
    today = sample.listing(rerun.results)
    assert set(FACTS["files"]) - set(today) == set()
    for name, header in FACTS["files"].items():
        columns = header.split("\t")
        assert today[name].split("\t")[: len(columns)] == columns, name


@pytest.mark.parametrize("path", sorted(RELEASED.folder.glob("tables/*.tsv")), ids=lambda path: path.stem)
def test_a_table_has_the_same_counts(rerun, path):
    released = read_tsv(path).select(pl.exclude(pl.Float64))
    today = read_tsv(rerun.results / "tables" / path.name).select(released.columns)
    if path.stem == "contrasts":
        today = today.filter(pl.col("factor") != "model")
    if path.stem == "index":
        today = today.filter(pl.col("table").is_in(released["table"].to_list()))
        released = released.with_columns(pl.col("reason").str.replace("margin: true", "margin: fork"))
    assert today.sort(pl.all()).rows() == released.sort(pl.all()).rows()


def test_the_users_correction_stands_in_the_prompt(rerun, monkeypatch, capsys):
    monkeypatch.chdir(rerun.folder)
    audit([RELEASED.answers.filter(l1="rus", l2="rus", category="vocalist")["query_id"][0]])
    assert sample.CORRECTION in capsys.readouterr().out


def test_the_open_batch_and_the_unchecked_reply_are_not_bought_again(tmp_path):
    with FakeOpenAI(after=sample.count_like_a_window) as fake:
        provider = FakeBatches(fake)
        provider.batches |= FACTS["provider"]["batches"]
        provider.inputs |= FACTS["provider"]["inputs"]
        study = copied(tmp_path, fake)
        before = Spending(study.store, "study")
        assert (before.total(), before.unsettled()) == tuple(FACTS["spending"])
        study.run("answers", env=sample.hosted_at(fake), **sample.UNFINISHED)

    assert study.answers()["status"].to_list() == ["ok"] * 2 * 16
    assert not {("POST", "/v1/files"), ("POST", "/v1/batches")} & {request[:2] for request in fake.requests}
    asked = [call.settings["model"] for call in fake.calls if not sample.is_probe(call)]
    assert (len(asked) - asked.count("unpriced"), asked.count("unpriced")) == (16, 15)
    after = Spending(study.store, "study")
    assert after.total() == pytest.approx(FACTS["billed"] + fake.bill, abs=1e-6)
    assert after.unsettled() == 0
