"""A table of facts means what it shows, or is refused with the cause. The texts are model-written."""

from datetime import datetime, time, timedelta

import openpyxl
import pytest

from crossneedle.config import design
from crossneedle.corpus.conflicts.table import TableSource
from crossneedle.domain.errors import UserError
from crossneedle.scoring.outcomes import Scorer
from support.fact_tables import FERRY_DE, FERRY_EN, ROOF_EN, ROWS, conflicts_of, passages, save, with_values

MOMENT = datetime.fromisoformat("2019-03-04 19:30:15")


@pytest.fixture
def read(tmp_path):
    return lambda rows, **keys: conflicts_of(save(tmp_path / "facts.csv", rows), **keys)


def roof(language, a, b):
    texts = {
        "eng": (ROOF_EN["question"], ROOF_EN["text"]),
        "deu": ("Woraus ist das Dach?", "Das Dach ist aus {value}."),
        "nld": ("Waarvan is het dak?", "Het dak is van {value}."),
        "rus": ("Из чего крыша?", "Материал крыши: {value}."),
        "tur": ("Kubbe neden?", "Kubbenin malzemesi {value}."),
    }
    question, text = texts[language]
    return ROOF_EN | {"language": language, "question": question, "text": text, "value_a": a, "value_b": b}


@pytest.mark.parametrize(
    ("row", "page"),
    [
        (roof("tur", "bakır", "arduvaz"), "cp1254"),
        (roof("tur", "bakır", "arduvaz"), "cp857"),
        (roof("deu", "Blech", "Gräser"), "cp1252"),
        (roof("deu", "Blech", "Gräser"), "mac_roman"),
        (roof("rus", "медь", "сланец"), "cp1251"),
        (roof("rus", "медь", "сланец"), "koi8-r"),
    ],
)
def test_a_code_page_is_refused_and_the_converted_table_is_read(tmp_path, row, page):
    path = save(tmp_path / "facts.csv", [ROOF_EN, row])
    assert conflicts_of(path).conflicts[0].wordings[row["language"]].written[0] == row["value_a"]
    path.write_bytes(path.read_text(encoding="utf-8").encode(page))
    with pytest.raises(UserError, match=r"facts\.csv, line 3: .*code page.*Save it as UTF-8"):
        conflicts_of(path)


@pytest.mark.parametrize(
    ("column", "message"),
    [
        *((name, "a fact has two values") for name in ("value_c", "Value C", "value_3", "value_a2")),
        ("text_c", "a fact has two values"),
        ("kinds", "Did you mean 'kind'"),
        ("knid", "Did you mean 'kind'"),
        ("Groups", "Did you mean 'group'"),
        ("group_id", "Did you mean 'group'"),
    ],
)
def test_a_column_that_would_change_the_meaning_is_refused(read, column, message):
    with pytest.raises(UserError, match=f"'{column}' would not be read.*{message}"):
        read([row | {column: "name"} for row in ROWS])


def test_other_columns_are_named_once_and_empty_ones_not_at_all(read, capsys):
    more = {"note": "checked", "context": "town", "question_en": "What?", "value_c": "", "url": ""}
    assert passages(read([row | more for row in ROWS])) == passages(read(ROWS))
    (note,) = capsys.readouterr().err.splitlines()
    assert note.endswith("facts.csv has columns that are not read: 'note', 'context', 'question_en'.")


def formatted(path, value, number_format, column="E"):
    rows = with_values(value, "none yet", kind="text", note=value)
    if column != "E":
        rows = [row | {"value_a": "640"} for row in rows]
    book = openpyxl.load_workbook(save(path, rows))
    for cell in book.active[column][1:]:
        cell.number_format = number_format
    book.save(path)
    return conflicts_of(path).conflicts[0].wordings["eng"].written[0]


@pytest.mark.parametrize(
    ("value", "number_format", "text"),
    [
        (1847, "00000", "01847"),
        (19.9, "0.00", "19.90"),
        (2 / 3, "0.00", "0.67"),
        (2.5, "0", "3"),
        (2.5, "0.0##", "2.5"),
        (0.5, "0.000", "0.500"),
        (1.5, "0.000", "1.5"),
        (-1500, "#,##0", "-1500"),
        (-1500, "#,##0_);[Red](#,##0)", "(1500)"),
        (0.125, "0.0%", "12.5%"),
        (12, '0" km"', "12 km"),
        (12, 'General" %"', "12 %"),
        (19.9, "#,##0.00\\ [$€-407]", "19.90 €"),
        (19.9, '_("$"* #,##0.00_);_("$"* \\(#,##0.00\\);_("$"* "-"??_);_(@_)', "$19.90"),
        (time(7, 30), "h:mm", "07:30"),
        (time(7, 30), "hh:mm:ss", "07:30:00"),
        (time(19, 30), "[$-409]h:mm\\ AM/PM;@", "7:30 PM"),
        (time(0, 7, 30), "mm:ss", "07:30"),
        (timedelta(hours=36, minutes=5), "[h]:mm", "36:05"),
        (MOMENT, "dd.mm.yyyy", "2019-03-04"),
        (MOMENT, "m/d/yy h:mm", "2019-03-04 19:30"),
        (MOMENT, "h:mm", "19:30"),
        (MOMENT, "yyyy", "2019"),
    ],
)
def test_a_cell_is_what_it_shows(tmp_path, value, number_format, text):
    assert formatted(tmp_path / "facts.xlsx", value, number_format) == text


@pytest.mark.parametrize(
    ("value", "number_format"),
    [(MOMENT, "d-mmm"), (1.5, "# ?/?"), (5551234, "000-0000"), (2500000, '0.0,,"M"'), (640, "0.00E+00")],
)
def test_a_format_that_is_not_understood_is_refused_where_its_column_is_read(tmp_path, value, number_format):
    with pytest.raises(UserError, match="line 2: what the cell E2 shows cannot be told"):
        formatted(tmp_path / "facts.xlsx", value, number_format)
    assert formatted(tmp_path / "facts.xlsx", value, number_format, column="H") == "640"


@pytest.mark.parametrize("values", [("null", "NaN"), ("NULL", "zero"), ("None", "nan"), ("no", "some")])
def test_a_word_for_nothing_may_be_a_value(read, values):
    assert read(with_values(*values, conflict="null")).conflicts[0].plain == values


@pytest.mark.parametrize("values", [("3.1", "3.10"), ("3", "3.0")])
def test_versions_that_are_one_number_need_the_kind_text(read, values):
    with pytest.raises(UserError, match=r"both values are.*`kind: text`"):
        read(with_values(*values))
    assert read(with_values(*values, kind="text")).conflicts[0].plain == values


def test_versions_are_scored_apart(read):
    given = read(with_values("3.1", "3.10", kind="text"))
    scorer = Scorer(given.values["ferry"], (), ["eng"], given.conflicts[0].wordings, "eng")
    assert [scorer.outcome(f"Release {one}.", "3.1", "3.10") for one in ("3.1", "3.10")] == ["x1", "x2"]


@pytest.mark.parametrize(
    "rows",
    [
        [("eng", "1,500", "1,800"), ("deu", "1.800", "1.500")],
        [("eng", "2019-03-04", "2020-05-06"), ("deu", "6. Mai 2020", "4. März 2019")],
        [("eng", "12 km", "15 km"), ("rus", "15 км", "12 км")],
        [("eng", "7:30", "9:30"), ("deu", "09:30 Uhr", "07:30 Uhr")],
        [("eng", "gate B12", "gate B15"), ("deu", "Flugsteig B15", "Flugsteig B12")],
        [("eng", "Tarnova", "Velich"), ("deu", "VELICH", "TARNOVA")],
        [("eng", "Tarnova", "Velich"), ("rus", "Велич", "Тарнова")],
        [("eng", "Izmir", "Vienna"), ("tur", "Beç", "İZMİR")],
        [("eng", "granite|granit", "copper"), ("rus", "медь", "гранит")],
        [("eng", "oak", "beech"), ("deu", "Eiche", "Buche"), ("nld", "beuk|Buche", "eik")],
        [("eng", "iron", "mist"), ("deu", "Eisen", "Nebel"), ("nld", "nevel", "eizen")],
    ],
)
def test_swapped_values_that_the_table_shows_are_refused_by_name(read, rows):
    with pytest.raises(UserError, match=r"facts\.csv, line \d: in 'roof', .*same order in every row"):
        read([roof(*row) for row in rows])


@pytest.mark.parametrize(
    "rows",
    [
        [("eng", "03/04/2019|2019-03-04", "04/03/2019|2019-04-03"), ("deu", "04.03.2019", "03.04.2019")],
        [("eng", "12 km", "15 km"), ("rus", "12 км", "15 км")],
        [("eng", "net", "sod"), ("rus", "сеть", "нет")],
    ],
)
def test_values_that_only_look_swapped(read, rows):
    assert len(read([roof(*row) for row in rows]).conflicts) == 1


def test_too_many_queries_are_refused_before_the_values_are_read(read, monkeypatch):
    rows = [row | {"conflict": name, "group": "g"} for name in "abc" for row in (FERRY_EN, FERRY_DE)]
    monkeypatch.setattr(design, "_MOST_QUERIES_PER_MODEL", 24)
    assert len(read(rows[:4]).conflicts) == 2
    monkeypatch.setattr(TableSource, "read", lambda *_: pytest.fail("the values were read"))
    with pytest.raises(UserError, match="With 3 conflicts, the study has 36 queries"):
        read(rows)


def test_a_limit_counts_towards_the_queries(tmp_path, monkeypatch):
    monkeypatch.setattr(design, "_MOST_QUERIES_PER_MODEL", 12)
    path = save(tmp_path / "facts.csv", ROWS)
    assert len(conflicts_of({"path": path, "limit": 1}, languages=["deu", "eng"]).conflicts) == 1
