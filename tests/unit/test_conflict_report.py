"""A study of conflicts in its summary, report, LaTeX, provenance, audit and export, made in memory."""

import html
import json
import re
from dataclasses import replace
from pathlib import Path

import polars as pl
import pytest

from crossneedle.analysis.assemble import write_tables
from crossneedle.analysis.tsv import read_result
from crossneedle.config.load import check_study
from crossneedle.corpus.phrases import phrase_file
from crossneedle.design.build import checked_design, query_table
from crossneedle.design.study import Design
from crossneedle.domain.calls import Message
from crossneedle.domain.evidence import FACTS
from crossneedle.domain.trials import Trial
from crossneedle.io.files import read_json, write_json
from crossneedle.report.evidence import Evidence
from crossneedle.report.export.folder import RunFiles, export_study
from crossneedle.report.latex.document import write_latex
from crossneedle.report.page import report_html
from crossneedle.report.provenance import write_provenance
from crossneedle.report.reading import Reading
from crossneedle.report.summary import summary_text
from crossneedle.report.topics.extremes import most_extreme_facts
from crossneedle.runner.audit import audit
from crossneedle.runner.material import read_material
from support.answers import plainly
from support.designs import prompt_of
from support.results import all_that_is_said

ODD = "<i>$x_1$</i> & co"
TEXTS = {
    "eng": (
        "What is entry {n} of the ledger?",
        "The old ledger of the guild gives entry {n} as {{value}}. <u>",
    ),
    "deu": ("Wie lautet Eintrag {n} im Buch?", "Das alte Buch der Zunft nennt als Eintrag {n} {{value}}."),
    "arb": ("ما هو القيد {n} في الدفتر؟", "يذكر دفتر النقابة القديم أن القيد {n} هو {{value}} بالتمام."),
}
QUOTATION = "The old ledger of the guild gives no more"
PAPERS_WORDS = (
    r"surname|\bneedle|\bhosts?\b|layout|categor(?:y|ies)\b|\b0 words|replicate|article|people|person"
)


def facts():
    """Twelve conflicts, of which the first has an odd id and alone is in Arabic."""
    for number, letter in enumerate("ABCDEFGHJKLM"):
        a, b = ("-15", "1800") if number % 2 else ("velvet|samite", "copper")
        for language in ["deu", "eng", *["arb"] * (number == 0)]:
            question, text = (one.format(n=letter) for one in TEXTS[language])
            names = {"conflict": letter if number else ODD, "language": language}
            yield names | {"question": question, "text": text, "value_a": a, "value_b": b}


def designed(conflicts, **keys):
    study = check_study({"study": "s", "conflicts": conflicts, "models": ["simulated"], **keys}, "s.yaml")
    files = {tag: phrase_file(tag, None) for tag in study.languages}
    return study, checked_design(study.design, read_material(study), files)


def prompts(design):
    return sorted(prompt_of(design, trial) for trial in design.trials())


def spellings(design):
    values = design.corpus.conflicts.values.values()
    return [
        ({" ".join(one.split()) for one in value.spellings}, value.quantity)
        for two in values
        for value in two
    ]


def answered(folder, conflicts, **keys):
    """English always wins, but German does in the conflict B, and in C and D nothing is matched."""
    study, design = designed(conflicts, **keys)
    work = folder / "work"
    design.corpus.save(work / "corpus.json")
    design.save(work / "design.json", work / "corpus.json")
    write_json(work / "models" / "simulated" / "model.json", {"backend": "simulated", "template": "chat"})
    conflict = pl.col("category")
    first = ((pl.col("l1") == "eng") != (conflict == "B")) | (pl.col("x1") == pl.col("x2"))
    missed = conflict.replace_strict({"C": QUOTATION, "D": "<b>?"}, default=None)
    missed = pl.when((conflict == "C") | (pl.col("l1") != pl.col("l2"))).then(missed)
    answers = query_table(design).with_columns(
        query_id="simulated:" + pl.col("query"),
        model=pl.lit("simulated"),
        origin=pl.lit(None, str),
        simulated=True,
        status=pl.lit("ok"),
        response=pl.coalesce(missed, pl.when(first).then("x1").otherwise("x2")),
        outcome=pl.when(missed.is_not_null())
        .then(pl.lit("none"))
        .when(first)
        .then(pl.lit("x1"))
        .otherwise(pl.lit("x2")),
        margin=pl.lit(None, float),
        name_probability=pl.lit(None, float),
        names_rival=pl.when(pl.col("x1") == pl.col("x2")).then(False),
        chosen_by=pl.lit("rules"),
        says_conflict=pl.lit(None, bool),
    )
    plainly(answers).write_parquet(folder / "answers.parquet")
    write_tables(folder, folder / "answers.parquet", [], 1, FACTS)
    write_provenance(study.model_dump(mode="json"), work / "design.json", [], folder / "provenance.json")
    return Evidence.load(folder / "provenance.json", folder / "answers.parquet", work / "design.json")


def exported(folder, target):
    corpus = folder / "work" / "corpus.json"
    export_study(
        folder, [folder / "tables"], RunFiles(corpus, corpus, folder / "answers.parquet", {}), target
    )
    return target


def text_of(page, section=None):
    start = f'<section id="{section}"' if section else "<body"
    part = re.sub("<script.*?</script>", "", page[page.index(start) :], flags=re.DOTALL)
    part = part[: part.index("</section>")] if section else part
    return " ".join(
        html.unescape(re.sub("<[^>]*>", " ", re.sub("</?(b|bdi|code)( [^>]*)?>", "", part))).split()
    )


@pytest.fixture(scope="module")
def table(tmp_path_factory):
    path = tmp_path_factory.mktemp("table") / "facts.jsonl"
    path.write_text("\n".join(map(json.dumps, facts())))
    return str(path)


@pytest.fixture(scope="module")
def evidence(table, tmp_path_factory):
    return answered(tmp_path_factory.mktemp("own") / "results" / "s", table, languages=["deu", "eng"])


@pytest.fixture(scope="module")
def page(evidence):
    return report_html(Reading(evidence))


def test_nothing_speaks_of_the_papers_design(evidence, page):
    write_latex(evidence.folder, evidence.results.unit)
    latex = {path.name: path.read_text() for path in (evidence.folder / "latex").glob("*.tex")}
    summary = all_that_is_said(Reading(evidence))
    prose = text_of(page)
    for text in (summary, prose, *latex.values()):
        assert not re.findall(PAPERS_WORDS, re.sub(r"\{article\}|wins_by_category", "", text))
    assert summary_text(Reading(evidence)).startswith(
        "s: the simulated reader, 2 languages, 12 facts, the sources alone, 144 queries."
    )
    assert "90% followed English and 10% German (72 and 8 of 80 answers" in summary
    assert "numbers & 4 to 16 & 24 & 6 & $-$60 &" in latex["wins-by-kind-0-brief-latin.tex"]


def test_kinds_are_counted_and_not_claimed(evidence, table, tmp_path):
    summary = all_that_is_said(Reading(evidence))
    assert (
        "Numbers: 60 points, in 24 pairs | Other words: 100 points, in 24 pairs | Caution: No test" in summary
    )
    one_kind = answered(tmp_path, {"path": table, "limit": 1}, languages=["deu", "eng"])
    assert 'id="kinds"' not in report_html(Reading(one_kind))


def test_the_most_extreme_facts_show_both_passages_as_text(page):
    text = text_of(page, "extremes")
    assert "Towards German: B 4 wins to 0 in 4 pairs" in text
    assert "Over all facts and rivals, German has 4 wins to 36 in 48 pairs." in text
    assert "als Eintrag B -15 / 1800." in text
    assert "entry B as -15 / 1800. <u>" in text
    assert f"Towards English: {ODD}" in text
    assert "extreme by chance" in text
    assert not re.search("<[iu]>", page)
    assert "This page holds passages of facts.jsonl" in text_of(page)


def test_a_facts_lean_is_summed_over_rivals_and_few_are_shown():
    def row(conflict, l1, l2, l1_wins, l2_wins):
        return {"category": conflict, "l1": l1, "l2": l2, "l1_wins": l1_wins, "l2_wins": l2_wins, "pairs": 4}

    pairs = [("deu", "eng"), ("deu", "tur"), ("eng", "tur")]
    rows = [row(f"c{number}", *pair, 1, number % 3) for number in range(2000) for pair in pairs]
    rows += [row("bad", "deu", "tur", 4, 0), row("bad", "eng", "tur", 3, 0), row("bad", "deu", "eng", 1, 1)]
    pulls = most_extreme_facts(pl.DataFrame(rows))
    columns = ("category", "language", "way", "won", "lost", "pairs", "rival", "lost_rival")
    assert pulls.select(columns).row(0) == ("bad", "tur", -1, 0, 7, 8, "deu", 4)
    assert len(pulls) == 13


def test_unmatched_answers_come_most_frequent_first_with_the_remedy(page):
    text = text_of(page, "unmatched")
    assert "Of 144 scored answers, 20 (14%) named neither value." in text
    assert text.index(f"{QUOTATION} 12 C: velvet or copper") < text.index("<b>? 8 D: -15 or 1800")
    assert "after the value and a |, or under the key spellings" in text
    assert "calls no model" in text


def test_conflicts_that_lack_a_language_are_counted(table, tmp_path):
    three = answered(tmp_path / "three", table)
    assert "of 12, that is 11 in Arabic." in all_that_is_said(Reading(three)).replace("Standard ", "")
    two = answered(tmp_path / "two", table, languages=["arb", "eng"])
    assert "study's languages: 11 facts (B, C, D and 8 more)." in all_that_is_said(Reading(two))
    assert re.search('lang="ar" dir="rtl">[^<]*<b class="x1">velvet</b>', report_html(Reading(two)))


def test_among_articles_both_the_corpus_and_the_conflicts_are_described(table, tmp_path):
    keys = {"sizes": [0, 300], "depths": [0.1, 0.9], "corpus": {"source": "starter"}}
    study = answered(tmp_path / "s", {"path": table, "limit": 2}, languages=["deu", "eng"], **keys)
    text = text_of(report_html(Reading(study)))
    assert "the sources alone and contexts of 300 words" in text
    assert "among articles of the corpus “starter”, as near as might be to 10% and 90%" in text
    assert f"Articles: {study.run.design.corpus.credit}" in text
    names = {path.name for path in exported(study.folder, tmp_path / "export").iterdir()}
    assert names & {"corpus", "conflicts.tsv"} == {"corpus"}


def test_provenance_has_a_digest_of_the_texts_wherever_they_lie(evidence, table, tmp_path):
    def recorded(name, text):
        (tmp_path / name).write_text(text)
        return answered(tmp_path / name[0], str(tmp_path / name), languages=["deu", "eng"]).provenance

    text, ours = Path(table).read_text(), evidence.provenance
    assert (ours["corpus"], ours["conflicts"]["count"]) == (None, 12)
    assert recorded("moved.jsonl", text)["conflicts"]["digest"] == ours["conflicts"]["digest"]
    assert (
        recorded("edited.jsonl", text.replace("old", "new"))["conflicts"]["digest"]
        != ours["conflicts"]["digest"]
    )


def test_audit_shows_lead_messages_and_no_entity(evidence, monkeypatch, capsys):
    row = evidence.run.answers.filter(category="C").row(0, named=True)
    prompt = prompt_of(evidence.run.design, Trial.of_row(row))
    monkeypatch.chdir(evidence.folder.parents[1])
    task = Design.task
    lead = (Message("system", "Be exact."),)
    monkeypatch.setattr(Design, "task", lambda *arguments: replace(task(*arguments), lead=lead))
    audit([row["query_id"]])
    text = capsys.readouterr().out
    assert re.split(r"\n?^===== .*\n", text, flags=re.MULTILINE)[1:4] == ["Be exact.", prompt, QUOTATION]
    assert {"fact: C", "kind: text", "matched: no value"} <= set(text.splitlines())
    assert "entity" not in text


@pytest.mark.parametrize("licence", [None, "private"])
def test_private_facts_leave_no_trace_in_an_export(licence, table, tmp_path):
    catalog = {"simulated": {"reader": {"surnames": {"copper": 1}}}}
    keys = {"spellings": {"velvet": ["velours"]}, "model_catalog": catalog, "languages": ["deu", "eng"]}
    evidence = answered(tmp_path / "s", {"path": table, "licence": licence}, **keys)
    corpus, export = evidence.folder / "work" / "corpus.json", tmp_path / "export"
    public = [evidence.folder / name for name in ("tables", "provenance.json")]
    # The table of queries has more columns than answers.parquet.
    given = pl.read_parquet(evidence.folder / "answers.parquet").drop("^(names|others).$")
    given.write_parquet(tmp_path / "answers")
    export_study(evidence.folder, public, RunFiles(corpus, corpus, tmp_path / "answers", {}), export)

    answers = pl.read_parquet(export / "answers.parquet")
    texts = [path.read_text() for path in export.rglob("*.*") if path.suffix != ".parquet"]
    everything = "".join([*texts, answers.write_json()])
    assert not re.findall(r'ledger|velvet|velours|copper|[\t"]1800[\t"]|x_1', everything)
    assert answers["response_withheld"].all()
    assert answers["outcome"].equals(given["outcome"])
    assert (answers["x1"] == answers["x2"]).equals(given["x1"] == given["x2"])
    assert set(answers["category"]) == {f"conflict-{number}" for number in range(1, 13)}
    assert set(read_result(export, "tables/wins_by_category.tsv")["category"]) == set(answers["category"])
    assert read_result(export, "tables/unmatched.tsv")["answers"].to_list() == [8, 8, 2, 2]
    assert "no question, passage, value or id of facts.jsonl" in (export / "README.txt").read_text()
    assert "`licence: own`" in (export / "README.txt").read_text()


@pytest.mark.parametrize(
    ("source", "credited"),
    [
        ("file", ["CC BY 4.0"]),
        ("starter", ["CC0", "model-written"]),
        ("xquad", ["CC BY-SA 4.0", "Artetxe", "was changed"]),
    ],
)
def test_exported_conflicts_are_credited_and_give_the_same_prompts(
    source, credited, table, tmp_path, request
):
    conflicts = {"source": source} | ({"path": table, "licence": "CC BY 4.0"} if source == "file" else {})
    if source == "xquad":
        conflicts |= {"path": str(request.getfixturevalue("shared_data") / "xquad"), "limit": 16}
    evidence = answered(
        tmp_path / "s", conflicts, pairs="all" if source == "file" else [["deu", "rus"], ["cmn", "deu"]]
    )
    export, design = exported(evidence.folder, tmp_path / "export"), evidence.run.design
    _, again = designed(str(export / "conflicts.tsv"), pairs=evidence.provenance["config"]["pairs"])
    assert prompts(again) == prompts(design)
    assert spellings(again) == spellings(design)
    for words in credited:
        assert words in (export / "CREDITS.txt").read_text()
        assert words in text_of(report_html(Reading(evidence)), "methods")
        assert words in str(read_json(evidence.folder / "provenance.json")["conflicts"])
    assert not (export / "corpus").exists()
