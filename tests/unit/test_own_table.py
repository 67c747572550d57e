"""A table of conflicts, from its file to the conflicts that a study asks. The texts are model-written."""

from collections import Counter
from dataclasses import replace
from datetime import datetime
from unittest.mock import Mock

import openpyxl
import pytest
import yaml

from crossneedle.config.schema import Study
from crossneedle.corpus.conflicts import rows as fact_rows
from crossneedle.domain.conflicts import Conflict, ConflictSet, Value, Wording
from crossneedle.domain.errors import UserError
from crossneedle.runner.init import init
from crossneedle.runner.material import read_material
from crossneedle.scoring.leaks import without_faults
from support.fact_tables import (
    FERRY_DE,
    FERRY_EN,
    HEADER,
    ROOF_DE,
    ROOF_EN,
    ROOF_RU,
    ROWS,
    conflicts_of,
    passages,
    save,
    with_values,
)

TRANSLATOR = {"translator": "smollm2-135m"}


@pytest.fixture
def read(tmp_path):
    return lambda rows, suffix=".csv", **keys: conflicts_of(save(tmp_path / f"facts{suffix}", rows), **keys)


@pytest.mark.parametrize("suffix", [".csv", ".tsv", ".xlsx", ".parquet", ".jsonl"])
def test_a_table_in_each_format(read, suffix):
    given = read(ROWS, suffix)
    ferry, roof = given.conflicts
    assert (ferry.id, ferry.plain, ferry.kind, ferry.cluster) == ("ferry", ("640", "780"), "number", "ferry")
    assert (roof.plain, roof.kind, list(roof.wordings)) == (
        ("copper", "slate"),
        "text",
        ["deu", "eng", "rus"],
    )
    assert roof.wordings["deu"].passages == (
        "Das neue Dach ist aus Kupfer.",
        "Das neue Dach ist aus Schiefer.",
    )
    assert roof.wordings["deu"].template == ROOF_DE["text"]
    assert given.values["roof"][1].spellings == ("Schiefer", "slate", "slates", "сланец")
    assert [value.quantity for value in given.values["ferry"]] == ["640", "780"]
    assert not given.shareable


def test_the_order_of_rows_and_columns_matters_only_to_ids_without_english(read):
    given, turned = read(ROWS), read([dict(reversed(row.items())) for row in reversed(ROWS)])
    assert list(passages(turned).items()) == list(passages(given).items())
    assert turned.values == given.values
    assert read([ROOF_RU, ROOF_DE]).conflicts[0].plain == ("медь", "сланец")


def test_passages_are_tidied_and_only_the_placeholder_is_filled(read):
    finished = {"text": "", "text_a": "Ein ku\u0308hles Kupferdach.", "text_b": "Ein Dach aus {value}."}
    given = read(
        [
            ROOF_EN | {"text": ' Of {value}. \r\n\r\n {"roof":{value}} {0} '},
            ROOF_DE | finished | {"value_a": "Kupferblech|Kupferdach"},
        ]
    )
    english, german = (given.conflicts[0].wordings[tag] for tag in ("eng", "deu"))
    assert english.passages[0] == 'Of copper.\n{"roof":copper} {0}'
    assert german.passages == ("Ein kühles Kupferdach.", "Ein Dach aus Schiefer.")
    assert (german.written, german.template) == (("Kupferdach", "Schiefer"), None)


@pytest.mark.parametrize(
    ("suffix", "a", "b", "plain", "kind"),
    [
        (".csv", "1962.0", "1965.0", ("1962", "1965"), "number"),
        (".csv", "2.0", "2.5", ("2.0", "2.5"), "number"),
        (".csv", "'-5", "'-7", ("-5", "-7"), "number"),
        (".csv", "['Velich', 'Velic']", "Tarnova｜Tarnowa", ("Velich", "Tarnova"), "text"),
        (".jsonl", [1500, "fifteen hundred"], 1800.0, ("1500", "1800"), "number"),
        (".parquet", 1962.0, 1965.0, ("1962", "1965"), "number"),
        (
            ".parquet",
            datetime.fromisoformat("2019-03-04"),
            "2019-04-03",
            ("2019-03-04", "2019-04-03"),
            "date",
        ),
        (".xlsx", datetime.fromisoformat("2019-03-04"), "2019-04-03", ("2019-03-04", "2019-04-03"), "date"),
        (".xlsx", 1962, 2350000, ("1962", "2350000"), "number"),
    ],
)
def test_values_as_programs_save_them(read, suffix, a, b, plain, kind):
    (conflict,) = read(with_values(a, b), suffix).conflicts
    assert (conflict.plain, conflict.kind) == (plain, kind)
    assert conflict.wordings["deu"].passages[0] == f"Die Fähre fasst {plain[0]} Gäste."


@pytest.mark.parametrize(
    ("a", "b", "form", "plain"),
    [
        (0.07, 0.58, "0%", ("7%", "58%")),
        (
            datetime.fromisoformat("2019-03-01"),
            datetime.fromisoformat("2019-05-01"),
            "mmm-yy",
            ("2019-03", "2019-05"),
        ),
    ],
)
def test_a_workbook_is_read_as_it_is_shown(tmp_path, a, b, form, plain):
    book = openpyxl.load_workbook(path := save(tmp_path / "facts.xlsx", with_values(a, b)))
    for cell in (*book.active["E"], *book.active["F"]):
        cell.number_format = form
    book.active["XFD1000000"].number_format = form
    book.save(path)
    assert conflicts_of(path).conflicts[0].plain == plain


def test_merged_cells_hold_for_all_their_rows(tmp_path):
    rows = [ROWS[0] | {"group": "town"}, *ROWS[1:]]
    book = openpyxl.load_workbook(path := save(tmp_path / "facts.xlsx", rows))
    for cells in ("A2:A3", "E2:E3", "A4:A6", "G2:G6"):
        book.active.merge_cells(cells)
    book.save(path)
    given = conflicts_of(path)
    assert [(one.cluster, len(one.wordings)) for one in given.conflicts] == [("town", 2), ("town", 3)]
    assert passages(given)["ferry", "deu"][0] == "Die Fähre fasst 640 Gäste."


def test_ids_and_labels_as_programs_save_them(read):
    cells = zip(
        ("1.0", "", "2", "NaN", "2.0"), ("NA", "NA", "", "7.0", "7"), ("", "", "NA", "Name", ""), strict=True
    )
    labels = [dict(zip(("conflict", "group", "kind"), row, strict=True)) for row in cells]
    given = read([row | label for row, label in zip(ROWS, labels, strict=True)])
    assert [(one.id, one.cluster, one.kind) for one in given.conflicts] == [
        ("1", "1", "number"),
        ("2", "7", "name"),
    ]


def finished(a, b):
    return {"text": "", "text_a": a, "text_b": b}


@pytest.mark.parametrize(
    ("line", "cells", "message"),
    [
        (
            5,
            {"text": "Das Dach ist aus Kupfer."},
            "lacks {value}. Write exactly {value} where the value stands",
        ),
        (5, {"text": "Aus {Value}."}, "in the place of {Value}"),
        (5, {"text": "Aus {{value}}."}, "in the place of {{value}}"),
        (5, {"text": "Aus {1} [value]."}, "in the place of [value]"),
        (5, {"text": "Aus {Wert}."}, "in the place of {Wert}"),
        (5, {"text": "#N/A"}, "text is empty"),
        (5, {"text_a": "Aus Kupfer."}, "both a text and a text_a"),
        (5, finished("Aus Kupfer.", ""), "text_b is empty"),
        (5, {"question": ""}, "question is empty"),
        (5, {"question": "Ist es aus {value}?"}, "the question holds {value}"),
        (5, {"value_b": " | "}, "value_b is empty"),
        (5, {"language": "Germn"}, "Did you mean deu"),
        (5, {"language": "en"}, "'roof' already has a row in eng, in line 4"),
        (5, {"kind": "nmber"}, "Did you mean 'number'?"),
        (5, {"value_b": "Schiefer|KUPFER"}, "both values are 'KUPFER'"),
        (5, {"value_b": "Schiefer|copper"}, "'copper' is value_b here and value_a in line 4"),
        (5, {"value_a": "Slate", "value_b": "Copper"}, "those of line 4 the other way round"),
        (3, {"value_a": "780", "value_b": "640"}, "those of line 2 the other way round"),
        (3, {"value_a": "641"}, "'641' (deu) is 641"),
        (3, {"value_a": "6.4E+02"}, "a spreadsheet has turned a value into '6.4E+02'"),
        (3, {"value_a": "43528", "kind": "date"}, "a spreadsheet has turned a value into '43528'"),
        (
            5,
            {"text": "Aus {value}, früher aus Schiefer."},
            "the text holds 'Schiefer', which is the rival value_b",
        ),
        (3, {"text": "Sie fasst {value} Gäste, das Schiff 780,0."}, "the rival value_b"),
        (6, {"text": "Материал крыши: {value}, но не copper."}, "the text holds 'copper'"),
        (5, finished("Aus Kupfer.", "Aus Schiefer statt Kupfer."), "text_b holds 'Kupfer'"),
        (5, finished("Aus Kupfer.", "Aus Holz."), "value_b, 'Schiefer', is not found in text_b"),
        (3, finished("Sie fasst 6400 Gäste.", "Sie fasst 780 Gäste."), "'640', is not found in text_a"),
        (4, {"question": "Does the roof have slates?"}, "the question gives away 'slates'"),
        (6, {"conflict": "Roof"}, "'Roof' is in rus only"),
        (6, {"question": "Woraus ist das Dach?"}, "not in the script of Russian"),
        (6, {"question": "?? ???? ??????", "text": "????????: {value}."}, "lost in saving"),
        (5, {"value_a": "bak?r"}, "letters of 'bak?r' were lost"),
        (5, {"value_a": "bak\ufffdr"}, "letters of 'bak\ufffdr' were lost"),
        (5, {"value_a": "GrÃ¤ser"}, "letters of 'GrÃ¤ser' were lost"),
        (3, {"value_a": "n/a"}, "value_a is 'n/a', which programs write for an empty cell"),
        (5, {"value_b": "NaN"}, "value_b is 'NaN', which programs write for an empty cell"),
        (5, {"question": ROOF_EN["question"]}, "the question repeats the English text"),
        (3, {"text": FERRY_EN["text"]}, "the text repeats the English text"),
    ],
)
def test_a_fault_is_refused_by_row_and_cause(read, line, cells, message):
    with pytest.raises(UserError) as refusal:
        read([row | cells if number == line else row for number, row in enumerate(ROWS, start=2)])
    (fault,) = str(refusal.value).splitlines()
    assert fault.startswith(f"facts.csv, line {line}: ")
    assert message in fault


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        (
            [FERRY_EN | {"kind": "number"}, FERRY_DE | {"kind": "text"}],
            "line 3: the kind is 'text', but 'number'",
        ),
        (
            [FERRY_EN | {"group": "a"}, FERRY_DE | {"group": "b"}],
            "line 3: the group is 'b', but 'a' in line 2",
        ),
        (with_values("5/14/1968", "10/3/1971"), "line 2: '10/3/1971' may have its day or its month first"),
        (with_values("1500", "1 500"), "line 2: both values are 1500"),
        (with_values("2019-03-04", "4 March 2019"), "line 2: both values are 2019-03-04"),
        (with_values("Ines Valbrook", "Ida Kesl", kind="name", question="Is it Valbrook?"), "gives away"),
        (with_values("Type A", "Type Ａ"), "could tell the two values apart"),
        (
            with_values("Tarnova", "Velich", [ROOF_EN]) + with_values("Велич", "Тарнова", [ROOF_RU]),
            "way round",
        ),
        (
            [FERRY_EN, FERRY_DE | {"question": "Wer?\0"}],
            "line 2: question: the cell holds the control character U\\+0000",
        ),
        ([FERRY_EN, ROOF_EN], "has rows in eng alone"),
    ],
)
def test_rows_that_do_not_fit_together(read, rows, message):
    with pytest.raises(UserError, match=message):
        read(rows, ".jsonl" if "control" in message else ".csv")


def test_faults_are_listed_together_in_the_order_of_their_lines(read):
    with pytest.raises(UserError) as refusal:
        read([*ROWS, *(ROOF_DE | {"conflict": -number, "text": "Aus Holz."} for number in range(25))])
    *faults, more = str(refusal.value).splitlines()
    assert [fault.split(":")[0] for fault in faults] == [f"facts.csv, line {line}" for line in range(7, 27)]
    assert more == "There are 5 more."


@pytest.mark.parametrize(
    "rows",
    [
        with_values("York", "New York"),
        with_values("3/3/1968", "10/3/1971|1971-10-03"),
        with_values("3.5", "4.2", [FERRY_EN], text="It took {value} million people.")
        + with_values("3,5", "4,2", [FERRY_DE], text="Sie trug {value} Millionen Gäste."),
        with_values(
            "10", "12", [FERRY_EN, FERRY_DE | {"language": "pol", "text": "Ten prom ma {value} miejsc."}]
        ),
        with_values("15", "18", text="{value} (2018: 1.5 %) x"),
        with_values("June", "July", [ROOF_EN]) + with_values("Juni", "Juli", [ROOF_DE]),
        [
            ROOF_EN,
            ROOF_RU | {"question": "Roof of Brennick Town Hall: из чего?"},
            ROOF_DE | {"question": "Brennick Town Hall?"},
        ],
        [
            ROOF_DE | {"language": tag, "question": "Hva er taket av?", "text": "Av {value}."}
            for tag in ("dan", "nob")
        ],
    ],
)
def test_what_only_looks_like_a_fault(read, rows):
    assert len(read(rows).conflicts[0].wordings) == len(rows)


def test_another_languages_spelling_may_be_an_ordinary_word(read, capsys):
    english = ROOF_EN | {"question": "What is the roof made of, or clad in?", "value_a": "gold"}
    french = dict(
        zip(
            HEADER,
            ("roof", "fra", "En quoi est le toit ?", "Il est en {value}.", "or", "ardoise"),
            strict=True,
        )
    )
    assert list(read([english, french]).conflicts[0].wordings) == ["eng", "fra"]
    assert "facts.csv, line 2: the question gives away 'or'" in capsys.readouterr().err


def test_a_garbled_text_is_mentioned(read, capsys):
    read([FERRY_EN, FERRY_DE | {"text": "Die FÃ¤hre fasst {value} GÃ¤ste."}])
    assert "facts.csv, line 3: 'Ã¤' looks like letters in a wrong encoding" in capsys.readouterr().err


def test_a_shared_text_without_a_group_is_mentioned(read, capsys):
    again = with_values("12", "14", conflict="boat")
    read([*ROWS, *again])
    assert "'boat' and 'ferry' have the same text" in capsys.readouterr().err
    read([row | {"group": "ships"} for row in (*ROWS, *again)])
    assert not capsys.readouterr().err


def test_a_conflict_without_two_of_the_studys_languages_is_left_out(read, capsys):
    given = read(ROWS, languages=["eng", "rus"])
    assert ([one.id for one in given.conflicts], list(given.values), given.left_out) == (
        ["roof"],
        ["roof"],
        ("ferry",),
    )
    assert "1 of 2 conflicts left out" in capsys.readouterr().err
    with pytest.raises(UserError, match=r"No conflict of facts\.csv is in two.*It has deu, eng, rus"):
        read(ROWS, languages=["eng", "tur"])


def test_a_translator_lets_a_conflict_be_in_one_language(read):
    given = read([FERRY_EN, ROOF_EN], languages=["deu", "eng"], **TRANSLATOR)
    assert (len(given.conflicts), given.left_out) == (2, ())


def test_texts_that_cannot_be_mended_lose_the_faulty_language():
    values = tuple(Value(one, (one,), kind="number", quantity=one) for one in ("12", "14"))
    sound = Wording("How many?", ("It has 12.", "It has 14."), ("12", "14"))
    conflict = Conflict(
        "c", ("12", "14"), {"eng": sound, "deu": replace(sound, question="Mehr als 12?")}, "c"
    )
    given = ConflictSet("set", "", "", True, (conflict,), {"c": values})
    assert without_faults(given).conflicts[0].wordings == {"eng": sound}


def test_a_table_is_parsed_once_and_again_after_an_edit(read, monkeypatch):
    reader = Mock(wraps=fact_rows.read_table)
    monkeypatch.setattr(fact_rows, "read_table", reader)
    assert read(with_values("12", "14")).conflicts[0].plain == ("12", "14")
    assert reader.call_count == 1
    assert read(with_values("12", "15")).conflicts[0].plain == ("12", "15")


def test_the_limit_on_conflicts(read, monkeypatch):
    monkeypatch.setattr(fact_rows, "MAX_CONFLICTS", 1)
    with pytest.raises(UserError, match="has 2 facts, and the limit is 1"):
        read(ROWS)


@pytest.mark.parametrize(("licence", "shareable"), [("CC BY 4.0", True), ("own", True), ("ours", False)])
def test_the_licence_decides_whether_texts_are_shared(tmp_path, licence, shareable):
    assert conflicts_of({"path": save(tmp_path / "f.csv", ROWS), "licence": licence}).shareable is shareable


def test_the_starter_set(capsys):
    given = conflicts_of("starter")
    assert Counter(one.kind for one in given.conflicts) == dict.fromkeys(
        ("name", "number", "date", "text"), 12
    )
    assert {tuple(one.wordings) for one in given.conflicts} == {("cmn", "deu", "eng", "rus", "tur")}
    assert all(
        value.quantity for both in given.values.values() for value in both if value.kind in ("number", "date")
    )
    assert (given.licence, given.shareable, "model-written" in given.credit) == ("CC0", True, True)
    assert not capsys.readouterr().err


@pytest.mark.parametrize("name", ["facts.csv", "my #1.TSV", "facts.xlsx"])
def test_init_writes_a_table_and_prints_its_config(tmp_path, capsys, name):
    init([str(path := tmp_path / name)])
    config = yaml.safe_load(capsys.readouterr().out.split("\n\n")[1])
    given = read_material(Study(study="s", **config)).conflicts
    assert [one.kind for one in given.conflicts] == ["number", "name", "date", "text"]
    assert passages(given)["ferry", "cmn"][0].startswith("斯卡维克号渡轮于周一投入运营。它可载640名")
    assert path.read_bytes().startswith((b"\xef\xbb\xbf", b"PK"))
    with pytest.raises(UserError, match="exists, and was left as it is"):
        init([str(path)])
