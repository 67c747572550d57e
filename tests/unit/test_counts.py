import gzip
import io
import unicodedata

import openpyxl
import polars as pl
import pytest

from crossneedle.analysis.assemble import build_tables
from crossneedle.analysis.counts import check_counts, planned_tables
from crossneedle.analysis.schemas import tables_in
from crossneedle.domain.errors import UserError
from crossneedle.domain.evidence import LAYOUTS

WINS = """\
model\tsize\twinner\tloser\twins\torigin
Modèle réduit\t25000\tdeu\teng\t12\tFrançais
Modèle réduit\t25000\teng\tdeu\t1300\tFrançais
"""
CELLS = """\
model\tsize\tprompt_language\tl1\tl2\tl1_wins\tl2_wins\torigin
Modèle réduit\t25000\tdeu\tdeu\teng\t10\t0\tFrançais
Modèle réduit\t25000\teng\teng\tdeu\t1300\t2\tFrançais
"""


def workbook(text):
    book, saved = openpyxl.Workbook(), io.BytesIO()
    book.active.append(["Our counts"])
    for line in text.splitlines():
        book.active.append([int(cell) if cell.isdigit() else cell for cell in line.split("\t")])
    book.save(saved)
    return saved.getvalue()


def frame(text):
    return pl.read_csv(text.encode(), separator="\t")


def parquet(text):
    frame(text).write_parquet(saved := io.BytesIO())
    return saved.getvalue()


def with_header(change):
    return lambda text: change(text.partition("\n")[0]) + "\n" + text.partition("\n")[2]


SAVED_FORMS = {
    "clean": lambda text: text,
    "byte-order mark": lambda text: text.encode("utf-8-sig"),
    "UTF-16": lambda text: text.encode("utf-16"),
    "CRLF": lambda text: text.replace("\n", "\r\n"),
    "decomposed accents": lambda text: unicodedata.normalize("NFD", text),
    "commas": lambda text: text.replace("\t", ","),
    "semicolons": lambda text: text.replace("\t", ";"),
    "header in capitals": with_header(str.upper),
    "header with spaces": with_header(lambda header: header.replace("_", " ").title()),
    "other order": lambda text: "\n".join("\t".join(line.split("\t")[::-1]) for line in text.splitlines()),
    "title": lambda text: f"Wins, by model\n\n{text}",
    "empty rows": lambda text: text.replace("\n", "\n\t\t\n\n"),
    "25,000": lambda text: text.replace("25000", "25,000").replace("1300", "1,300"),
    "25 000": lambda text: text.replace("25000", "25 000"),
    "quoted 25,000": lambda text: text.replace("\t", ",").replace("25000", '"25,000"'),
    "language names": lambda text: text.replace("\tdeu", "\tGerman").replace("\teng", "\tEN"),
    "other tags": lambda text: text.replace("\tdeu", "\tger", 1).replace("\teng", "\ten", 1),
    "xlsx": workbook,
    "Parquet": parquet,
    "JSON lines, packed": lambda text: gzip.compress(frame(text).write_ndjson().encode()),
}


def save(folder, *contents):
    paths = [folder / f"counts{index}.tsv" for index in range(len(contents))]
    for path, content in zip(paths, contents, strict=True):
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return paths


@pytest.mark.parametrize("form", SAVED_FORMS)
@pytest.mark.parametrize("text", [WINS, CELLS], ids=["wins", "cells"])
def test_every_saved_form_gives_the_same_wins(tmp_path, text, form):
    (path,) = save(tmp_path, SAVED_FORMS[form](text))
    path = path.rename(path.with_suffix(".xlsx")) if form == "xlsx" else path
    wins = build_tables(None, check_counts([path], []), seed=1, unit=LAYOUTS)["tables/wins.tsv"]
    assert wins.select("model", "size", "prompt", "name_script", "origin", "winner", "wins").rows() == [
        ("Modèle réduit", 25000, "name_only", "latin", "Français", "deu", 12),
        ("Modèle réduit", 25000, "name_only", "latin", "Français", "eng", 1300),
    ]


W = "model,size,winner,loser,wins"
C = "model,size,prompt_language,l1,l2,l1_wins,l2_wins"
P = "model,size,language,prompt_language,percent"
BAD = [
    (f"{W}|a,1,de,en,3|a,1,en,de,-1", 3, "wins: this should be greater than or equal to 0, not '-1'"),
    (f"{W}|a,1,de,en,2.5", 2, "not a whole number"),
    (f"{W}|a,1,de,en,many", 2, "not a whole number"),
    (f"{W}|a,1,de,en,99999999999", 2, "wins: this should be less than or equal to 10000000"),
    (f"{W}|a,1,de,en,", 2, "wins is empty"),
    (f"{W}|,1,de,en,1", 2, "model is empty"),
    (f"{W}|Total,1,,,9", 2, "winner, loser are empty"),
    (f"{W}|a,0,de,en,1", 2, "size: this should be greater than or equal to 1"),
    (f"{W}|a,25.000,de,en,1", 2, "ambiguous"),
    (f"{W}|a,1,de,German,1", 2, "deu is set against itself"),
    (f"{C}|a,1,en,de,de,1,1", 2, "deu is set against itself"),
    (f"{W}|a,1,de,Elvishh,1", 2, "Elvishh"),
    (f"{W}|a,1,de,en,1||a,1,deu,eng,1", 4, "repeats .*line 2"),
    (f"{C}|a,1,en,de,en,1,2|a,1,en,en,de,2,1", 3, "repeats .*line 2"),
    (f"{W}|a,1,en,de,1", 2, "no row gives the wins of deu over eng"),
    (f"{W}|Pooled,1,de,en,1", 2, "all models together"),
    (f"{W}|a,1,de,en,1|A,1,en,de,1", 3, "Write it one way"),
    (f"{W},origin|a,1,de,en,1,east|a,1,en,de,1,west", 3, "origin of 'a'"),
    (f"{W},simulated|a,1,de,en,1,maybe", 2, "simulated: this should be true or false, not 'maybe'"),
    (f"{W},pairs|a,1,de,en,9,10|a,1,en,de,2,10", 2, "more than pairs"),
    (f"{W},prompt_languages|a,1,de,en,9,1|a,1,en,de,2,2", 3, "prompt_languages differs"),
    ("model,size,winner,loser|a,1,de,en", 1, "lacks wins"),
    ("model,size,prompt_language,language,retrieved,asked|a,1,de,de,13,12", 2, "more than asked"),
    ("model,size,haystacks,both,none,one|a,1,mixed,0,0,1", 2, "should be 'bilingual' or 'monolingual'"),
    (f"{P}|a,1,de,de,101", 2, "percent: this should be less than or equal to 100"),
    (f"{P}|a,1,de,de,nan", 2, "percent: .*not 'nan'"),
    (f"{W}|a,1,de,Elvishh,x", 2, "loser: .*Elvishh.* wins: 'x' is not a whole number"),
    (f"{P}|a,1,de,de,0.92|a,1,en,de,0.08", 2, "Write 92"),
]


@pytest.mark.parametrize(("text", "line", "cause"), BAD)
def test_bad_counts_are_refused_by_file_and_line(tmp_path, text, line, cause):
    with pytest.raises(UserError, match=rf"counts0\.tsv, line {line}: .*{cause}"):
        check_counts(save(tmp_path, text.replace("|", "\n")), [])


@pytest.mark.parametrize(
    "files", [(WINS, WINS), (CELLS, WINS), (CELLS, f"{P}\nModèle réduit,25000,de,de,50")]
)
def test_what_two_files_both_count_is_refused(tmp_path, files):
    with pytest.raises(UserError, match=r"counts1\.tsv, line 2: .*repeats.*counts0\.tsv, line \d"):
        check_counts(save(tmp_path, *files), [])


def test_a_file_without_rows_is_refused(tmp_path):
    with pytest.raises(UserError, match="has a header and no counts"):
        check_counts(save(tmp_path, W), [])


def test_a_model_that_is_both_imported_and_run_is_refused(tmp_path):
    with pytest.raises(UserError, match=r"counts0\.tsv, line 2: .*count twice"):
        check_counts(save(tmp_path, WINS), ["other", "modèle réduit"])


def test_cells_fill_more_tables_than_wins_and_a_run_has_them_all(tmp_path):
    wins, cells = save(tmp_path, WINS, CELLS)
    assert set(planned_tables([cells], [])) - set(planned_tables([wins], [])) == {
        "tables/cells.tsv",
        "tables/win_percent_by_prompt.tsv",
    }
    assert set(planned_tables([wins], ["other"])) == set(tables_in("tables"))


def test_cells_give_their_own_number_of_prompt_languages_and_show_a_confound(tmp_path):
    counts = check_counts(save(tmp_path, f"{C}\na,1,en,en,de,20,0\na,1,en,de,ru,20,0"), [])
    claims = build_tables(None, counts, seed=1, unit=LAYOUTS)["tables/claims.tsv"]
    assert claims.select("l2", "net_wins", "confounded", "claimed").rows() == [
        ("eng", -20, True, False),
        ("rus", 20, False, True),
    ]
    assert claims["p_adjusted"].to_list() == pytest.approx([2 * 2 / 2**20] * 2)
