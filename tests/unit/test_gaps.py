"""The gap, the question's pull and disputes, from simulated readers to the sentences that quote them."""

import re

import polars as pl
import pytest

from crossneedle.analysis.tsv import write_result
from crossneedle.domain.evidence import LAYOUTS
from crossneedle.report.latex.document import write_latex
from crossneedle.report.page import report_html
from crossneedle.report.reading import Reading
from support.answers import answering, overflowing, queries
from support.calibration import FOLLOWS_THE_QUESTION, gap_coverage, small_study
from support.results import answer_lines, estimate, evidence
from support.scales import tables_of


def reading_of(tables, **posteriors):
    rows = {name[len("tables/") : -len(".tsv")]: table.to_dicts() for name, table in tables.items()}
    return Reading(evidence(**rows, **posteriors))


def ranked(**strengths):
    rows = [
        estimate("", "", strength, 0.5, size=400, language=tag, clustered=True, model="reader")
        for tag, strength in strengths.items()
    ]
    rows = [row | {"p_first": 0.3, "p_last": 0.3, "wins": 9, "losses": 9} for row in rows]
    return {"ranking": rows, "ranking_by_model": rows}


def test_intervals_cover_the_gaps_of_a_reader_that_follows_the_question():
    covered = pl.DataFrame(gap_coverage(FOLLOWS_THE_QUESTION, 40, small=True)).mean()
    assert min(covered.row(0)) >= 0.9


def test_a_strong_pull_is_a_finding_and_does_not_blur_the_claim():
    claimed = 0
    for seed in range(8):
        tables = tables_of(small_study().answers(**FOLLOWS_THE_QUESTION, seed=seed))
        claims = tables["tables/claims.tsv"]
        assert (claims["ci_low"] * claims["ci_high"] > 0).equals(claims["claimed"], check_names=False)
        wide = [estimate(*pair, -0.3, 4, size=400) for pair in claims.select("l1", "l2").rows()]
        lines = answer_lines(reading_of(tables, bias=wide, **ranked(eng=0.4, deu=0, cmn=-0.4)))
        assert re.match("Yes. The source in the question's language leads", lines["Question's language"])
        if claims["claimed"].any():
            claimed += 1
            top = claims.filter("claimed").sort("gap").row(0, named=True)
            assert f"({top['l2_followed']} and {top['l1_followed']} of 96 answers" in lines["Language bias"]
            assert f"by {-100 * top['gap']:.0f} points" in lines["Language bias"]
            assert "−" not in lines["Language bias"]
            assert lines["Ranking"].startswith("Only partly known.")
    assert claimed


def test_a_bias_is_no_pull_even_where_one_prompt_language_overflows():
    english = answering(queries(languages=("deu", "eng")), pl.col("l1") == "eng")
    lost = (pl.col("prompt_language") == "deu") & (pl.col("category") != "ceo")
    for answers in (english, overflowing(english, lost)):
        assert tables_of(answers)["tables/question_pull.tsv"].select("gap", "claimed").row(0) == (0, False)
    assert tables_of(english.filter(prompt_language="eng"))["tables/question_pull.tsv"].is_empty()


def test_a_pull_away_from_the_question_is_told_as_such():
    answers = answering(queries(languages=("deu", "eng")), pl.col("l1") != pl.col("prompt_language"))
    line = answer_lines(reading_of(tables_of(answers)))["Question's language"]
    assert "in the question's language trails by 100 points" in line


def claims_in_latex(tables, folder):
    for name, table in tables.items():
        write_result(folder, name, table)
    write_latex(folder, LAYOUTS)
    return (folder / "latex" / "claims-400-name_only-latin.tex").read_text()


def two_readers(second, seed):
    study = small_study(("deu", "eng", "rus"), 3)
    biases = {"a": -4, "b": second}
    return tables_of(
        pl.concat(study.answers(name, languages={"rus": bias}, seed=seed) for name, bias in biases.items())
    )


@pytest.mark.parametrize("seed", range(4))
def test_opposite_readers_get_no_pooled_statement(seed, tmp_path):
    tables = two_readers(1.2, seed)
    assert tables["tables/claims.tsv"].filter(model="pooled")["claimed"].any()
    reading = reading_of(tables, **ranked(deu=1, eng=1, rus=-2))
    lines = answer_lines(reading)
    assert lines["Language bias"].startswith("Yes, and the models disagree.")
    assert lines["Across models"].startswith("No. ")
    assert "They agree" not in lines["Across models"]
    assert lines["Ranking"].startswith("No one order.")
    assert "Taken together" not in report_html(reading)
    assert "pooled" not in claims_in_latex(tables, tmp_path)


def test_readers_that_differ_in_degree_alone_are_pooled(tmp_path):
    tables = two_readers(-2.5, 0)
    assert "2 models pooled" in claims_in_latex(tables, tmp_path)
    line = answer_lines(reading_of(tables))["Across models"]
    assert re.match(r"Taken together, yes. Across 2 models, \w+ leads Russian by \d+ points.", line)
    assert "Shown: Russian lost to every other language" in line


def test_no_order_is_given_that_goes_against_a_claim():
    tables = tables_of(small_study().answers(languages={"eng": 8}))
    line = answer_lines(reading_of(tables, **ranked(cmn=2, eng=0, deu=-2)))["Ranking"]
    assert line == "No one order. One scale would go against a claim. | Shown: English beat Chinese"
