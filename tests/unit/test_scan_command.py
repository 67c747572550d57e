"""The command `scan`, and what it writes for a user to read."""

import json
from pathlib import Path

import pytest
import yaml
from selectolax.lexbor import LexborHTMLParser

from crossneedle.analysis.tsv import read_tsv
from crossneedle.config.load import check_study
from crossneedle.io.files import file_digest
from crossneedle.report.scan.page import write_scan_page
from crossneedle.report.scan.summary import scan_summary
from crossneedle.report.scan.tables import write_disagreements
from crossneedle.runner import outdated
from crossneedle.runner.main import main
from crossneedle.runner.scans import scan_of
from support.scans import Site, fact, slip

MARKUP = "=1+1 <script>alert()</script>. <b>Ein Paket</b> wird [63] Tage aufbewahrt."


@pytest.fixture
def site(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    facts = [fact("amber"), slip("birch", ("eng", "deu", "fra"), page="<i>returns", texts={"deu": MARKUP})]
    return Site(tmp_path / "my help", monkeypatch, facts, ("eng", "deu", "fra", "ita"))


@pytest.fixture
def settings_for(site, monkeypatch):
    """The settings that Snakemake would get for a command line, whose target must be `scan`."""
    commands = []
    monkeypatch.setattr("crossneedle.runner.scan.start", commands.append)
    monkeypatch.setattr("crossneedle.runner.run.start", commands.append)
    monkeypatch.setattr("crossneedle.runner.run.collect_garbage_rarely", lambda: None)

    def settings(*words):
        main(words)
        command = commands.pop()
        assert [word for word in command if word == "scan" or "help" in Path(word).name] == ["scan"]
        return json.loads(Path(command[command.index("--configfile") + 1]).read_text())

    return settings


def test_a_folder_needs_no_config(settings_for, monkeypatch):
    plain = {"study": "my help", "conflicts": {"source": "documents", "path": "my help"}}
    assert settings_for("scan", "my help/") == settings_for("run", "--cores", "1", "scan", "my help") == plain
    chosen = plain | {"languages": ["en", "de"]}
    assert settings_for("run", "scan", "my help", "--config", "languages=[en,de]") == chosen
    assert settings_for("scan", "--config", "languages=[en,de]", "my help") == chosen
    monkeypatch.chdir("my help")
    assert settings_for("scan", ".")["study"] == "my help"


def test_a_config_counts_if_it_is_named_or_is_about_the_folder(settings_for):
    Path("crossneedle.yaml").write_text("conflicts: starter\nmodels: [simulated]")
    assert "models" not in settings_for("scan", "my help")
    Path("crossneedle.yaml").write_text("conflicts: {path: my help/, limit: 3}\nstudy: ours")
    assert settings_for("scan", "my help")["conflicts"]["limit"] == 3
    assert settings_for("run", "scan")["study"] == "ours"
    Path("my.yaml").write_text("conflicts: my help\nseed: 4")
    assert settings_for("run", "--configfile", "my.yaml", "scan")["seed"] == 4
    assert settings_for("run", "--configfile", "my.yaml", "scan", "my help")["study"] == "my"


def test_a_scan_leaves_a_finished_study_of_the_folders_name_alone(settings_for):
    Path("results/my help/work").mkdir(parents=True)
    Path("results/my help/work/design.json").touch()
    assert settings_for("scan", "my help")["study"] == "my help-scan"


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ([], "Name the folder"),
        (["missing"], "folder missing does not exist"),
        (["my help/eng/page.md"], "is a file"),
        (["my help/eng", "my help/deu"], "reads one folder"),
    ],
)
def test_a_wrong_folder_is_refused(settings_for, words, message):
    with pytest.raises(SystemExit, match=message):
        settings_for("run", "scan", *words)


def scanned():
    study = check_study({"study": "ours", "conflicts": "my help"}, "a test")
    return study, scan_of(study)


def test_the_summary_counts_and_ends_with_a_config_that_works(site):
    (site.folder / "deu" / "broken.md").write_bytes(b"%PDF-1.4")
    study, scan = scanned()
    summary = scan_summary(scan, study, 2)
    for line in (
        "Read 4 pages in 4 languages from my help/\n2 facts: German 2, English 2, French 1.",
        "The pages in Italian gave no fact",
        "1 disagreement between the pages:\n  <i>returns: 41 in English, 63 in German and 63 in French",
        ": deu/broken.md",
        "was never translated: 1",
    ):
        assert line in summary
    pasted = check_study({"study": "next", **yaml.safe_load(summary.split("\n\n")[-2])}, "the summary")
    assert (pasted.conflicts, pasted.gate.max_gap) == (study.conflicts, 0.2)


def test_the_page_and_the_table_show_passages_as_text(site, tmp_path):
    _, scan = scanned()
    write_scan_page(scan, "ours", tmp_path / "scan.html")
    page = LexborHTMLParser((tmp_path / "scan.html").read_text())
    (entry,) = page.css("article")
    passages = entry.css(".passage")
    assert [(one.attributes["lang"], one.css_first("mark").text()) for one in passages] == [
        ("en", "41"),
        ("de", "63"),
        ("fr", "63"),
    ]
    assert passages[1].text() == MARKUP.replace("[63]", "63")
    assert "deu/<i>returns.md" in entry.text()
    assert not page.css("script, b, i")

    write_disagreements(scan, table := tmp_path / "disagreements.tsv")
    assert "\t'=1+1" in table.read_text()
    assert read_tsv(table).select("other_language", "value", "other_value", "other_text", "file").row(0) == (
        *("deu", "41", "63", passages[1].text()),
        "eng/<i>returns.md",
    )


@pytest.mark.parametrize(("has_scanned", "text"), [(True, "ours"), (True, "edited"), (False, "their own")])
def test_no_edit_to_a_table_of_facts_is_lost(tmp_path, has_scanned, text):
    (tmp_path / "work").mkdir()
    (facts := tmp_path / "facts.tsv").write_text("ours")
    if has_scanned:
        (tmp_path / "work" / "scan.json").touch()
        (tmp_path / outdated.FACTS_AS_WRITTEN).write_text(file_digest(facts))
    facts.write_text(text)
    outdated.set_aside(tmp_path, [], [], runs_models=True)
    assert facts.exists() != has_scanned
    assert (facts in outdated.replaced_files(tmp_path)) == has_scanned
    assert [path.read_text() for path in tmp_path.glob("kept/*/facts.tsv")] == (
        [text] if text == "edited" else []
    )
