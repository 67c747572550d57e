"""Whole studies that need translation: a language model faked on loopback, and real small models."""

import json
import shutil

import pytest

from support.corpus_folders import CorpusFolder
from support.fake_openai import FakeOpenAI, error, some_name
from support.studies import Study
from support.translators import backwards, replace_in, server_entry, source_in

CORPUS = "results/study/work/corpus.json"
# Of a host of the first two layouts.
HOSTED = "The summer music festival returns to the old harbour in July."
SETTINGS = {
    "corpus": {"source": "folder", "path": "news"},
    "languages": ["deu", "eng"],
    "sizes": [55],
    "layouts": 4,
    "models": ["simulated"],
}


def translate_or_read(prompt):
    source = source_in(prompt)
    return backwards(source) if source else some_name(prompt)


@pytest.fixture
def fake():
    with FakeOpenAI(answer=translate_or_read) as server:
        yield server


@pytest.fixture
def study(tmp_path, fake):
    CorpusFolder(tmp_path / "news")
    catalog = {"llm": server_entry(fake.url, price={"input": 2, "output": 10})}
    return Study(tmp_path, SETTINGS | {"translator": "llm", "model_catalog": catalog})


def taken(fake):
    """Since the last look: the texts that were to be translated, and the reader's prompts."""
    prompts = [call.prompt for call in fake.calls]
    fake.calls.clear()
    return [*filter(None, map(source_in, prompts))], [prompt for prompt in prompts if not source_in(prompt)]


def test_only_what_changed_is_translated_and_asked_again(study, fake):
    study.run("answers", models=["llm"])
    translated, asked = taken(fake)
    assert len(translated) == 25
    holding = [prompt for prompt in asked if HOSTED in prompt or backwards(HOSTED) in prompt]
    assert 0 < len(holding) < len(asked)

    edited = HOSTED.replace("July", "June")
    replace_in(study.folder / "news/eng/harbour-festival.txt", HOSTED, edited)
    study.run("answers")
    translated, asked = taken(fake)
    assert translated == [edited]
    assert sorted(asked) == sorted(one.replace("July", "June").replace("yluJ", "enuJ") for one in holding)

    mine = "Das Sommerfestival kehrt im Juni in den alten Hafen zurück."
    replace_in(study.folder / "translations/study/deu/harbour-festival.txt", backwards(edited), mine)
    study.run("answers")
    translated, again = taken(fake)
    assert not translated
    assert sorted(again) == sorted(
        one.replace(backwards(edited), mine) for one in asked if backwards(edited) in one
    )
    assert "Nothing to be done" in study.run("answers")

    answers = study.answers()
    shutil.rmtree(study.folder / "results")
    study.run("answers")
    assert study.answers().equals(answers)
    assert not fake.calls
    assert not list(study.results.glob("work/translation/*/*/done.*"))


def test_a_bad_translation_is_retried_and_then_stops_the_run(study, fake):
    fake.answer = lambda prompt: (
        f"Sure! {translate_or_read(prompt)}" if HOSTED in prompt else translate_or_read(prompt)
    )
    assert "harbour-festival.txt, paragraph 1: wrapped in chatter" in study.fail("answers")
    assert taken(fake)[0].count(HOSTED) == 3
    replace_in(study.folder / "translations/study/deu/harbour-festival.txt", "Sure! ", "")
    study.run(CORPUS)
    assert not fake.calls


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"spellings": {"Delcroft": ["Pikehart"]}}, "it matches Pikehart"),
        ({"budget_usd": 0.0001}, "budget_usd"),
    ],
)
def test_nothing_is_translated_for_a_study_that_cannot_finish(study, fake, changes, message):
    assert message in study.fail(CORPUS, **changes)
    assert not fake.calls


def test_a_drafted_language_can_be_studied(study, fake):
    assert "Drafted needles/fin.yaml" in study.run(
        "draft_needles", languages=["eng", "fi"], needles="needles"
    )
    assert len(taken(fake)[0]) == 16
    study.run("results/study/work/design.json")
    design = json.loads((study.results / "work" / "design.json").read_text(encoding="utf-8"))
    assert design["needles"]["fin"]["provenance"] == "draft"


def test_a_table_in_one_language_is_drafted_asked_and_corrected(study, fake):
    (study.folder / "facts.csv").write_text(
        "conflict,language,question,text,value_a,value_b\n"
        "bell,en,What is the bell made of?,The old bell is made of {value}.,copper,silver\n"
    )
    study.settings = {key: study.settings[key] for key in ("languages", "translator", "model_catalog")}
    fake.answer = lambda prompt: backwards(source_in(prompt) or "copper")
    assert "translations/study/deu/conflicts" in study.run("answers", conflicts="facts.csv", models=["llm"])
    translated, asked = taken(fake)
    assert (len(translated), len(asked)) == (4, 12)
    assert set(study.answers().filter(x1="copper")["outcome"]) == {"x1"}

    replace_in(study.folder / "translations/study/deu/conflicts/bell.txt", "revlis", "Silber")
    study.run("answers")
    translated, again = taken(fake)
    assert not translated
    assert sorted(again) == sorted(one.replace("revlis", "Silber") for one in asked if "revlis" in one)


@pytest.mark.model
def test_english_articles_go_through_a_real_translator_and_reader_to_a_report(tmp_path):
    CorpusFolder(tmp_path / "news")
    real = {
        "translator": "flan-t5-base",
        "models": ["smollm2-135m"],
        "prompt_languages": ["eng"],
        "layouts": 2,
    }
    study = Study(tmp_path, SETTINGS | real)
    study.run()
    german = (tmp_path / "translations/study/deu/town-budget.txt").read_text(encoding="utf-8")
    assert "Die Schulen" in german
    assert set(study.answers()["outcome"]) & {"x1", "x2"}
    assert "25 machine-translated by google/flan-t5-base" in (study.results / "report.html").read_text(
        encoding="utf-8"
    )


def test_the_run_after_an_outage_translates_what_failed(study, fake):
    study.run(CORPUS)
    edited = HOSTED.replace("July", "June")
    replace_in(study.folder / "news/eng/harbour-festival.txt", HOSTED, edited)
    fake.before = lambda call: edited in call.prompt and error(400, "The gateway broke")
    assert "harbour-festival.txt, paragraph 1: empty" in study.fail(CORPUS)
    fake.before = None
    taken(fake)
    study.run(CORPUS)
    assert taken(fake) == ([edited], [])
