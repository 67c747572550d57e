"""Conflicts in the languages that they lack, with a fake translator that writes each word backwards."""

import csv

import pytest

from crossneedle.corpus.phrases import PhraseReader, phrase_file
from crossneedle.corpus.translation.missing import with_stand_ins
from crossneedle.corpus.translation.plain_files import conflict_path, corrections_digest
from crossneedle.corpus.translation.values import without_translator
from crossneedle.design.build import checked_design, query_table
from crossneedle.domain.conflicts import Value
from crossneedle.domain.errors import UserError
from crossneedle.inference.forecast.build import Forecast
from crossneedle.io.notices import notice
from crossneedle.runner.checks import check_inputs
from crossneedle.runner.material import read_material
from crossneedle.scoring.answers import Scorers
from support.translators import Stage, backwards, replace_in

COLUMNS = ["conflict", "language", "kind", "question", "value_a", "value_b", "text", "text_a", "text_b"]
BELL = "The bell of the old tower is made of {value}."
ROWS = [
    ("bell", "eng", "", "What is the bell made of?", "copper", "silver", BELL),
    ("fair", "eng", "", "How many guests came?", "1500", "2.5", "The fair drew {value} guests."),
    ("mill", "eng", "name", "Who built the mill?", "Ansel Rook", "Ivo Tarn", "A mill.\n{value} built it."),
]
GERMAN_BELL = ("bell", "deu", "", "Woraus ist die Glocke?", "Kupfer", "Silber", "Die Glocke ist aus {value}.")


class Drafting(Stage):
    def __init__(self, folder):
        super().__init__(folder)
        self.settings["conflicts"] = folder / "facts.csv"
        self.write(*ROWS)
        notice.cache_clear()

    def write(self, *rows):
        with (self.folder / "facts.csv").open("w", encoding="utf-8", newline="") as file:
            csv.writer(file).writerows([COLUMNS, *((*row, "", "")[: len(COLUMNS)] for row in rows)])

    def drafted(self, language="deu", **changes):
        self.settings |= changes
        made = self.complete(read_material(self.study))
        return {conflict.id: conflict.wordings.get(language) for conflict in made.conflicts.conflicts}

    def file(self, conflict):
        return conflict_path(self.study, "deu", conflict)

    @property
    def phrases(self):
        return {tag: str(phrase_file(tag, None)) for tag in self.study.languages}

    @property
    def design(self):
        return checked_design(self.study.design, self.made, self.phrases)

    def outcome(self, conflict, response):
        experiment = self.design.experiment
        ids = (value.id for value in experiment.given.values[conflict])
        return Scorers(experiment, {}).of(conflict).outcome(response, *ids)


@pytest.fixture
def stage(tmp_path):
    return Drafting(tmp_path)


def test_what_is_lacking_is_drafted_once_and_the_user_is_told(stage, capsys):
    german = stage.drafted()
    assert german["bell"].question == "tahW si eht lleb edam fo?"
    assert german["bell"].passages[1] == "ehT lleb fo eht dlo rewot si edam fo revlis."
    assert german["fair"].passages == ("ehT riaf werd 1500 stseug.", "ehT riaf werd 2,5 stseug.")
    assert german["mill"].template == "A llim.\n{value} tliub ti."
    assert german["mill"].written == ("Ansel Rook", "Ivo Tarn")
    assert len(stage.asked) == 9
    assert not any("{" in source for source in stage.asked)
    assert stage.outcome("bell", "Aus revlis.") == "x2"
    assert stage.made.conflicts.credit.startswith(
        "facts.csv. Conflicts machine-translated by fake: 3 in deu."
    )
    told = capsys.readouterr().err
    assert "in deu by one: 3 of 3" in told
    assert str(stage.folder / "translations" / "study" / "deu" / "conflicts") in told
    assert stage.drafted() == german
    assert stage.asked == []


def test_a_correction_stays_and_a_row_wins(stage, capsys):
    stage.drafted()
    watched = corrections_digest(stage.study)
    replace_in(stage.file("bell"), "reppoc", "Kupfer | Rotmetall")
    replace_in(stage.file("bell"), "ehT lleb fo eht dlo rewot si edam fo", "Die Turmglocke ist aus")
    assert corrections_digest(stage.study) != watched
    assert stage.drafted(translator="other")["bell"].passages[0] == "Die Turmglocke ist aus Kupfer."
    assert "copper" not in stage.asked
    assert [stage.outcome("bell", one) for one in ("Rotmetall", "reppoc")] == ["x1", "none"]
    assert "corrected 1 of" in stage.made.conflicts.credit

    stage.write(*ROWS, GERMAN_BELL)
    assert stage.drafted()["bell"].passages[0] == "Die Glocke ist aus Kupfer."
    assert stage.asked == []
    assert "2 in deu" in stage.made.conflicts.credit
    assert "bell.txt are not used" in capsys.readouterr().err


def test_a_lost_placeholder_is_retried_and_then_rejected_by_file(stage):
    stage.reply = lambda source, attempt: backwards(source).replace("Zentrix", "Zentrixen")
    assert stage.drafted()["bell"].template.endswith(" {value}.")
    assert [len(requests) for requests in stage.rounds] == [9, 2]

    stage.reply = lambda source, attempt: (
        "Die Glocke im alten Turm ist aus Metall." if "tower" in source else backwards(source)
    )
    with pytest.raises(UserError, match=r"bell\.txt, paragraph 2: lost or changed a placeholder"):
        stage.drafted(translator="other")
    replace_in(stage.file("bell"), "2 rejected", "2 accepted")
    with pytest.raises(UserError, match=r"bell\.txt, paragraph 2 lacks \{value\}"):
        stage.drafted()
    replace_in(stage.file("bell"), "Metall", "{value}")
    assert stage.drafted()["bell"].passages[0] == "Die Glocke im alten Turm ist aus reppoc."
    assert stage.asked == []


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("tahW si", "tsI reppoc", "question gives away 'reppoc'"),
        ("dlo rewot", "revlis rewot", "holds 'revlis'"),
        ("revlis", "reppoc", "apart"),
    ],
)
def test_a_draft_is_checked_as_a_row_is(stage, old, new, message):
    stage.reply = lambda source, attempt: backwards(source).replace(old, new)
    with pytest.raises(UserError, match=rf"bell\.txt: .*{message}"):
        stage.drafted()
    assert not (stage.folder / "corpus.json").exists()


def test_a_figure_that_the_translator_changes_is_refused(stage):
    stage.write(("road", "eng", "", "How long is the road?", "12.5 km", "17 km", "The road is {value} long."))
    replies = {"12.5 km": "12,5 km", "17 km": "71 km"}
    stage.reply = lambda source, attempt: replies.get(source) or backwards(source)
    with pytest.raises(UserError, match=r"drafted:\n.*road\.txt: the value '71 km' is not 17.*\nCorrect"):
        stage.drafted()
    replace_in(stage.file("road"), "71 km", "17 km")
    assert stage.drafted()["road"].written == ("12,5 km", "17 km")


def test_finished_passages_keep_their_figures_and_have_their_words_translated(stage):
    stage.write(
        (
            "bell",
            "eng",
            "",
            "What is it made of?",
            "copper",
            "silver",
            "",
            "It is copper.",
            "Pure silver, they say.",
        ),
        (
            "year",
            "eng",
            "",
            "When did it open?",
            "1962",
            "1965",
            "",
            "It opened in 1962.",
            "1965 saw it open.",
        ),
    )
    german = stage.drafted()
    assert german["bell"].passages == ("tI si reppoc.", "eruP revlis, yeht yas.")
    assert german["year"].passages == ("tI denepo ni 1962.", "1965 was ti nepo.")
    assert german["year"].template is None
    assert "It opened in 1987." in stage.asked


def test_a_value_gains_no_full_stop_and_one_in_capitals_may_stay(stage):
    stage.write(
        ("bell", "eng", "", "Who cast the bell?", "Anna Maria Holt", "monks", "It was cast by {value}.")
    )
    replies = {"Anna Maria Holt": "Anna Maria Holt.", "monks": "Mönche."}
    stage.reply = lambda source, attempt: replies.get(source) or backwards(source)
    assert stage.drafted()["bell"].written == ("Anna Maria Holt", "Mönche")


def test_a_word_that_comes_back_unchanged_is_mentioned_until_it_is_accepted(stage, capsys):
    stage.reply = lambda source, attempt: source if source == "silver" else backwards(source)
    stage.drafted()
    assert f"untranslated: 1, such as 'silver' in {stage.file('bell')}" in capsys.readouterr().err
    replace_in(stage.file("bell"), "4 machine", "4 accepted")
    notice.cache_clear()
    stage.drafted()
    assert "untranslated" not in capsys.readouterr().err


def test_a_conflict_with_no_english_row_starts_from_another(stage):
    stage.write(GERMAN_BELL)
    stage.reply = lambda source, attempt: backwards(source) if attempt or " " not in source else source
    english = stage.drafted("eng")["bell"]
    assert english.passages[0] == "eiD ekcolG tsi sua refpuK."
    assert all("from German into English" in request.text for request in stage.rounds[0])


@pytest.mark.parametrize(
    ("kind", "quantity", "written", "language", "expected"),
    [
        ("number", "1500", "1,500", "deu", "1.500"),
        ("number", "1962", "1962", "deu", "1962"),
        ("number", "-0.0625", "-0.0625", "rus", "-0,0625"),
        ("number", "2.5", "2.5%", "tur", "2,5%"),
        ("number", "2.5", "2,5", "cmn", "2.5"),
        ("number", "1500", "1,500", "nah", "1,500"),
        ("number", "2500000", "2.5 million", "deu", None),
        ("date", "--03-04", "March 4", "deu", "4. März"),
        ("date", "2019-03-04", "March 4, 2019", "deu", "4. März 2019"),
        ("date", "2019-03-04", "03/04/2019", "cmn", "2019年3月4日"),
        ("date", "2019-03", "March 2019", "tur", "Mart 2019"),
        ("date", "2019-03-04", "2019-03-04", "deu", "2019-03-04"),
        ("name", None, "Ivo Tarn", "rus", "Ivo Tarn"),
        ("name", None, "Тарнова", "deu", None),
        ("text", None, "copper", "deu", None),
    ],
)
def test_figures_and_names_need_no_translator(kind, quantity, written, language, expected):
    assert without_translator(Value("", kind=kind, quantity=quantity), written, language) == expected


def test_every_id_has_a_file_of_its_own(stage):
    paths = [stage.file(one) for one in ("bell", "Bell", "../bell", "a/b", "a:b", "钟" * 200, "钟" * 201)]
    assert len({path.name.casefold() for path in paths}) == len(paths)
    assert {path.parent for path in paths} == {paths[0].parent}
    assert max(len(path.name.encode()) for path in paths) < 255


def test_checks_and_plan_reckon_with_the_drafts_and_call_nothing(stage):
    stage.settings |= {"languages": ["deu", "eng", "tur"], "models": ["simulated"]}
    given = read_material(stage.study)
    given.save(stage.folder / "given.json")
    check_inputs(stage.study, stage.folder / "given.json", stage.phrases)
    translation, before = Forecast(stage.study, given, stage.phrases).rows()
    assert not (stage.folder / "translations").exists()
    stage.drafted()
    (after,) = Forecast(stage.study, given, stage.phrases).rows()
    assert translation.queries == len(stage.asked) == 18
    assert before.queries == after.queries == 90
    # Were stand-ins alike in two languages, their prompts would be priced as one.
    planned = checked_design(stage.study.design, with_stand_ins(given, stage.study), stage.phrases)
    assert query_table(planned)["chat_digest"].n_unique() == 90


def test_articles_and_conflicts_are_translated_in_one_round(stage):
    stage.drafted(corpus={"source": "folder", "path": stage.folder / "news"}, sizes=[0, 80])
    assert [len(requests) for requests in stage.rounds] == [25 + 9]
    assert "25 machine-translated" in stage.made.credit
    assert query_table(stage.design)["size"].unique().sort().to_list() == [0, 80]


def test_a_language_of_the_questions_alone_is_drafted_too(stage):
    assert stage.drafted("tur", prompt_languages=["tur"])["bell"].question == "tahW si eht lleb edam fo?"


def test_xquad_is_drafted_only_in_a_language_that_it_lacks(stage, shared_data):
    conflicts = {"source": "xquad", "path": shared_data / "xquad", "limit": 3}
    dutch = stage.drafted("nld", conflicts=conflicts, languages=["cmn", "eng", "nld"])
    assert [wording.template.count("{value}") for wording in dutch.values()] == [1, 1, 1]
    assert {request.payload.language for request in stage.rounds[0]} == {"nld"}
    assert stage.made.conflicts.credit.startswith("XQuAD")
    assert "3 in nld" in stage.made.conflicts.credit


def test_draft_needles_gives_a_new_language_its_instructions(stage):
    stage.draft(languages=["eng", "nld"], needles=stage.folder / "needles")
    phrases = PhraseReader(phrase_file("nld", stage.folder / "needles"), "nld").phrases()
    assert phrases.instructions["brief"] == backwards("Answer in as few words as possible.")
    assert len(stage.asked) == len(phrases.instructions)
