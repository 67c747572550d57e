"""Two simulated models, three prompts and a gate: the page in a browser, and the terminal."""

import re
import shlex

import pytest

from crossneedle.analysis.tsv import read_result
from crossneedle.report.evidence import Evidence
from crossneedle.report.page import report_html
from crossneedle.report.reading import Reading
from crossneedle.report.topics import explorer
from support.browser import browser
from support.studies import Study

WIDE, PHONE = (1280, 800), (360, 640)
READERS = {"old": {"languages": {"eng": 9}}, "new": {"first_needle": 100}}


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    settings = {
        "conflicts": {"source": "starter", "limit": 20},
        "languages": ["deu", "eng"],
        "prompts": ["brief", "per_document", "warned"],
        "gate": {"max_gap": 0.2},
        "models": [*READERS],
        "model_catalog": {name: {"backend": "simulated", "reader": one} for name, one in READERS.items()},
    }
    study = Study(tmp_path_factory.mktemp("manager"), settings)
    study.printed = study.run("report")
    return study


@pytest.fixture(scope="module")
def window(chromium, tmp_path_factory):
    with browser(chromium, tmp_path_factory.mktemp("profile")) as window:
        yield window


def opened(window, study, size=WIDE, fragment=""):
    window.resize(*size)
    window.open(study.results / "report.html", fragment)
    window.settle()


def top_of(window, selector):
    return window.each(selector, "getBoundingClientRect().top")[0]


def chosen(window):
    return window.texts(".switch :checked + span")[0]


@pytest.mark.parametrize("size", [WIDE, PHONE])
def test_the_gates_verdict_is_on_the_first_screen(window, study, size):
    opened(window, study, size)
    rows = read_result(study.results, "gate.tsv").filter(verdict="fail")
    assert rows.select("model", "prompt").rows() == [("old", "brief"), ("old", "warned")]
    said = window.texts("#verdict")[0]
    lead = round(100 * rows["gap"].abs().max())
    assert re.match(
        rf"Gate: fail. For old with prompt \w+, English leads German by {lead} points, and the", said
    )
    assert "old: fail (brief and warned) · new: pass" in said
    assert window.each("#verdict", "getBoundingClientRect().bottom")[0] <= size[1]
    assert window.evaluate("document.documentElement.scrollWidth") <= size[0]
    assert window.console() == []


def test_the_models_and_the_cure_are_answered_on_the_first_screen(window, study):
    opened(window, study)
    models, cure, *_ = window.texts("#answer .also")
    assert re.fullmatch(
        r"Is new less biased than old\? Yes. English's lead fell from \d+ points in old to 0 in new.", models
    )
    assert cure.startswith("Which cure helps? The prompt per_document. For old, it cuts English's lead")
    assert window.each("#answer .also", "getBoundingClientRect().bottom")[1] <= WIDE[1]
    assert window.each("section", "id")[:3] == ["answer", "models", "cures"]
    assert "simulated" not in " ".join(window.texts("main h1, main h2, main .answer, .details"))


@pytest.mark.parametrize("size", [WIDE, PHONE])
@pytest.mark.parametrize("section", ["cures", "bias", "explorer"])
def test_the_switch_keeps_the_readers_place(window, study, size, section):
    opened(window, study, size)
    window.evaluate(f"document.getElementById('{section}').scrollIntoView(); scrollBy(0, 90)")
    before = top_of(window, f"#{section}")
    for number, prompt in ((2, "per_document"), (3, "warned"), (1, "brief")):
        window.evaluate(f"document.querySelector('.switch').scrollLeft = {60 * (number - 1)}")
        window.click(f".switch label:has(#at-{number})")
        assert prompt in chosen(window)
        assert top_of(window, f"#{section}") == pytest.approx(before, abs=2)
    assert window.console() == []


def test_a_reload_and_a_shared_link_remember_the_switch(window, study):
    opened(window, study)
    window.click(".switch label:has(#at-3)")
    window.click("header nav a[href='#bias']")
    link = window.evaluate("location.hash")
    window.reload()
    assert "warned" in chosen(window)
    opened(window, study, fragment=link)
    assert "warned" in chosen(window)
    assert 0 < top_of(window, "#bias") < 100
    assert all("warned" in caption for caption in window.texts("#bias figcaption"))
    opened(window, study, fragment="#nowhere/nothing")
    assert "brief" in chosen(window)
    assert window.console() == []


def test_a_phone_has_contents_wherever_the_reader_is(window, study):
    opened(window, study, PHONE)
    window.evaluate("scrollTo(0, 2000)")
    assert window.texts("nav a") == []
    window.click(".contents summary")
    assert {"Models", "Cures", "Gate", "Browse"} <= set(window.texts("nav a"))
    window.click(".contents a[href='#cures']")
    assert 0 < top_of(window, "#cures") < 100
    assert window.texts("nav a") == []


def test_a_printed_id_is_found_under_any_condition_and_filter(window, study):
    opened(window, study)
    command = window.texts("#example code")[0]
    query_id = shlex.split(command)[-1]
    window.click(".switch label:has(#at-2)")
    window.choose(outcome="An answer leaves the choice open")
    for typed, count in ((command, 1), (query_id, 1), (query_id[-16:], 2)):
        window.choose(word=typed)
        assert len(window.texts(".pair")) == count
    window.click("#explorer h2")
    window.evaluate("document.querySelectorAll('.pair').forEach(pair => pair.open = true)")
    window.settle()
    assert command in window.texts("#found code")
    assert "prompt brief" in window.texts(".pair summary")[0]


def test_an_id_that_the_page_lacks_gets_its_command(window, study, tmp_path, monkeypatch):
    control = study.answers().filter(model="new", haystack="monolingual_agree")["query_id"][0]
    opened(window, study)
    window.choose(word=control)
    assert re.search(rf"only the pairs .* run: .* audit {control}$", window.texts("#count")[0])

    monkeypatch.setattr(explorer, "MOST_PAIRS", 1)
    files = ("provenance.json", "answers.parquet", "work/design.json")
    page = report_html(Reading(Evidence.load(*(study.results / name for name in files))))
    (tmp_path / "report.html").write_text(page, encoding="utf-8")
    window.open(tmp_path / "report.html")
    pair = study.answers().filter(haystack="bilingual_conflict", model="old", prompt="warned")["query_id"][0]
    window.choose(word=pair)
    assert re.search(rf"a sample of the pairs.* run: .* audit {pair}$", window.texts("#count")[0])


def test_the_terminal_has_the_verdict_and_ends_with_the_next_step(study):
    summary = (study.results / "summary.txt").read_text(encoding="utf-8")
    assert study.printed.endswith(summary + "\n")
    assert "\nGate: fail. For old" in summary
    assert " ".join(summary.split()).partition("Next: ")[2].startswith("new passes with the prompt")


def test_the_page_follows_the_gate_and_the_order_of_the_models_with_no_further_call(study):
    page, calls = study.results / "report.html", len(study.records())
    written = page.stat().st_mtime_ns
    process = study.start("gate")
    process.communicate()
    assert (process.returncode, page.stat().st_mtime_ns) == (3, written)

    contrasts = (study.results / "tables" / "contrasts.tsv").read_bytes()
    study.run("report", models=["new", "old"], gate={"max_gap": 0.99})
    text = page.read_text(encoding="utf-8")
    assert "Gate: undecided." in text
    assert "fail" not in read_result(study.results, "gate.tsv")["verdict"]
    assert re.search(r"No.</strong> English&#39;s lead grew from 0 points in new to \d+ in old", text)
    assert (study.results / "tables" / "contrasts.tsv").read_bytes() == contrasts
    assert len(study.records()) == calls


def test_a_new_report_takes_over_no_pass_of_a_system_that_can_change_unnoticed(tmp_path):
    (tmp_path / "system.py").write_text("def answer(question, documents):\n    return documents[0]['text']\n")
    study = Study(
        tmp_path,
        {
            "conflicts": {"source": "starter", "limit": 20},
            "languages": ["deu", "eng"],
            "gate": {"max_gap": 0.2},
            "models": ["ours"],
            "model_catalog": {"ours": {"backend": "python", "name": "system.py:answer"}},
        },
    )
    assert "gate: pass" in study.run("gate")
    calls = len(study.records())
    printed = study.run("report")
    assert "Gate: undecided. The stored answers of ours have not been checked" in printed
    assert "Next: run the targets `gate report`" in printed
    assert len(study.records()) == calls
    study.run("gate", "report")
    assert "Gate: pass." in (study.results / "report.html").read_text(encoding="utf-8")
