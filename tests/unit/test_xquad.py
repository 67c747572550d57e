"""Conflicts from XQuAD. The paragraphs here are our own, in its format; the real ones are in ../shared."""

import json
import re
import threading
from decimal import Decimal
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import pytest
from hypothesis import given
from hypothesis import strategies as st

from crossneedle.config.conflicts import ConflictSettings
from crossneedle.config.load import check_study
from crossneedle.corpus.conflicts.false_values import NUMERAL, quantities, written_like
from crossneedle.corpus.conflicts.xquad import SHA256, XQUAD_LANGUAGES, false_answers
from crossneedle.corpus.phrases import phrase_file
from crossneedle.design.build import checked_design
from crossneedle.domain.errors import UserError
from crossneedle.domain.hashing import digest
from crossneedle.runner.material import read_material
from support.designs import prompt_of

MILL = ("When was the mill built?", "The mill was built in [1900], by the river.")
GERMAN = ("Wann wurde die Mühle gebaut?", "Die Mühle wurde [1900] am Fluss gebaut.")


def write(folder, language, question, marked, copies=1):
    """One paragraph, with its answer in brackets."""
    before, answer, after = re.split(r"[\[\]]", marked)
    asked = {"question": question, "answers": [{"answer_start": len(before), "text": answer}]}
    paragraph = {"context": before + answer + after, "qas": [asked | {"id": f"q{n}"} for n in range(copies)]}
    path = folder / f"xquad.{XQUAD_LANGUAGES[language]}.json"
    path.write_text(json.dumps({"data": [{"title": "Old_Mill_(Ash)", "paragraphs": [paragraph]}]}))
    return path


def read(folder, *languages, seed=1):
    return ConflictSettings(source="xquad", path=folder).open().read(languages, seed)


def best_pairs(marked, question="What is it?"):
    text = marked.replace("[", "").replace("]", "")
    options = list(false_answers(NUMERAL.match(text, marked.index("[")), question))
    return sorted(
        tuple(f"{value:f}" for value in pair) for flaws, pair in options if flaws == min(options)[0]
    )


def study_of(folder, *languages, **keys):
    given = {"study": "s", "conflicts": {"source": "xquad", "path": str(folder)}, "models": ["simulated"]}
    return check_study(given | {"languages": list(languages)} | keys, "s.yaml")


@pytest.mark.parametrize(
    ("written", "true", "false", "expected"),
    [
        ("711.988", "711988", "604478", "604.478"),
        ("1\u00a0160\u00a0000", "1160000", "960000", "960\u00a0000"),
        ("5,00,000", "500000", "600000", "6,00,000"),
        ("56,2", "56.2", "48.7", "48,7"),
        ("8.8", "8.8", "10.8", "10.8"),
        ("1.234,5", "1234.5", "987.6", "987,6"),
        ("๑๙๔๓", "1943", "1953", "๑๙๕๓"),
        ("१६,०००", "16000", "12000", "१२,०००"),
        ("٥٦٫٢", "56.2", "60.4", "٦٠٫٤"),
        ("22،000", "22000", "25000", "25،000"),
    ],
)
def test_a_false_value_takes_the_digits_and_marks_of_the_true_one(written, true, false, expected):
    assert quantities(written) == [Decimal(true)]
    assert written_like(NUMERAL.match(written), Decimal(false)) == expected


def test_numbers_side_by_side_stay_apart():
    assert quantities("1943,1944 and 1994 300, 3:08") == [1943, 1944, 1994, 300, 3, 8]


@pytest.mark.parametrize(
    ("marked", "pairs"),
    [
        ("Built in [1943].", [("1933", "1953")]),
        ("Planned in 1941 and built in [1943].", [("1942", "1944")]),
        ("Built in [2015].", [("2014", "2016")]),
        ("It sold [500,000] sacks.", [("400000", "600000")]),
        ("It grinds [90]% of the grain.", [("85", "95")]),
        ("It grinds [100]% of the grain.", []),
        # Russian and Arabic would need other forms beside 14, 15 or 34.
        ("It has [47] windows.", [("37", "57")]),
        ("It has [5] doors and four gates.", []),
        ("It has [2] doors.", []),
    ],
)
def test_false_values_are_plausible(marked, pairs):
    assert best_pairs(marked) == pairs


def test_a_count_is_no_year():
    assert best_pairs("It fed [2000] guests.", "How many guests did it feed?") == [("1500", "2500")]


@given(st.integers(3, 10**8), st.integers(0, 2), st.sampled_from(["", "%"]))
def test_false_values_lie_equally_far_and_can_be_read_back(digits, decimals, sign):
    true = Decimal(digits).scaleb(-decimals)
    numeral = NUMERAL.match(f"{true:,f}{sign}")
    for _, (low, high) in false_answers(numeral, ""):
        assert 0 < true - low == high - true <= true / 2
        assert low >= 2
        assert high < 100 or not sign
        assert quantities(f"{written_like(numeral, low)} or {written_like(numeral, high)}") == [low, high]


def test_a_conflict_in_languages_that_we_have_not_seen(tmp_path):
    write(tmp_path, "eng", *MILL)
    write(tmp_path, "tha", "โรงสีสร้างเมื่อใด", "\ufeffโรงสีสร้างในปี[ค.ศ.๑๙๐๐]ริมแม่น้ำ")
    write(tmp_path, "vie", "Cối xay được xây khi nào?\n", "Co\u0302\u0301i xay\nđược xây [năm 1900].")
    made = read(tmp_path, "tha", "vie")
    (conflict,) = made.conflicts
    assert (conflict.id, conflict.cluster, conflict.kind) == ("old-mill-ash-1", "old-mill-ash-1", "number")
    assert sorted(conflict.plain) == ["1890", "1910"]
    side = conflict.plain.index("1910")
    assert {tag: wording.passages[side] for tag, wording in conflict.wordings.items()} == {
        "eng": "The mill was built in 1910, by the river.",
        "tha": "โรงสีสร้างในปีค.ศ.๑๙๑๐ริมแม่น้ำ",
        "vie": "Cối xay được xây năm 1910.",
    }
    assert conflict.wordings["vie"].template == "Cối xay được xây năm {value}."
    value = made.values[conflict.id][side]
    assert (value.id, value.quantity, value.spellings) == ("1910", "1910", ("1910", "๑๙๑๐"))


@pytest.mark.parametrize(
    ("language", "question", "marked"),
    [
        ("deu", "Wann?", "Gebaut wurde sie [neunzehnhundert]."),
        ("deu", "Wann?", "Gebaut wurde sie [1800]."),
        ("deu", "Wann?", "Gebaut wurde sie [früh], für 1900 Taler."),
        ("deu", "Wann?", "Gebaut wurde sie [1900], für 1.900 Taler."),
        ("deu", "War es 1900?", GERMAN[1]),
        ("deu", "Wann?", "Gebaut wurde sie [1900], vor 1910."),
        ("tha", "เมื่อใด", "โรงสีสร้างในปี [พ.ศ. 2443]"),
        ("tha", "เมื่อใด", "โรงสีสร้างในปี [1900] (พ.ศ. ๒๔๔๓)"),
    ],
)
def test_a_language_where_the_change_fails_is_left_out(tmp_path, language, question, marked):
    write(tmp_path, "eng", *MILL)
    write(tmp_path, language, question, marked)
    assert read(tmp_path, language).conflicts[0].wordings.keys() == {"eng"}


@pytest.mark.parametrize("answer", ["12th", "1990s", "MPEG-4", "515 million", "1914 to 1918"])
def test_an_answer_that_is_no_plain_number_makes_no_conflict(tmp_path, answer):
    write(tmp_path, "eng", "What is it?", f"It is [{answer}].")
    with pytest.raises(UserError, match="has a number for its answer"):
        read(tmp_path)


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (
            lambda path: path.write_bytes(path.read_bytes()[:60]),
            "de.json is not a file of XQuAD: Invalid JSON",
        ),
        (lambda path: path.write_text('{"data": [{"title": "x"}]}'), "required at data.0.paragraphs"),
        (lambda path: path.write_bytes(b"\xff\xfe{"), "not UTF-8"),
        (lambda path: write(path.parent, "deu", *GERMAN, copies=2), "their questions: only one has q1"),
        (lambda path: write(path.parent, "deu", *MILL), "de.json repeats the English text"),
        (lambda path: write(path.parent, "deu", "Когда?", "Построена в [1900] году."), "not in the script"),
        (lambda path: path.with_name("xquad.en.json").unlink(), "lacks XQuAD's file xquad.en.json"),
    ],
)
def test_a_damaged_or_wrong_file_is_refused(tmp_path, damage, message):
    write(tmp_path, "eng", *MILL)
    damage(write(tmp_path, "deu", *GERMAN))
    with pytest.raises(UserError, match=message):
        read(tmp_path, "deu")


@pytest.mark.parametrize(
    ("language", "message"), [("fin", "XQuAD is not in fin"), ("rus", "lacks XQuAD's file xquad.ru.json")]
)
def test_a_missing_language_needs_a_translator(tmp_path, language, message):
    write(tmp_path, "eng", *MILL)
    write(tmp_path, "deu", *GERMAN)
    with pytest.raises(UserError, match=message):
        read_material(study_of(tmp_path, "deu", "eng", language))
    assert read(tmp_path, "deu", language).conflicts[0].wordings.keys() == {"deu", "eng"}


@pytest.fixture(scope="module")
def real(shared_data):
    return read(shared_data / "xquad", *SHA256)


def test_the_real_conflicts(real):
    languages = [conflict.wordings.keys() for conflict in real.conflicts]
    assert len(languages) == 82
    assert sum(held >= {"cmn", "deu", "eng", "rus", "tur"} for held in languages) == 80
    assert sum(len(held) == 8 for held in languages) == 79
    assert 30 <= sum(Decimal(one.plain[0]) < Decimal(one.plain[1]) for one in real.conflicts) <= 52
    for conflict in real.conflicts:
        for wording in conflict.wordings.values():
            for passage, own, rival in zip(
                wording.passages, conflict.plain, conflict.plain[::-1], strict=True
            ):
                numbers = quantities(passage) + quantities(wording.question)
                assert (numbers.count(Decimal(own)), numbers.count(Decimal(rival))) == (1, 0)


def test_the_real_prompts_never_change_nor_depend_on_other_languages(shared_data, real):
    study = study_of(shared_data / "xquad", "cmn", "deu")
    material = read_material(study)
    known = {conflict.id: conflict for conflict in real.conflicts}
    assert all(one.wordings.items() <= known[one.id].wordings.items() for one in material.conflicts.conflicts)
    design = checked_design(study.design, material, {tag: phrase_file(tag, None) for tag in study.languages})
    assert digest(sorted(prompt_of(design, trial) for trial in design.trials()))[:16] == "36796d7c414c6e08"
    texts = [[(tag, one.question, one.passages) for tag, one in c.wordings.items()] for c in real.conflicts]
    assert digest(texts)[:16] == "d7b63e8e01d26b15"


def test_download(shared_data, tmp_path, monkeypatch):
    """From a loopback stand-in for upstream."""
    english = (shared_data / "xquad" / "xquad.en.json").read_bytes()
    (tmp_path / "xquad.en.json").write_bytes(english)
    (tmp_path / "xquad.de.json").write_bytes(english)
    write(tmp_path, "ron", "Când?", "Moara a fost construită în [1900].")
    monkeypatch.setenv("CROSSNEEDLE_HOME", str(tmp_path / "home"))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path)) as http:
        threading.Thread(target=http.serve_forever, args=[0.01], daemon=True).start()
        monkeypatch.setenv("CROSSNEEDLE_XQUAD_URL", f"http://127.0.0.1:{http.server_port}")
        for language, message in [("deu", "checksum differs"), ("ron", "1 questions instead of 1,190")]:
            with pytest.raises(UserError, match=message):
                read(None, language)
        http.shutdown()
    assert [path.name for path in (tmp_path / "home").rglob("*.json")] == ["xquad.en.json"]
    assert len(read(None, "fin").conflicts) == 82
