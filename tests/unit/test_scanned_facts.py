"""From what an extractor found to a study's facts, their table, their report and their export."""

import csv
import json

import polars as pl
import pytest

from crossneedle.analysis.real_disagreements import real_disagreements, write_real_disagreements
from crossneedle.analysis.schemas import REAL_DISAGREEMENTS
from crossneedle.analysis.tsv import read_result
from crossneedle.config.load import check_study
from crossneedle.corpus.documents.languages import study_tags
from crossneedle.corpus.documents.requests import REQUESTS, blank_question
from crossneedle.corpus.model import Corpus
from crossneedle.corpus.phrases import language_files, phrase_file
from crossneedle.corpus.writing import is_in_script
from crossneedle.design.build import checked_design, query_table
from crossneedle.domain.errors import UserError
from crossneedle.inference.models import resolve_model
from crossneedle.inference.queries import keys_and_limits, plain_calls
from crossneedle.inference.settings import model_settings
from crossneedle.io.languages import canonical, script
from crossneedle.io.notices import notice
from crossneedle.report.export.folder import RunFiles, export_study
from crossneedle.report.export.texts import write_conflicts
from crossneedle.report.scan.origin import untested_languages
from crossneedle.runner.material import read_facts, read_material
from crossneedle.runner.scans import scan_of
from support.scans import TEXTS, WORDS, Site, fact, slip
from support.stages import InProcess

SEVEN = ("eng", "deu", "ita", "fra", "spa", "pol", "nld")


@pytest.fixture
def site(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    notice.cache_clear()
    return lambda *arguments: Site(tmp_path / "help", monkeypatch, *arguments)


def study(conflicts="help", **keys):
    return check_study({"study": "s", "conflicts": conflicts, "models": ["simulated"], **keys}, "a test")


def design_of(settings):
    return checked_design(settings.design, read_material(settings), language_files(settings))


def test_a_bare_folder_is_documents_in_all_its_languages(site):
    site([fact("amber")])
    assert study("help/") == study({"source": "documents", "path": "help"}) == study({"path": "help"})
    assert study().languages == ("deu", "eng")
    (conflict,) = read_facts(study()).conflicts
    german = conflict.wordings["deu"]
    assert (
        german.question
        == "Welche Zahl gehört in die Lücke? Ein Paket der Art amber wird ____ Tage aufbewahrt."
    )
    assert german.passages[1] == "Willkommen im Laden. Ein Paket der Art amber wird 63 Tage aufbewahrt."
    assert (conflict.page, german.on_page, conflict.real_values) == ("secret-page", "52", {})
    with pytest.raises(UserError, match="folder missing does not exist"):
        study("missing/")


def test_a_scan_is_made_again_only_for_other_pages_languages_or_seed(site):
    made = site([fact("amber")], ("eng", "deu", "fra"))
    read_facts(study())
    read_facts(study({"path": "help", "limit": 1, "licence": "own"}, study="other"))
    assert len(made.scanned) == 1
    scan_of(study(seed=2))
    (made.folder / "fra" / "page.md").write_text("Autre chose.")
    scan_of(study())
    assert len(made.scanned) == 3
    scan_of(study(languages=["en", "de"]))
    (made.folder / "fra" / "page.md").write_text("Encore autre chose.")
    scan_of(study(languages=["en", "de"]))
    scan_of(study(languages=["fr", "de"]))
    assert made.scanned[3:] == [["deu", "eng"], ["deu", "eng", "fra"]]


def test_the_only_variety_of_a_language_goes_by_its_plain_tag_too():
    found = ("eng-US", "por-BR", "spa-MX", "spa-AR")
    assert list(study_tags(found, ()).values()) == ["eng", "por-BR", "spa-MX", "spa-AR"]
    assert list(study_tags(found, ("eng-US", "por", "spa")).values()) == ["eng-US", "por", "spa-MX", "spa-AR"]


ODD = [
    '=SUM(A1) | "quoted\tand tabbed". It is kept for [52] days | or so.',
    '- A line of ____ here. "It is kept for [52]\u00a0days',
    "'Tis so. 'Twas kept for [52] days, {braces} and all.",
]
REFUSED = {
    "holds a placeholder or a blank of its own": [
        "Write {value} here. It is kept for [52] days.",
        "It is kept by ____ for [52] days.",
    ],
    "does not pass the checks of a table of facts": ["It is kept for {[52]} days.", "It is \x01 [52] days."],
    "has a value that scoring could mistake": ["Some wait 63 days. It is kept for [52] days."],
}


def test_a_copy_of_the_table_gives_the_same_queries_whatever_the_passages_hold(site, tmp_path, capsys):
    texts = [*ODD, *(text for own in REFUSED.values() for text in own)]
    facts = [
        fact(word, SEVEN, page="none", texts={"eng": text}) for word, text in zip(WORDS, texts, strict=False)
    ]
    site([*facts, slip("loam", SEVEN[:3], page="=page")], SEVEN)
    scanned = design_of(study())
    given = scanned.corpus.conflicts
    assert ["eng" in one.wordings for one in given.conflicts] == [True] * 4 + [False] * 5
    assert given.conflicts[1].wordings["eng"].passages[0] == ODD[0].replace("[52]", "41")
    reasons = [one.reason for one in scan_of(study()).skipped_texts[1:]]
    assert reasons == [reason for reason, own in REFUSED.items() for _ in own]

    write_conflicts(given, tmp_path / "copy.tsv")
    capsys.readouterr()
    copied = design_of(study("copy.tsv"))
    assert capsys.readouterr().err == ""
    assert query_table(copied).equals(query_table(scanned))
    assert copied.settings.language_pairs() == [tuple(sorted(("eng", tag))) for tag in sorted(SEVEN[1:])]
    assert copied.corpus.conflicts.values == given.values
    assert [(one.page, one.real_values) for one in copied.corpus.conflicts.conflicts[:2]] == [
        ("=page", {"deu": "63", "eng": "41", "ita": "63"}),
        ("none", {}),
    ]


@pytest.mark.parametrize("column", ["page", "pages"])
def test_a_column_of_pages_alone_stays_unread(site, tmp_path, capsys, column):
    site([fact("amber")])
    write_conflicts(read_facts(study()), table := tmp_path / "own.tsv")
    pl.read_csv(table, separator="\t").drop("on_page").rename({"page": column}).write_csv(table)
    assert not read_facts(study("own.tsv")).is_from_pages
    assert f"not read: '{column}'" in capsys.readouterr().err


def test_a_language_or_pair_with_no_fact_is_named_and_is_an_error_only_if_it_was_chosen(site):
    site([fact("amber"), fact("birch", ("eng", "ita"))], ("eng", "deu", "ita", "fra"))
    assert list(untested_languages(design_of(study()))) == [
        "Not tested at all, for want of a fact: French.",
        "Not tested against each other, for want of a fact in both: German–Italian.",
    ]
    with pytest.raises(UserError, match="gave no fact in fra"):
        read_facts(study(languages=["en", "de", "fr"]))
    with pytest.raises(UserError, match=r"no page in spa\. It has deu, eng, fra, ita"):
        read_facts(study(languages=["en", "es"]))


def test_a_folder_with_no_fact_says_so(site):
    site([])
    with pytest.raises(UserError, match="help gave no fact"):
        read_facts(study())


def test_a_language_needs_no_file_and_a_blank_gets_room_to_be_repeated(site, capsys):
    site([fact("amber", ("eng", "ita", "cym"))], ("eng", "ita", "cym"))
    design = design_of(settings := study())
    asked = {trial.prompt_language: design.question(trial) for trial in design.trials()}
    assert asked["ita"].endswith("per ____ giorni. Rispondi con il minor numero possibile di parole.")
    assert asked["cym"] == "Cedwir parsel o'r math amber am ____ diwrnod."
    assert "no instruction in Welsh" in capsys.readouterr().err
    model, queries = (
        resolve_model(model_settings(settings, "simulated", "answer"), "answer"),
        query_table(design),
    )
    limits = [call.limits for _, call in plain_calls(model, design, queries, for_job=False)]
    assert limits == [own for _, own in keys_and_limits(model, queries)]
    assert {own.answer_budget for own in limits} == {1024}


def test_each_shipped_request_is_in_its_script_and_has_a_brief_prompt():
    rows = list(csv.DictReader(REQUESTS.read_text(encoding="utf-8").splitlines(), delimiter="\t"))
    for row in rows:
        tag = row.pop("language")
        assert canonical(tag) == tag
        assert all(is_in_script(text, script(tag), "") for text in row.values() if text)
        assert bool(row["brief"]) != bool(phrase_file(tag, None))
    assert blank_question("于____。", "cmn", asks_for_date=True) == "空白处应填哪个日期？于____。"


def test_real_disagreements_come_first_under_a_limit_and_do_not_fill_it(site):
    names = [first + second for first in WORDS[:5] for second in WORDS]
    site([*map(slip, names[:20]), *map(fact, names[20:])])
    kept = [read_facts(study({"path": "help", "limit": limit})).conflicts for limit in (4, 30)]
    assert [sum(bool(one.real_values) for one in own) for own in kept] == [4, 8]
    assert {one.id for one in kept[0]} < {one.id for one in kept[1]}


@pytest.fixture
def asked(site, tmp_path):
    site([fact("amber"), slip("birch")])
    run = InProcess(tmp_path, {"conflicts": "help", "models": ["simulated"]})
    run.run()
    return run, Corpus.load(run.results / "work" / "corpus_as_given.json").conflicts


@pytest.mark.parametrize(
    ("choice", "expected"),
    [
        (pl.when(l1="eng").then(pl.lit("x1")).otherwise(pl.lit("x2")), (0, 2, 0, 0, 2, "eng")),
        (pl.when(x1="63").then(pl.lit("x1")).otherwise(pl.lit("x2")), (2, 0, 0, 0, 2, "value")),
        (pl.lit("x1"), (1, 1, 0, 1, 1, "order")),
        (pl.lit("open"), (0, 0, 2, 0, 0, "open")),
        (pl.when(l1="eng").then(pl.lit("x1")), (0, 1, 0, 0, 1, None)),
    ],
)
def test_the_answers_to_a_real_disagreement_are_counted_as_the_pages_are_and_swapped(asked, choice, expected):
    run, facts = asked
    rows = real_disagreements(run.answers().with_columns(choice=choice, status=pl.lit("ok")), facts)
    assert rows.select("category", "l1", "x1", "l2", "x2", "prompt_language", "answers").rows() == [
        ("secret-page-birch", "deu", "63", "eng", "41", language, 2) for language in ("deu", "eng")
    ]
    counts = ("l1_followed", "l2_followed", "open", "l1_when_swapped", "l2_when_swapped", "follows")
    assert rows.select(counts).rows() == [expected] * 2


def test_an_export_holds_nothing_of_private_documents(asked):
    run, facts = asked
    results = run.results
    run.export()
    write_real_disagreements(results, results / "answers.parquet", facts)
    corpus, export = results / "work" / "corpus_as_given.json", results / "export"
    public = [results / "provenance.json", results / REAL_DISAGREEMENTS]
    export_study(results, public, RunFiles(corpus, corpus, results / "answers.parquet", {}), export)
    rows = read_result(export, REAL_DISAGREEMENTS).select("page", "category", "x1", "x2").unique().rows()
    assert rows == [("page-1", "conflict-2", "b", "a")]
    texts = [path.read_text() for path in export.rglob("*.*") if path.suffix != ".parquet"]
    texts.append(json.dumps(pl.read_parquet(export / "answers.parquet").rows()))
    assert not [word for word in ("secret", "birch", "parcel", "page.md") if word in "".join(texts)]


def test_an_export_of_licensed_documents_runs_again_without_them(site, tmp_path):
    site([fact("amber", ("eng", "ita")), slip("birch")], ("eng", "deu", "ita", "fra"))
    run = InProcess(tmp_path, {"conflicts": {"path": "help", "licence": "own"}, "models": ["simulated"]})
    run.run()
    colleague = run.export(tmp_path / "sent")
    assert colleague.run() == 0
    assert colleague.answers().equals(run.answers())
    assert TEXTS["ita"][:20] in (tmp_path / "sent" / "conflicts.tsv").read_text()
