import json

import pytest

from crossneedle.core.errors import UserError
from crossneedle.corpus.needles import SHIPPED, fill, needle_file, read_needles
from crossneedle.inputs.yaml_files import read_mapping
from crossneedle.scoring.answers import scorer_with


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
    assert list(changed(tmp_path, "instructions.warned", ...).instructions) == ["name_only"]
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
    assert scorer_with([needles.known_spellings]).outcome("Джон Иванов", "Quellman", "Delcroft") == "x2"
