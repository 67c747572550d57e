import gzip
import io
import json
import os
import re

import openpyxl
import polars as pl
import pytest
import pyzstd
from hypothesis import given
from hypothesis import strategies as st

from crossneedle.domain.errors import UserError
from crossneedle.io import table_formats, tables
from crossneedle.io.numbers import whole_number
from crossneedle.io.tables import read_table
from crossneedle.io.text import MAX_BYTES, read_text
from support.saved_forms import delimited, workbook


@pytest.fixture
def file(tmp_path):
    def write(content):
        path = tmp_path / "file"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return write


def cells(path):
    table = read_table(path, [("model", "l1_wins"), ("winner", "wins")], ["origin"])
    return [(row.line, row.cells) for row in table.rows]


@pytest.mark.parametrize(
    "value",
    [
        25000,
        25000.0,
        "25000",
        " 25,000 ",
        "25 000",
        "25\u00a0000",
        "25'000",
        "25000.0",
        "25,000.00",
        "025000",
        "2.5E+04",
        "２５０００",
    ],
)
def test_whole_number(value):
    assert whole_number(value) == 25000


@pytest.mark.parametrize(
    "value", ["", None, True, 2.5, "2,5", "25.000", "1,00,0", "25k", "nan", float("inf"), "9" * 5000, [1]]
)
def test_what_is_not_a_whole_number(value):
    with pytest.raises(ValueError, match=r"not a whole number|ambiguous"):
        whole_number(value)


@given(st.integers(0, 10**12), st.sampled_from([",", " ", "\u202f", "_", ""]))
def test_any_grouped_number(number, separator):
    assert whole_number(f"{number:,}".replace(",", separator)) == number


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"PK\x03\x04...", "Office document"),
        (b"{\\rtf1 hello}", "rich text"),
        (bytes(range(256)), "not valid UTF-8"),
        (b"one\ntwo\x00three", "line 2: this is not plain text"),
        (b"One, two. Three\x00 four, five.", "line 1: .*U\\+0000"),
        ("One, two.".encode("utf-16-le"), "UTF-8"),
        ("Grüße\nschön".encode() + b" \xe4", "line 2: this is not valid UTF-8"),
        (b"\xff\xfea\x00b", "not valid UTF-16"),
        (b"one\n\xe4\xf6", "line 2: this is not valid UTF-8"),
    ],
)
def test_what_is_not_text(file, content, message):
    with pytest.raises(UserError, match=message):
        read_text(file(content))


def test_files_that_cannot_be_read(tmp_path, file):
    os.truncate(huge := file(""), MAX_BYTES + 1)
    os.mkfifo(pipe := tmp_path / "pipe")
    causes = {
        tmp_path / "absent": "does not exist",
        tmp_path: "is a folder",
        huge: "limit",
        pipe: "regular file",
    }
    for path, cause in causes.items():
        with pytest.raises(UserError, match=cause):
            read_text(path)


def test_rows_know_their_lines(file):
    text = 'Title\n\nL1 Wins,Model,note\n1,"a\nb",x\n\n"25,000",c\nL1 Wins,Model,note\n'
    assert cells(file(text)) == [
        (4, {"l1_wins": "1", "model": "a b"}),
        (7, {"l1_wins": "25,000", "model": "c"}),
    ]
    assert cells(file(workbook([[], ["", "winner", "wins"], [], ["", "deu", "3"]]))) == [
        (4, {"winner": "deu", "wins": "3"})
    ]


def test_a_quote_within_a_cell_is_text(file):
    assert cells(file('winner\twins\n"The" one\t2\n')) == [(2, {"winner": '"The" one', "wins": "2"})]
    assert cells(file('winner,wins\n5" disk,1\n "a, b" , "2"\n3" disk,3')) == [
        (2, {"winner": '5" disk', "wins": "1"}),
        (3, {"winner": "a, b", "wins": "2"}),
        (4, {"winner": '3" disk', "wins": "3"}),
    ]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "has no header"),
        ("x\nwinner;wns\n", "line 2: the header lacks wins"),
        ("winner,wins,orign\na,1,east", "'orign' would not be read. Did you mean 'origin'?"),
        ("winner,wins,Wins\n", "two columns 'wins'"),
        ("winner,wins\na,25,000\n", "line 2: the row has more cells"),
        ('winner,wins\n"a,1\nb,2\n', "line 2: a quote is not closed"),
        ('winner,wins\n"a,1\nb",2\n', "line 2: a quote here takes in"),
        ("winner,wins\na,1\nwins,winner\n2,b", "line 3: a second table"),
        (workbook([["winner", "wins"]], [["winner", "wins"]]), "each of the sheets"),
        (b"PK\x03\x04 torn", "not a table that can be read"),
        (b"PAR1 torn", "not a table that can be read"),
        (gzip.compress(b"winner,wins\n" + b"a,1\n" * 99)[:-9], "not a table that can be read"),
        (pyzstd.compress(b"winner,wins\n" + b"a,1\n" * 99)[:-3], "not a table that can be read"),
        ('{"winner": "a", "wins": 1}\n{"winner": "b", "wi', "line 2: this cannot be read"),
        ('{"winner": "a", "wins": 1}{"winner": "b", "wins": 1}', "line 1: this cannot be read"),
        ('{"winner": "a", "wins": 1}\n[1, 2]', "line 2: this cannot be read (it is no object)"),
        ('{"winner": "a", "wins": 1, "wins": 2}', "a key stands twice"),
        ('{"winner": "\\ud83d", "wins": 1}', "line 1: this cannot be read"),
        ('{"winner": "a", "wns": 1}', "the header lacks wins"),
    ],
    ids=lambda value: value[:20] if isinstance(value, str) else "binary",
)
def test_table_faults(file, content, message):
    with pytest.raises(UserError, match=re.escape(message)):
        cells(file(content))


def test_a_stray_cell_far_out_is_refused(file):
    book = openpyxl.Workbook()
    book.active["A1"] = book.active["XFD1048576"] = "x"
    book.save(path := file(""))
    with pytest.raises(UserError, match="column XFD and row 1048576"):
        cells(path)


def test_a_table_copied_from_markdown(file):
    text = "```\n| winner | wins |\n|---|--:|\n| deu | 3 |\n```\n"
    assert cells(file(text)) == [(4, {"winner": "deu", "wins": "3"})]


def test_table_limits(file, monkeypatch):
    monkeypatch.setattr(tables, "MAX_ROWS", 2)
    monkeypatch.setattr(table_formats, "MAX_TABLE_BYTES", 100)
    for content in ("winner,wins\n" + "a,1\n" * 3, gzip.compress(b"winner,wins" + b" " * 100)):
        with pytest.raises(UserError, match="which is the limit"):
            cells(file(content))


PASSAGES = [
    {
        "language": "no",
        "text": '"Ja", sa hun;\n\nså,  a|b\tc, \\ {value}.',
        "values": ["1.500", 'a "b" \\ é\n'],
    },
    {"language": "cmn", "text": "很长的文章。" * 30_000, "values": []},
]


def as_rows(records):
    as_text = [{**one, "values": json.dumps(one["values"], ensure_ascii=False)} for one in records]
    return [list(records[0]), *(list(one.values()) for one in as_text)]


def parquet(records):
    pl.DataFrame(records).write_parquet(saved := io.BytesIO())
    return saved.getvalue()


FORMATS = {
    "csv": lambda records: delimited(as_rows(records), ",").encode(),
    "tsv in utf-16": lambda records: delimited(as_rows(records)).replace("\n", "\r\n").encode("utf-16"),
    "json lines": lambda records: "".join(json.dumps(one) + "\r\n" for one in records).encode("utf-8-sig"),
    "parquet": parquet,
}


@pytest.mark.parametrize("pack", [bytes, gzip.compress, pyzstd.compress], ids=["plain", "gzip", "zstd"])
@pytest.mark.parametrize("form", FORMATS)
def test_passages_come_back_whole(file, form, pack):
    path = file(pack(FORMATS[form](PASSAGES)))
    rows = read_table(path, [("language", "text", "values")], texts=["text", "values"]).rows
    assert [row.cells | {"values": json.loads(row.cells["values"])} for row in rows] == PASSAGES


@given(st.lists(st.lists(st.text('a1 ",;|\t\né'), min_size=2, max_size=2)), st.sampled_from("\t,;|"))
def test_any_cells_that_a_csv_writer_wrote(tmp_path_factory, rows, delimiter):
    path = tmp_path_factory.getbasetemp() / "any.csv"
    path.write_text(delimited([["x", "y"], *rows], delimiter), encoding="utf-8")
    read = [list(row.cells.values()) for row in read_table(path, ["xy"], texts="xy").rows]
    assert read == [[cell.strip() for cell in row] for row in rows if "".join(row).strip()]


def test_json_lines_keep_their_numbers_and_lines(file):
    text = '{"winner": "a\u2028b", "wins": 1500}\n\n{"wins": 1.5, "winner": null, "origin": ["x"]}'
    assert cells(file(text)) == [
        (1, {"winner": "a b", "wins": "1500", "origin": ""}),
        (3, {"winner": "", "wins": "1.5", "origin": '["x"]'}),
    ]


@pytest.mark.parametrize(
    "response", [{"Antwort": "Fähre 北京", "p": 0.5, "n": [1, None, True]}, ["медь", 1.5], 1500, 1.5]
)
def test_a_response_that_is_no_string_becomes_unescaped_json(file, response):
    path = file(json.dumps({"query_id": "q", "response": response}))
    (row,) = read_table(path, [("query_id", "response")], texts=["response"]).rows
    assert row.cells["response"] == json.dumps(response, ensure_ascii=False)
