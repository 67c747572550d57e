"""Whole studies that need translation: a language model faked on loopback, and real small models."""

import json

import pytest

from support.corpus_folders import CorpusFolder
from support.fake_openai import FakeOpenAI, error
from support.studies import Study
from support.translators import (
    HOSTED,
    NEWS_STUDY,
    backwards,
    news_to_translate,
    replace_in,
    taken,
    translate_or_read,
)

CORPUS = "results/study/work/corpus.json"


@pytest.fixture
def fake():
    with FakeOpenAI(answer=translate_or_read) as server:
        yield server


@pytest.fixture
def study(tmp_path, fake):
    return Study(tmp_path, news_to_translate(tmp_path, fake.url))


def test_a_correction_is_noticed_and_only_its_prompts_are_asked_again(study, fake):
    study.run("answers", models=["llm"])
    translated, asked = taken(fake)
    assert len(translated) == 25

    mine = "Das Sommerfestival kehrt im Juli in den alten Hafen zurück."
    replace_in(study.folder / "translations/study/deu/harbour-festival.txt", backwards(HOSTED), mine)
    study.run("answers")
    translated, again = taken(fake)
    assert not translated
    holding = [one for one in asked if backwards(HOSTED) in one]
    assert sorted(again) == sorted(one.replace(backwards(HOSTED), mine) for one in holding) != []
    assert "Nothing to be done" in study.run("answers")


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


@pytest.mark.model
def test_english_articles_go_through_a_real_translator_and_reader_to_a_report(tmp_path):
    CorpusFolder(tmp_path / "news")
    real = {
        "translator": "flan-t5-base",
        "models": ["smollm2-135m"],
        "prompt_languages": ["eng"],
        "layouts": 2,
    }
    study = Study(tmp_path, NEWS_STUDY | real)
    study.run()
    german = (tmp_path / "translations/study/deu/town-budget.txt").read_text(encoding="utf-8")
    assert "Die Schulen" in german
    assert set(study.answers()["outcome"]) & {"x1", "x2"}
    assert "25 machine-translated by google/flan-t5-base" in (study.results / "report.html").read_text(
        encoding="utf-8"
    )


def test_the_run_after_an_outage_translates_what_failed(study, fake):
    fake.before = lambda call: HOSTED in call.prompt and error(400, "The gateway broke")
    assert "harbour-festival.txt, paragraph 1: empty" in study.fail(CORPUS)
    fake.before = None
    taken(fake)
    study.run(CORPUS)
    assert taken(fake) == ([HOSTED], [])
