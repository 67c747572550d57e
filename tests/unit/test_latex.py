import re
import shutil
import subprocess

import polars as pl
import pytest

from crossneedle.analysis.assemble import write_tables
from crossneedle.analysis.schemas import COLUMNS
from crossneedle.analysis.tsv import from_rows, read_result, write_result
from crossneedle.domain.evidence import LAYOUTS
from crossneedle.io.files import RESOURCES
from crossneedle.report.blocks import Table, TableRow
from crossneedle.report.files import latex_files
from crossneedle.report.latex.document import write_latex
from crossneedle.report.latex.escape import escape
from crossneedle.report.latex.typeset import typeset
from support.answers import against, biased, overflowing, queries

PUBLISHED = [
    RESOURCES / "published" / f"{name}.tsv"
    for name in ("wins", "outcomes", "control_retrieval", "win_percent_by_prompt")
]
AWKWARD = "[1] 50% a_b \\input{x} #$&^~<>|`'\" --,,\n\tНет 模型 é ą 🙂"
MANY = """arb ben bul cmn deu ell eng fra heb hin ind jpn
kor pol por rus spa srp-Cyrl srp-Latn swa swe tur ukr vie"""
FITTED = {
    "size": 1000,
    "prompt": "name_only",
    "name_script": "latin",
    "conflicts_per_haystack": 1,
    "estimate": "fitted",
    "median": -1.5,
    "ci_low": -2.5,
    "ci_high": -0.001,
    "p_positive": 0.02,
    "origin": "east",
    "difference": False,
    "one_sided": False,
    "spread_identified": True,
    "summed": False,
    "confounded": False,
    "simulated": False,
    "passed": True,
}
NOT_FITTED = dict.fromkeys(("median", "ci_low", "ci_high", "p_positive", "passed", "spread_identified"))


def write_estimates(results, *changes):
    """Made-up estimates, to be typeset."""
    for table in ("posteriors/bias.tsv", "posteriors/bias_by_origin.tsv"):
        write_result(results, table, from_rows([FITTED | change for change in changes], COLUMNS[table]))


def write_run(results, answers):
    answers.write_parquet(results / "answers")
    write_tables(results, results / "answers", [], seed=1, unit=LAYOUTS)


def text_of(results, name):
    return (results / "latex" / f"{name}-name_only-latin.tex").read_text(encoding="utf-8")


@pytest.fixture
def published(tmp_path):
    write_tables(tmp_path, None, PUBLISHED, seed=1, unit=LAYOUTS)
    write_latex(tmp_path, LAYOUTS)
    return tmp_path


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("50% a_b & {c}", r"50\% a\_b \& \{c\}"),
        ("\\input", r"\textbackslash{}input"),
        ("[a]\n\n\tb\x00", "{[}a{]} b"),
        ("a--b", r"a-\kern0pt{}-b"),
        ("Tu\u0308rk", "Türk"),
        ("Нет", r"{\ifdefined\Umathcode Нет\else Net\fi}"),
        ("％", r"{\ifdefined\Umathcode ％\else \%\fi}"),
    ],
)
def test_text_is_escaped(text, expected):
    assert escape(text) == expected


def test_the_published_counts_give_the_papers_rows_and_marks(published):
    wins = text_of(published, "paper-wins-25000").partition("gemma-3-27b-it")[2]
    plain = re.sub(r"\\textcolor\{gray\}\{(\d+)\}", r"(\1)", wins)
    plain = re.sub(r"\{\\bfseries\\boldmath (\d+)\}", r"*\1", plain)
    assert r"cmn & -- & (20) & *35 & *64 & (23) & 142 \\" in plain
    assert r"rus & 5 & (13) & 7 & -- & 12 & 37 \\" in plain
    assert r"gemma-3-27b-it & 14 & 0 & 2386 & 0 & 178 & 2222 \\" in text_of(published, "outcomes-bilingual")
    percents = text_of(published, "win-percent-by-prompt-25000")
    assert r"cmn & {\bfseries\boldmath 92} & 85 & 76 & 60 & 88 & 80 \\" in percents
    assert "are not tested" in percents
    assert r"deu & 12 & 12 & 12 & 6 & 0 \\" in text_of(published, "control-retrieval-25000")


def test_only_the_papers_counterparts_have_its_marks(tmp_path):
    # One answer in five prompt languages, which the paper's test counts five times.
    write_run(tmp_path, biased(queries(), against("rus", 3), 1, per_haystack=True))
    write_latex(tmp_path, LAYOUTS)
    claims = read_result(tmp_path, "tables/claims.tsv").filter(model="reader", claimed=True)
    ours, papers = (text_of(tmp_path, name) for name in ("wins-1000", "paper-wins-1000"))
    bold = re.findall(r"boldmath (\d+)", ours)
    assert sorted(map(int, bold)) == sorted(max(row) for row in claims.select("l1_wins", "l2_wins").rows())
    assert 0 < len(bold) < papers.count("boldmath")
    assert "gray" not in ours
    assert "pooled" not in text_of(tmp_path, "claims-1000")
    for table in (papers, text_of(tmp_path, "win-percent-by-prompt-1000")):
        assert "The marks are the paper's, and are no claims" in table


def test_estimates_carry_their_warnings(tmp_path):
    write_tables(tmp_path, None, PUBLISHED[1:2], seed=1, unit=LAYOUTS)
    write_estimates(
        tmp_path,
        {"l1": "cmn", "l2": "deu"},
        {"l1": "cmn", "l2": "eng", "passed": False, "p_positive": 0.001, "simulated": True},
        {"l1": "deu", "l2": "eng", "one_sided": True, "confounded": True, "p_positive": 0.2},
        {"l1": "rus", "l2": "tur", "estimate": "unbounded", "direction": "tur", **NOT_FITTED},
        {"l1": "eng", "l2": "rus", "estimate": "no_wins", **NOT_FITTED},
    )
    write_latex(tmp_path, LAYOUTS)
    overall, east = text_of(tmp_path, "bias-1000"), text_of(tmp_path, "bias-by-origin-east-1000")
    assert r"German over Chinese & 1.50 & 0.00 to 2.50 & 0.980 &" in overall
    assert "English over Chinese$^{!}$" in overall
    assert "English over German$^{co}$" in overall
    assert r"Turkish over Russian & unbounded &" in overall
    assert r"English over Russian & no wins &" in overall
    assert r"cmn &  & $-$1.5 & {\bfseries\boldmath $-$1.5$^{!}$} &" in east
    assert r"\textcolor{gray}{1.5$^{co}$}" in east
    assert r"rus &  &  & -- &  & $-$$\infty$ \\" in east
    for table in (overall, east):
        assert "failed its convergence checks" in table


def test_every_table_says_which_models_are_simulated(tmp_path):
    answers = biased(queries({"a": None, "b": None}), against("rus", 3), 1)
    studies = {
        "Simulated: no real model was asked.": answers,
        "Simulated in this study: a.": answers.with_columns(simulated=pl.col("model") == "a"),
    }
    for note, rows in studies.items():
        write_run(tmp_path, rows)
        write_latex(tmp_path, LAYOUTS)
        for file in read_result(tmp_path, "latex/index.tsv")["file"]:
            assert note in (tmp_path / "latex" / file).read_text(encoding="utf-8"), file
    assert "a (simulated)" in text_of(tmp_path, "wins-1000")


def test_the_open_prompt_has_its_table_of_all_conflicting_haystacks(tmp_path):
    write_run(tmp_path, biased(queries(), against("rus", 1), 1).with_columns(prompt=pl.lit("open")))
    write_latex(tmp_path, LAYOUTS)
    (file,) = read_result(tmp_path, "latex/index.tsv").filter(paper_tables="13")["file"]
    assert r"reader & 0 & 0 & 3000 \\" in (tmp_path / "latex" / file).read_text()


def test_stale_tables_go_and_the_users_own_files_stay(published):
    (published / "latex" / "mine.tex").write_text("Mine.")
    lost = published / "latex" / "wins-1000-name_only-latin.tex"
    lost.unlink()
    assert latex_files(str(published))[2:] == [str(lost)]
    write_tables(published, None, PUBLISHED[2:3], seed=1, unit=LAYOUTS)
    write_latex(published, LAYOUTS, awaited=[lost])
    left = {path.stem for path in (published / "latex").glob("*.tex")}
    assert left == {"all", "mine", "models", "control-retrieval-25000-name_only-latin", lost.stem}
    assert "tabular" not in lost.read_text()


def awkward_study(results):
    models = {AWKWARD: AWKWARD} | {f"a-model-with-a-long-name-{index}": None for index in range(11)}
    rows = queries(models, sizes=(1000, 2500, 5000, 25000), prompt_languages=("eng",))
    answers = overflowing(biased(rows, against("rus", 6), 1), pl.col("size") == 25000)
    write_run(results, answers.with_columns(prompt=pl.lit(f"../{AWKWARD}")))
    write_estimates(results, {"l1": "deu", "l2": "eng", "origin": AWKWARD, "passed": False})


def study_of_24_languages(results):
    languages = MANY.split()
    rows = queries({"a": None, "b": None}, languages=languages, prompt_languages=("deu", "eng"))
    write_run(results, biased(rows, against("rus", 6), 1))
    write_estimates(results, *({"l1": a, "l2": b} for a in languages for b in languages if a < b))


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex on the PATH")
@pytest.mark.parametrize("write_study", [awkward_study, study_of_24_languages])
def test_every_table_compiles_and_fits_the_page(tmp_path, write_study):
    write_study(tmp_path)
    write_latex(tmp_path, LAYOUTS)
    command = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", "-no-shell-escape", "all.tex"]
    done = subprocess.run(command, cwd=tmp_path / "latex", capture_output=True, text=True, errors="replace")
    assert done.returncode == 0, done.stdout[-2000:]
    assert not re.findall("Overfull.*|Float too large.*|multiply defined", done.stdout)
    labels = read_result(tmp_path, "latex/index.tsv")["label"]
    assert sorted(re.findall(r"\\newlabel\{(.*?)\}", (tmp_path / "latex" / "all.aux").read_text())) == sorted(
        labels
    )


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex on the PATH")
def test_a_table_with_a_heading_for_each_model_is_as_wide_as_its_rows(tmp_path):
    """Otherwise it runs off the page, and LaTeX does not complain."""
    rows = [TableRow(["m", "wide " * 10, "1"])] * 2
    tabular = re.search(
        r"(?s)\\begin\{tabular.*end\{tabular\}", typeset(Table("T", ["Model", "A", "B>"], rows), "", "")
    )[0]
    measure = rf"\sbox0{{{tabular}}}\typeout{{width \the\wd0}}"
    (tmp_path / "a.tex").write_text(
        rf"\documentclass{{article}}\usepackage{{booktabs}}\begin{{document}}{measure}\end{{document}}"
    )
    done = subprocess.run(
        ["pdflatex", "-halt-on-error", "a.tex"], cwd=tmp_path, capture_output=True, text=True
    )
    assert float(re.search(r"width (\S+)pt", done.stdout)[1]) > 200
