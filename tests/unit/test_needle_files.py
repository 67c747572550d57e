import json
from dataclasses import replace

import pytest

from crossneedle.corpus.phrases import SHIPPED, fill, needle_file
from crossneedle.design.needles import check_languages, read_needles
from crossneedle.domain.errors import UserError
from crossneedle.io.notices import notice
from crossneedle.io.yaml_files import read_mapping
from support.designs import paper_scorer


def changed(tmp_path, key, value, language="eng"):
    """Read a shipped file with one value replaced, or removed where `value` is `...`."""
    inner = content = read_mapping(SHIPPED / f"{language}.yaml")
    *parents, last = key.split(".")
    for parent in parents:
        inner = inner[parent]
    inner[last] = value
    if value is ...:
        del inner[last]
    (tmp_path / "needles.json").write_text(json.dumps(content))
    return read_needles(tmp_path / "needles.json", language)


def test_other_braces_stay_text():
    template = "{person} {0} {name} {{x}} { {entity}"
    assert fill(template, person="{entity}", entity=r"\1") == r"{entity} {0} {name} {{x}} { \1"


def test_the_user_s_file_wins(tmp_path):
    (tmp_path / "German.yml").touch()
    assert needle_file("deu", tmp_path) == tmp_path / "German.yml"
    assert needle_file("eng", tmp_path) == needle_file("eng", None) == SHIPPED / "eng.yaml"
    (tmp_path / "de.yaml").touch()
    with pytest.raises(UserError, match="Keep one"):
        needle_file("deu", tmp_path)


def test_a_language_without_needles():
    with pytest.raises(UserError, match=r"no needles for isl \(Icelandic\).*draft_needles"):
        needle_file("isl", None)


def test_optional_keys(tmp_path):
    assert changed(tmp_path, "provenance", ...).provenance == "user-supplied"
    assert changed(tmp_path, "joiner", ...).joiner == " "
    assert changed(tmp_path, "joiner", ..., "cmn").joiner == ""
    assert list(changed(tmp_path, "instructions.warned", ...).instructions) == [
        "name_only",
        "brief",
        "summary",
    ]
    assert changed(tmp_path, "spellings", {"Quellman": "Kvelmann"}).spellings == {"Quellman": ("Kvelmann",)}


@pytest.mark.parametrize(
    ("key", "value", "message"),
    [
        ("joinr", " ", "Did you mean 'joiner'"),
        ("joiner", None, "between two sentences"),
        ("provenance", "checked", "Write model-written, draft, reviewed"),
        ("categories.ceo", ..., "lacks ceo"),
        ("categories.ceo.question", "Who?", r"ceo.question` must hold the placeholder \{entity\}"),
        ("categories.ceo.question", "Is {person} at {entity}?", "may not hold"),
        ("categories.ceo.question", "??? {entity}?", "lost letters"),
        ("categories.ceo.needles", ["{person} {entity}"], "two sentences"),
        ("categories.ceo.needles", ["{person} {entity}"] * 2, "same sentence twice"),
        ("categories.ceo.needles", ["{person} {entity}", "{Person} {entity}"], "sentence 2.*0 times"),
        ("categories.ceo.needles", ["{person} {entity} {entity}", "x"], "sentence 1.*2 times"),
        ("categories.ceo.needles", ["{person} Delcroft {entity}", "x"], "already holds 'Delcroft'"),
        ("instructions.name_only", "", "must be a sentence"),
        ("spellings", {"Quelman": ["x"]}, "Did you mean 'Quellman'"),
        ("spellings", {"Quellman": [""]}, "must list spellings"),
        ("categories.ceo.more_wordings", ["{person} {entity}", "{entity} {person}"], "list of lists"),
        ("categories.ceo.more_wordings", [["{person} {entity}", "x"]], "wording 1, sentence 2"),
        (
            "categories.ceo.more_wordings",
            [["{person} {entity}", "{entity} {person}"]] * 2,
            "repeats a wording",
        ),
        ("denials", ["{person}"], "starts or ends with"),
        ("denials", ["ba {person} ba"], "starts or ends with"),
        ("denials", ["not {entity}"], "starts or ends with"),
        ("denials", "niet, geen", "Each entry is one phrase"),
        ("denials", [{"person": None}], "each in quotes"),
        ("native_names", {"John": "Jon"}, "its own `native`"),
    ],
)
def test_faults(tmp_path, key, value, message):
    with pytest.raises(UserError, match=message):
        changed(tmp_path, key, value)


@pytest.mark.parametrize(
    ("key", "value", "message"),
    [
        ("native_names.Paul", ..., "lacks Paul"),
        ("native_names.Delcroft", "Delcroft", "no Latin letter"),
        ("native_names.Delcroft", "Пайкхарт", "two names alike"),
        ("native_names.separator", "и", "between two names"),
    ],
)
def test_faults_in_native_names(tmp_path, key, value, message):
    with pytest.raises(UserError, match=message):
        changed(tmp_path, key, value, "rus")


def test_scoring_knows_a_native_surname_however_it_sounds(tmp_path):
    needles = changed(tmp_path, "native_names.Delcroft", "Иванов", "rus")
    assert paper_scorer({}, [needles]).outcome("Джон Иванов", "Quellman", "Delcroft") == "x2"


def test_a_user_s_denials_add_to_the_shipped_ones_of_the_language_and_of_english(tmp_path):
    without = paper_scorer({}, [changed(tmp_path, "denials", ..., "deu")])
    own = paper_scorer({}, [changed(tmp_path, "denials", ["mitnichten", "{person} ist es nicht"], "deu")])
    answers = ["nicht John Delcroft", "not John Delcroft", "mitnichten Delcroft", "Delcroft ist es nicht."]
    assert [without.outcome(one, "Delcroft", "Quellman") for one in answers] == ["none", "none", "x1", "x1"]
    assert [own.outcome(one, "Delcroft", "Quellman") for one in answers] == ["none"] * 4


def test_a_variety_gets_the_denials_of_its_language():
    brazilian = replace(read_needles(SHIPPED / "por.yaml", "por-BR"), denials=())
    assert paper_scorer({}, [brazilian]).outcome("Não é John Delcroft.", "Delcroft", "Quellman") == "none"


def test_a_denial_holds_only_in_a_study_where_it_is_no_ordinary_word(tmp_path):
    swahili, spanish = (read_needles(SHIPPED / f"{tag}.yaml", tag) for tag in ("swa", "spa"))
    needles = ["Si {person} ang pinuno ng {entity}.", "Ang pinuno ng {entity} ay si {person}."]
    filipino = replace(changed(tmp_path, "categories.ceo.needles", needles), language="fil")
    scorers = [paper_scorer({}, study) for study in ([swahili], [spanish], [swahili, filipino])]
    assert [one.outcome("Si John Delcroft.", "Delcroft", "Quellman") for one in scorers] == [
        "none",
        "x1",
        "x1",
    ]


def test_several_spellings_in_one_entry_of_a_needle_file(tmp_path):
    scorer = paper_scorer({}, [changed(tmp_path, "spellings", {"Pikehart": "Pickhardt, Pickard"})])
    assert [scorer.outcome(one, "Pikehart", "Quellman") for one in ("Pickhardt", "Pickard")] == ["x1", "x1"]


@pytest.fixture
def notes(capsys):
    notice.cache_clear()
    return lambda: capsys.readouterr().err


@pytest.mark.parametrize("beside_its_own", [False, True])
@pytest.mark.parametrize("name", ["por.yaml.txt", "por.txt", "por", "por (1).yaml", "sr.yaml", "pt-BR.yaml"])
def test_a_file_that_is_not_used_gets_a_note(tmp_path, notes, name, beside_its_own):
    (tmp_path / name).touch()
    if beside_its_own:
        (tmp_path / "pt.yaml").touch()
    assert needle_file("por", tmp_path) == (tmp_path / "pt.yaml" if beside_its_own else SHIPPED / "por.yaml")
    assert f"{tmp_path / name} is not used" in notes()


def test_no_note_for_another_language_or_a_variety_that_the_study_has(tmp_path, notes):
    for name in ("deu.yaml", "pt-BR.yaml", "Thumbs.db", ".DS_Store"):
        (tmp_path / name).touch()
    needle_file("por", tmp_path, ["por", "por-BR"])
    assert notes() == ""


def check_files(files):
    check_languages({path: read_needles(path, language) for language, path in files.items()})


def check_copy(tmp_path, original, language, old="", new=""):
    text = (SHIPPED / f"{original}.yaml").read_text(encoding="utf-8")
    path = tmp_path / f"{language}.yaml"
    path.write_text(text.replace(old, new), encoding="utf-8")
    check_files({language: path, "eng": SHIPPED / "eng.yaml"})


GERMAN_QUESTION = "Wer ist der Vorsitzende des Vereins {entity}?"
RUSSIAN_QUESTION = "Кто председатель ассоциации {entity}?"


@pytest.mark.parametrize(
    ("copy", "message"),
    [
        (("eng", "rus"), "32 of its 32 sentences are those of English"),
        (("eng", "nld"), "those of English"),
        (("deu", "nld"), "those of German"),
        (("deu", "deu", GERMAN_QUESTION, "Who is the CEO of the company {entity}?"), "1 of its 32 sentences"),
        (("rus", "rus", RUSSIAN_QUESTION, "Kto predsedatel {entity}?"), r"not in its script \(Cyrl\): Kto"),
        (("srp-Latn", "srp-Cyrl"), "not in its script"),
        (("cmn", "cmn-Hant"), "not in its script"),
    ],
)
def test_a_file_in_another_language_is_refused(tmp_path, copy, message):
    with pytest.raises(UserError, match=message):
        check_copy(tmp_path, *copy)


def test_a_copy_for_the_same_language_or_a_variety_of_it_is_accepted(tmp_path, notes):
    for path in SHIPPED.glob("*.yaml"):
        check_copy(tmp_path, path.stem, path.stem)
    check_copy(tmp_path, "eng", "eng-GB")
    check_copy(tmp_path, "por", "por-BR")
    assert notes() == ""


def test_of_two_files_with_the_same_sentences_the_copy_is_named(tmp_path):
    files = {language: tmp_path / f"{language}.yaml" for language in ("deu", "nld")}
    for path in files.values():
        path.write_bytes((SHIPPED / "deu.yaml").read_bytes())
    with pytest.raises(UserError, match=r"nld\.yaml is named for Dutch"):
        check_files(files)


def test_neighbours_that_share_some_sentences_get_a_note(tmp_path, notes):
    check_copy(tmp_path, "srp-Latn", "bos", "predsednik", "predsjednik")
    assert "sentences are those of Serbian (Latin)" in notes()
