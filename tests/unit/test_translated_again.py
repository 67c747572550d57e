"""What each change has translated and asked again, by a language model that is faked on loopback."""

import shutil

import pytest

from crossneedle.domain.errors import UserError
from crossneedle.io.notices import notice
from support.fake_openai import FakeOpenAI, error
from support.stages import InProcess
from support.translators import (
    HOSTED,
    backwards,
    news_to_translate,
    replace_in,
    source_in,
    taken,
    translate_or_read,
)


@pytest.fixture
def fake():
    with FakeOpenAI(answer=translate_or_read) as server:
        yield server


@pytest.fixture
def study(tmp_path, fake):
    notice.cache_clear()
    return InProcess(tmp_path, news_to_translate(tmp_path, fake.url))


def test_only_what_changed_is_translated_and_asked_again(study, fake):
    study.run(models=["llm"])
    translated, asked = taken(fake)
    assert len(translated) == 25
    holding = [prompt for prompt in asked if HOSTED in prompt or backwards(HOSTED) in prompt]
    assert 0 < len(holding) < len(asked)

    edited = HOSTED.replace("July", "June")
    replace_in(study.folder / "news/eng/harbour-festival.txt", HOSTED, edited)
    study.run()
    translated, asked = taken(fake)
    assert translated == [edited]
    assert sorted(asked) == sorted(one.replace("July", "June").replace("yluJ", "enuJ") for one in holding)

    mine = "Das Sommerfestival kehrt im Juni in den alten Hafen zurück."
    replace_in(study.folder / "translations/study/deu/harbour-festival.txt", backwards(edited), mine)
    study.run()
    translated, again = taken(fake)
    assert not translated
    assert sorted(again) == sorted(
        one.replace(backwards(edited), mine) for one in asked if backwards(edited) in one
    )
    assert (study.run(), study.planned) == (0, [])

    answers = study.answers()
    shutil.rmtree(study.folder / "results")
    study.run()
    assert study.answers().equals(answers)
    assert not fake.calls
    assert not list(study.results.glob("work/*/*/answered/*"))


def test_a_table_in_one_language_is_drafted_asked_and_corrected(study, fake, capsys):
    (study.folder / "facts.csv").write_text(
        "conflict,language,question,text,value_a,value_b\n"
        "bell,en,What is the bell made of?,The old bell is made of {value}.,copper,silver\n"
    )
    study.settings = {key: study.settings[key] for key in ("languages", "translator", "model_catalog")}
    fake.answer = lambda prompt: backwards(source_in(prompt) or "copper")
    study.run(conflicts="facts.csv", models=["llm"])
    assert "translations/study/deu/conflicts" in capsys.readouterr().err
    translated, asked = taken(fake)
    assert (len(translated), len(asked)) == (4, 12)
    assert set(study.answers().filter(x1="copper")["outcome"]) == {"x1"}

    replace_in(study.folder / "translations/study/deu/conflicts/bell.txt", "revlis", "Silber")
    study.run()
    translated, again = taken(fake)
    assert not translated
    assert sorted(again) == sorted(one.replace("revlis", "Silber") for one in asked if "revlis" in one)


def test_the_run_after_an_outage_translates_what_failed(study, fake):
    study.run()
    edited = HOSTED.replace("July", "June")
    replace_in(study.folder / "news/eng/harbour-festival.txt", HOSTED, edited)
    fake.before = lambda call: edited in call.prompt and error(400, "The gateway broke")
    with pytest.raises(UserError, match=r"harbour-festival\.txt, paragraph 1: empty"):
        study.run()
    fake.before = None
    taken(fake)
    study.run()
    assert taken(fake) == ([edited], [])
