"""Retries, plain files and drafts, with a fake translator."""

import shutil

import pytest

from crossneedle.corpus.phrases import needle_file
from crossneedle.corpus.translation.plain_files import (
    PlainFile,
    TranslatedParagraph,
    corrections_digest,
    read_plain_file,
    write_plain_file,
)
from crossneedle.design.needles import read_needles
from crossneedle.domain.calls import Reply
from crossneedle.domain.errors import UserError
from crossneedle.domain.hashing import digest
from crossneedle.inference.engines import prepare_engines
from crossneedle.inference.forecast.build import Forecast
from crossneedle.inference.stages.listing import CORPUS
from crossneedle.inference.translation.attempts import ATTEMPTS, Passage, translation_call
from crossneedle.runner.checks import check_inputs
from support.translators import Stage, backwards, replace_in, server_entry

ARTICLE = "town-budget"
FIRST = "The town council has approved its budget after a long debate."
SECOND = "Schools will get more money, but the new bridge must wait."
MINE = "Die Schulen bekommen mehr Geld, aber die neue Brücke muss warten."


@pytest.fixture
def stage(tmp_path):
    return Stage(tmp_path)


@pytest.fixture
def corrected(stage):
    stage.translate()
    replace_in(stage.file(ARTICLE), backwards(SECOND), MINE)
    return stage


def write_english(stage, *paragraphs):
    stage.corpus.write(f"eng/{ARTICLE}.txt", "\n\n".join(paragraphs))


def failing(reply, attempts=ATTEMPTS):
    return lambda source, attempt: reply if source == SECOND and attempt in attempts else backwards(source)


def test_only_what_is_lacking_is_translated_and_only_once(stage):
    stage.corpus.write("deu/cup-final.txt", "Eins.\n\nZwei.")
    write_english(stage, FIRST, "* * *", "Braces {text} {0} stay, as does {person}.", FIRST)
    german = stage.translate()
    assert german["cup-final"] == ("Eins.", "Zwei.")
    assert not stage.file("cup-final").exists()
    assert german[ARTICLE] == (
        backwards(FIRST),
        "* * *",
        "secarB {txet} {0} yats, sa seod {nosrep}.",
        backwards(FIRST),
    )
    assert len(stage.asked) == len(set(stage.asked)) == 23
    assert stage.made.credit.endswith("deu: 25 machine-translated by fake, and 0 corrected by the user.")
    assert stage.translate() == german
    assert stage.asked == []


def test_a_retry_is_asked_once_and_the_first_good_attempt_stands(stage):
    stage.reply = lambda source, attempt: (
        [SECOND, MINE, backwards(SECOND)][attempt] if source == SECOND else backwards(source)
    )
    assert stage.translate()[ARTICLE][1] == MINE
    assert [request.payload.source for request in stage.rounds[1]] == [SECOND, SECOND]
    assert len({request.text for requests in stage.rounds for request in requests}) == 27
    stage.translate()
    assert stage.asked == []


def test_what_stays_bad_stops_the_run_until_it_is_accepted(stage):
    stage.reply = failing(SECOND)
    for rounds in (2, 0):
        with pytest.raises(
            UserError, match=rf"1 paragraph:\n.*{ARTICLE}.txt, paragraph 2: left in English\n"
        ):
            stage.translate()
        assert len(stage.rounds) == rounds
    assert not (stage.folder / "corpus.json").exists()
    replace_in(stage.file(ARTICLE), "== 2 rejected", "== 2 accepted")
    assert stage.translate()[ARTICLE][1] == SECOND


def test_an_empty_translation_can_be_written_in_but_not_accepted(stage):
    stage.reply = failing("")
    with pytest.raises(UserError, match="paragraph 2: empty"):
        stage.translate()
    rejected = stage.file(ARTICLE).read_text()
    replace_in(stage.file(ARTICLE), "== 2 rejected", "== 2 accepted")
    with pytest.raises(UserError, match="line 9: there is no translation"):
        stage.translate()
    stage.file(ARTICLE).write_text(rejected + MINE, encoding="utf-8")
    assert stage.translate()[ARTICLE][1] == MINE


def test_a_failed_reply_leads_to_the_next_attempt_and_its_reason_is_told(stage, capsys):
    stage.reply = failing(Reply("failed", details={"error": "the gateway broke"}), attempts=[0])
    assert stage.translate()[ARTICLE][1] == backwards(SECOND)
    assert "gateway" not in capsys.readouterr().err
    stage.reply = failing(Reply("failed", details={"error": "the gateway broke"}))
    with pytest.raises(UserError, match="paragraph 2: empty"):
        stage.translate(store=stage.folder / "another store")
    assert "the gateway broke" in capsys.readouterr().err


def test_the_paper_s_names_are_reserved_in_its_own_studies_alone(stage):
    named = MINE.replace("Schulen", "Delcrofts")
    stage.reply = failing(named)
    with pytest.raises(UserError, match="paragraph 2: holds a surname or entity"):
        stage.translate()
    assert stage.translate(conflicts="starter")[ARTICLE][1] == named
    replace_in(stage.file(ARTICLE), "Delcrofts", "Quellmans")
    assert "Quellmans" in stage.translate()[ARTICLE][1]


def test_reasoning_is_never_taken_for_a_translation(stage):
    replies = [f"[THINK]{MINE}", f"<thought>{MINE}</thought>", f"◁think▷{MINE}◁/think▷{backwards(SECOND)}"]
    stage.reply = lambda source, attempt: replies[attempt] if source == SECOND else backwards(source)
    assert stage.translate()[ARTICLE][1] == backwards(SECOND)


def test_a_larger_budget_asks_again_for_what_was_cut_off(stage):
    stage.reply = failing(Reply("cut_off", "Die Schulen"))
    with pytest.raises(UserError, match=r"cut off\n(.*\n)+.*answer_budget"):
        stage.translate()
    stage.reply = failing(MINE)
    roomy = {"one": server_entry(answer_budget={"translation": 4000})}
    assert stage.translate(model_catalog=roomy)[ARTICLE][1] == MINE
    assert stage.asked == [SECOND]


def test_an_overflow_is_not_retried(stage):
    stage.reply = failing(Reply("overflow"))
    with pytest.raises(UserError, match="beyond the window"):
        stage.translate()
    assert len(stage.rounds) == 1


def test_a_correction_survives_another_translator_and_edits_around_it(corrected):
    as_saved, watched = corrected.file(ARTICLE).read_bytes(), corrections_digest(corrected.study)
    assert corrected.translate()[ARTICLE] == (backwards(FIRST), MINE)
    assert corrected.file(ARTICLE).read_bytes() == as_saved
    assert "24 machine-translated by fake, and 1 corrected" in corrected.made.credit

    corrected.reply = lambda source, attempt: backwards(source).upper()
    write_english(corrected, "The vote came late.", "It was close in the end.", SECOND)
    assert corrected.translate(translator="other")[ARTICLE] == (
        "EHT ETOV EMAC ETAL.",
        "TI SAW ESOLC NI EHT DNE.",
        MINE,
    )
    assert SECOND not in corrected.asked
    assert corrections_digest(corrected.study) == watched


def test_a_correction_of_english_that_has_changed_is_set_aside_and_kept(corrected, capsys):
    changed = SECOND.replace("more", "less")
    write_english(corrected, FIRST, changed)
    assert corrected.translate()[ARTICLE][1] == backwards(changed)
    assert corrected.asked == [changed]
    assert "marked `unused`" in capsys.readouterr().err
    assert f"== unused corrected\n{SECOND}\n\n{MINE}\n" in corrected.file(ARTICLE).read_text(encoding="utf-8")
    write_english(corrected, FIRST, SECOND)
    assert corrected.translate()[ARTICLE][1] == MINE


def test_a_correction_that_no_article_uses_is_mentioned(corrected, capsys):
    corrected.corpus.write(f"deu/{ARTICLE}.txt", "Eins.\n\nZwei.")
    assert corrected.translate()[ARTICLE] == ("Eins.", "Zwei.")
    assert f"{ARTICLE}.txt are not used" in capsys.readouterr().err


def test_the_same_english_twice_is_corrected_apart(stage):
    write_english(stage, SECOND, SECOND)
    stage.translate()
    before, _, after = stage.file(ARTICLE).read_text().rpartition(backwards(SECOND))
    stage.file(ARTICLE).write_text(before + MINE + after, encoding="utf-8")
    assert stage.translate()[ARTICLE] == (backwards(SECOND), MINE)


def test_studies_keep_their_own_files(corrected):
    path, as_saved = corrected.file(ARTICLE), corrected.file(ARTICLE).read_bytes()
    assert corrected.translate(study="second")[ARTICLE][1] == backwards(SECOND)
    assert corrected.asked == []
    assert path.read_bytes() == as_saved


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_may_be_saved_in_any_form(corrected, encoding):
    path, watched = corrected.file(ARTICLE), corrections_digest(corrected.study)
    wrapped = path.read_text(encoding="utf-8").replace(", ", ",\n").replace(",\nformat", ", format")
    wrapped = wrapped.replace("it is,\nwrite", "it is, write").replace("\n\n", "\n \n\n")
    path.write_bytes(wrapped.replace("\n", "\r\n").encode(encoding))
    assert corrections_digest(corrected.study) == watched
    assert corrected.translate()[ARTICLE] == (backwards(FIRST), MINE)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("format 1", "format 2", "has format 2"),
        ("# Crossneedle translation", "Mein Text", "lacks its first line"),
        ("== 1 machine", "1 machine", "line 4: this text is under no heading"),
        ("== 2 machine", "2 machine", "line 4: there is more under this heading"),
        ("== 2 machine", "== 2 fine", "line 9: this is no heading"),
        ("Geld, ", "Geld,\n\n", "line 9: there is more under this heading"),
        ("Geld", "Geld von Delcroft", "paragraph 2 already holds 'Delcroft'"),
    ],
)
def test_a_faulty_file_is_refused_before_any_call_and_left_alone(corrected, old, new, message):
    watched = corrections_digest(corrected.study)
    replace_in(corrected.file(ARTICLE), old, new)
    as_saved = corrected.file(ARTICLE).read_bytes()
    assert corrections_digest(corrected.study) != watched
    with pytest.raises(UserError, match=message):
        corrected.translate(translator="other")
    assert corrected.asked == []
    assert corrected.file(ARTICLE).read_bytes() == as_saved


def test_format_1_is_read_and_written_as_it_always_was(tmp_path):
    saved = (
        "# Crossneedle translation, format 1\n# My note.\n\n"
        "== 1 machine 5856eae1\n == Rain ==\n\n == Regen ==\n\n"
        "== 2 rejected 8bf1c1be empty\n# Snow\n\n\n\n== unused corrected\nHail\n\nHagel\n"
    )
    paragraphs = (
        TranslatedParagraph(1, "== Rain ==", "== Regen ==", "machine"),
        TranslatedParagraph(2, "# Snow", "", "rejected", "empty"),
        TranslatedParagraph(None, "Hail", "Hagel", "corrected"),
    )
    content = PlainFile(paragraphs, "# Crossneedle translation, format 1\n# My note.")
    write_plain_file(tmp_path / "a.txt", content)
    assert (tmp_path / "a.txt").read_text() == saved
    assert read_plain_file(tmp_path / "a.txt") == content


def test_the_keys_of_stored_translations_never_change(stage):
    keys = []
    for template in ("chat", "base"):
        stage.settings["model_catalog"] = {"one": server_entry(template=template)}
        model = stage.translator.model
        passages = (Passage(FIRST, "ron"), Passage("{person} leads {entity}.", "srp-Latn", is_template=True))
        keys += [
            translation_call(model, passage, attempt).key for passage in passages for attempt in ATTEMPTS
        ]
    assert len(set(keys)) == 12
    assert digest(keys)[:16] == "aa0771fc2952d6d8"


def test_a_forecast_writes_nothing_and_gives_what_is_known(corrected):
    write_english(corrected, "The vote came late in the day.", SECOND)
    shutil.rmtree(corrected.folder / "translations")
    corpus = corrected.corpus.read()
    work = Forecast(corrected.study, corpus, {}).work(CORPUS, "one")
    assert [call.payload.source for call in work.calls()] == ["The vote came late in the day."]
    foreseen = work.foreseen_corpus(corpus).articles
    assert [one.id for one in foreseen if one.paragraphs["deu"] == one.paragraphs["eng"]] == [ARTICLE]
    assert work.model.budget_usd == 10
    assert not (corrected.folder / "translations").exists()


def test_a_lacking_translation_needs_a_translator(stage):
    stage.settings["translator"] = None
    with pytest.raises(UserError, match=r"12 in deu .*\nName a model"):
        _ = Forecast(stage.study, stage.corpus.read(), {}).design


def test_a_size_that_cannot_work_is_refused_before_anything_is_translated(stage):
    stage.settings |= {"sizes": [5000]}
    stage.corpus.read().save(stage.folder / "given.json")
    needles = {language: needle_file(language, None) for language in stage.study.languages}
    with pytest.raises(UserError, match="Size 5,000 does not work"):
        check_inputs(stage.study, stage.folder / "given.json", needles)


def test_a_reader_that_cannot_run_is_refused_before_the_translator_starts(stage, monkeypatch):
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "")
    stage.settings |= {"models": ["qwen3-4b"]}
    with pytest.raises(UserError, match="No NVIDIA GPU"):
        prepare_engines(stage.study, [], True, readers_follow=True)


def test_a_simulated_reader_is_no_translator(stage):
    with pytest.raises(UserError, match="cannot translate"):
        stage.translate(translator="simulated")


def test_a_draft_keeps_its_placeholders_and_replaces_no_file(stage):
    def reply(source, attempt):
        text = backwards(source)
        return text.replace("Zentrix", "Zentrixin").replace("Baker", "Baker David Baker")

    stage.reply = reply
    folder = stage.folder / "needles"
    stage.draft(languages=["deu", "eng", "fin"], needles=folder)
    draft = read_needles(folder / "fin.yaml", "fin")
    assert draft.provenance == "draft"
    assert draft.categories["ceo"].question == "ohW si eht OEC fo eht ynapmoc {entity}?"
    assert draft.categories["editor"].needles[0].startswith("{person}, eht")

    (folder / "fin.yaml").rename(folder / "Finnish.yml")
    stage.draft(translator="other", prompt_languages=["nld"])
    assert {request.payload.language for request in stage.rounds[0]} == {"nld"}
    assert sorted(path.name for path in folder.iterdir()) == ["Finnish.yml", "nld.yaml"]


def test_a_draft_that_loses_a_placeholder_is_not_put_to_use(stage):
    stage.reply = lambda source, attempt: (
        "Kuka on tämän yhtiön toimitusjohtaja?" if "Who is the CEO" in source else backwards(source)
    )
    with pytest.raises(
        UserError, match=r"placeholder: Who is the CEO of the company \{entity\}\?\nThe rest is"
    ):
        stage.draft(languages=["eng", "fin"], needles=stage.folder / "needles")
    assert not (stage.folder / "needles").exists()
    assert 'question: ""' in (stage.folder / "drafts" / "fin.yaml").read_text()


def test_drafting_says_what_the_config_lacks(stage):
    with pytest.raises(UserError, match=r"Add:\n  needles: needles\n  translator: "):
        stage.draft(languages=["eng", "fin"], translator=None)
