"""One small simulated study, from its config to its report, in a browser and under audit."""

import hashlib
import json
import re
import shlex
import shutil
import threading
import zipfile
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, HTTPServer

import polars as pl
import pytest
from markupsafe import escape

from crossneedle.analysis.tsv import read_result
from crossneedle.design.study import Design
from crossneedle.domain.errors import UserError
from crossneedle.report.evidence import Evidence
from crossneedle.report.page import report_html
from crossneedle.report.reading import Reading
from crossneedle.report.topics import explorer
from crossneedle.report.words import percent
from crossneedle.runner.audit import audit
from support.browser import browser
from support.studies import SMALL, Study

NAME = "<i>m</i> & $x_1$"
MARKUP = '<img src=missing.png onerror="console.error(1)"></p><script>console.error(2)</script>\x1b[2J'


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    reader = {"languages": {"eng": 6}, "none": 0.05}
    settings = SMALL | {
        "languages": ["cmn", "eng"],
        "layouts": "all",
        "sizes": [150, 200],
        "models": [NAME],
        "model_catalog": {NAME: {"backend": "simulated", "reader": reader}},
    }
    study = Study(tmp_path_factory.mktemp("report"), settings)
    study.printed = study.run("report")
    return study


@pytest.fixture(scope="module")
def evidence(study):
    files = ("provenance.json", "answers.parquet", "work/design.json")
    return Evidence.load(*(study.results / name for name in files))


@pytest.fixture(scope="module")
def window(chromium, tmp_path_factory):
    with browser(chromium, tmp_path_factory.mktemp("profile")) as window:
        yield window


def open_all(window):
    window.evaluate("document.querySelectorAll('details').forEach(each => each.open = true)")
    window.settle()


def page_with(evidence, **changes):
    return report_html(Reading(replace(evidence, run=replace(evidence.run, **changes))))


def test_a_run_ends_with_its_summary_and_leaves_its_figures(study):
    summary = (study.results / "summary.txt").read_text(encoding="utf-8")
    assert summary in study.printed
    assert f"{NAME} believes English over Chinese." in summary
    assert "Read results/study/report.html" in summary
    figures = {path.name for path in (study.results / "figures").iterdir()}
    for name in ("bias-150", "bias-200", "wins-200", "bias_by_size", "outcomes", "control_retrieval-200"):
        assert {f"{name}-name_only-latin.pdf", f"{name}-name_only-latin.png"} <= figures
    assert "needles and questions were model-written" in (study.results / "report.html").read_text("utf-8")


def test_snakemakes_own_report_has_captions_and_categories(study):
    study.run("--report", "archive.zip")
    with zipfile.ZipFile(study.folder / "archive.zip") as archive:
        held = {name.rpartition("/")[2] for name in archive.namelist()}
        page = archive.read("archive/report.html").decode()
    assert {"claims.tsv", "bias.tsv", "summary.txt", "wins-150-name_only-latin.png"} <= held
    entries, categories = (
        json.JSONDecoder().raw_decode(page, page.index(f"var {name} = {{") + len(f"var {name} = "))[0]
        for name in ("results", "categories")
    )
    assert set(categories) == {"Report", "Figures", "Tables", "Posteriors"}
    assert all(entry["caption"] and "system-message" not in entry["caption"] for entry in entries.values())


def test_the_browser_check_sees_a_request_and_an_error(window, tmp_path):
    class Missing(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_error(404)

    with HTTPServer(("127.0.0.1", 0), Missing) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}/pixel.png"
        (tmp_path / "bad.html").write_text(f"<img src='{url}'><script>console.error('oops')</script>")
        window.open(tmp_path / "bad.html")
        server.shutdown()
    assert url in window.requests()
    assert any("oops" in message for message in window.console())


def test_the_first_screen_gives_the_answer_its_figure_and_how_sure_it_is(window, study):
    window.resize(1280)
    window.open(study.results / "report.html")
    claim = read_result(study.results, "tables/claims.tsv").filter(size=200, model=NAME).row(0, named=True)
    assert window.texts("h1") == [f"When sources disagree, {NAME} believes English over Chinese."]
    share = percent(claim["l2_followed"], claim["with_value"])
    assert f"{share} followed English" in window.texts("#answer .details")[0]
    for part in ("h1", "#answer .answer", "#answer img", "#answer .details"):
        (bottom,) = window.each(part, "getBoundingClientRect().bottom")
        assert bottom <= 800, part
    assert window.each("section", "id")[:2] == ["answer", "example"]
    assert len(window.texts("#example .passage")) == 5
    assert len(set(window.texts("#example .response b"))) == 2
    shown = window.evaluate("document.body.innerText")
    assert not re.findall("log-odds(?!, and ranks)|R-hat|Not measured|origin|margin", shown)


def test_the_report_opens_offline_and_shows_markup_as_text(window, evidence, tmp_path):
    answers = evidence.run.answers.with_columns(response=pl.lit(MARKUP) + " " + pl.col("response"))
    (tmp_path / "report.html").write_text(page_with(evidence, answers=answers), encoding="utf-8")
    window.open(tmp_path / "report.html")
    open_all(window)

    assert window.evaluate("document.querySelectorAll('script, i, img:not(figure img)').length") == 2
    for section in ("example", "unmatched", "explorer"):
        assert MARKUP.replace("\x1b", r"\x1b") in window.texts(f"#{section}")[0]
        assert NAME in window.evaluate(f"document.getElementById('{section}').textContent")
    assert window.evaluate("document.images.length > 5 && [...document.images].every(i => i.naturalWidth)")
    assert window.evaluate("[...document.links].every(link => document.querySelector(link.hash))")
    for width in (360, 1280):
        window.resize(width)
        assert window.evaluate("document.documentElement.scrollWidth") <= width
    assert window.requests() == []
    assert window.console() == []


def test_the_switch_shows_one_condition_at_a_time(window, study):
    window.open(study.results / "report.html")
    for size in ("200", "150"):
        assert set(re.findall(r"-(\d+)-name_only", str(window.texts("figcaption")))) == {size}
        open_all(window)
        listed = [command.rpartition("'")[2] for command in window.texts("#found code")]
        theirs = study.answers().filter(pl.col("query_id").str.tail(16).is_in(listed))
        assert theirs["size"].to_list() == [int(size)] * 20
        window.evaluate("document.querySelector('.switch label').click()")
    assert window.requests() == window.console() == []


def test_the_filters_count_as_the_tables_do_and_a_pair_opens_to_its_own_answers(window, study):
    window.open(study.results / "report.html")
    cells = read_result(study.results, "tables/cells.tsv").filter(size=200)
    window.choose(model=NAME, languages="Chinese–English", outcome="English wins")
    assert window.texts("#count") == [f"{cells['l2_wins'].sum()} pairs in the study."]
    window.evaluate("for (let i = 0; i < 5; i++) document.getElementById('more').click()")
    assert len(window.texts(".pair")) == cells["l2_wins"].sum()
    assert window.texts("#more") == []
    open_all(window)
    answers = dict(study.answers().select("query_id", "response").rows())
    ids = [shlex.split(command)[-1] for command in window.texts("#found code")]
    assert window.texts("#found .response") == [answers[one] for one in ids]
    assert set(window.texts("#found .reply .label")) == {"Answer: follows English"}
    assert window.texts("#found .response b") == window.texts("#found .side .passage[lang=en] b")

    window.choose(outcome="", word="QUELLMAN")
    assert 0 < int(re.search(r"The word is in (\d+)", window.texts("#count")[0])[1]) < 48
    assert all("Quellman" in row for row in window.texts(".pair"))


@pytest.mark.parametrize("limit", ["MOST_PAIRS", "MOST_CHARACTERS"])
def test_a_sample_says_so_and_has_every_outcome(window, evidence, tmp_path, monkeypatch, limit):
    monkeypatch.setattr(explorer, "_BATCH", 20)
    monkeypatch.setattr(explorer, limit, 20)
    (tmp_path / "report.html").write_text(page_with(evidence), encoding="utf-8")
    window.open(tmp_path / "report.html")
    assert re.match(r"48 pairs in the study. This page holds a sample: \d+ pairs", window.texts("#count")[0])
    window.evaluate("document.getElementById('more').click()")
    assert len(window.texts(".pair")) < 20
    assert len(set(window.texts(".pair strong"))) == evidence.run.pairs.filter(size=200)["outcome"].n_unique()


def test_right_to_left_text_on_a_phone(window, tmp_path):
    rows = [
        {"conflict": f"c{number}", "language": language, "question": question, "text": text}
        | {"value_a": 600 + number, "value_b": 700 + number}
        for number in range(6)
        for language, question, text in [
            ("arb", f"كم راكبًا تحمل العبّارة {'أبجدهو'[number]}؟", "تحمل العبّارة {value} راكبًا."),
            ("heb", f"כמה נוסעים יש במעבורת {'אבגדהו'[number]}?", "במעבורת יש {value} נוסעים."),
        ]
    ]
    (tmp_path / "facts.jsonl").write_text("\n".join(map(json.dumps, rows)))
    study = Study(tmp_path, {"conflicts": "facts.jsonl", "models": ["simulated"]})
    study.run("report")
    window.resize(360)
    window.open(study.results / "report.html")
    open_all(window)
    assert window.evaluate("document.documentElement.scrollWidth") <= 360
    # The last piece of a passage that fits on one line stands to the left of its value.
    ends_on_the_left = """(passage) => {
        const rest = new Range();
        rest.selectNode(passage.lastChild);
        const value = passage.querySelector('b');
        return rest.getBoundingClientRect().right <= value.getBoundingClientRect().left + 1
    }"""
    for part in ("#example", "#found"):
        found = f"[...document.querySelectorAll('{part} .side .passage')].map({ends_on_the_left})"
        assert set(window.evaluate(found)) == {True}
    assert window.console() == []


def test_an_article_that_may_not_be_passed_on_is_neither_excerpted_nor_quoted(evidence):
    design = evidence.run.design
    private = tuple(replace(article, shareable=False) for article in design.corpus.articles)
    closed_design = Design(design.settings, replace(design.corpus, articles=private), design.experiment)
    quotation = private[0].paragraphs["eng"][0][:40]
    quoting = evidence.run.answers.with_columns(response=pl.col("response") + f" {quotation}")
    opened, closed = (page_with(evidence, answers=quoting, design=each) for each in (design, closed_design))
    lead_in = re.compile(r'<span class="lead-in">([^<]*)</span>')

    assert any(lead_in.findall(opened))
    assert opened.count(escape(quotation)) > 4
    assert set(lead_in.findall(closed)) == {""}
    assert escape(quotation) not in closed
    assert "does not allow passing it on" in closed
    assert not [text for one in private for text in one.paragraphs["cmn"] if text[-12:] in closed]


def audited(folder, monkeypatch, capsys, *arguments):
    monkeypatch.chdir(folder)
    audit(arguments)
    return capsys.readouterr().out


@pytest.mark.parametrize("config", [(), ("--configfile", "study.yaml")])
def test_audit_prints_the_exact_prompt_the_answer_and_the_match(study, monkeypatch, capsys, config):
    row = study.answers().filter(outcome="x2", l1="cmn", l2="eng").row(0, named=True)
    text = audited(study.folder, monkeypatch, capsys, *config, row["query_id"])
    _, prompt, answer, *_ = re.split(r"\n?^===== .*\n", text, flags=re.MULTILINE)
    asked = pl.read_parquet(study.results / "work" / "queries.parquet").filter(query=row["query_id"][-16:])
    assert hashlib.sha256(prompt.encode()).hexdigest() == asked["chat_digest"].item()
    assert answer == row["response"]
    start = row["response"].index(row["x2"])
    assert f'matched: "{row["x2"]}" at characters {start} to {start + len(row["x2"])}' in text
    assert "(simulated)" in text
    assert "Warning" not in text


def test_audit_tries_a_new_spelling_and_spells_out_control_characters(study, tmp_path, monkeypatch, capsys):
    shutil.copytree(study.results, tmp_path / "results" / "study")
    answers = (
        study.answers().filter(outcome="none", x1="Delcroft").with_columns(response=pl.lit("\x1b[2J Zorb"))
    )
    answers.write_parquet(tmp_path / "results" / "study" / "answers.parquet")
    (tmp_path / "study.yaml").write_text(json.dumps(study.settings | {"spellings": {"Delcroft": ["Zorb"]}}))
    text = audited(tmp_path, monkeypatch, capsys, "--configfile", "study.yaml", answers["query_id"][0])
    assert r"\x1b[2J Zorb" in text
    assert "With these spellings the outcome is x1" in text


def test_audit_says_what_it_cannot_show(study, tmp_path, monkeypatch, capsys):
    query_id = study.answers()["query_id"][0]
    monkeypatch.chdir(tmp_path)

    def refusal(*arguments):
        with pytest.raises(UserError) as error:
            audit(arguments)
        return str(error.value)

    assert "takes one query id" in refusal()
    assert "There are no answers under results" in refusal(query_id)
    shutil.copytree(study.results, tmp_path / "results" / "a[1]")
    assert "There is no query 'm:0' in a[1]" in refusal("m:0")
    (tmp_path / "results" / "a[1]" / "work" / "design.json").touch()
    assert "the prompt may have changed" in audited(tmp_path, monkeypatch, capsys, query_id)
    shutil.copytree(study.results, tmp_path / "results" / "b")
    assert "a[1] and b each have a query" in refusal(query_id)
