import csv
import itertools
from fractions import Fraction
from math import comb

import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from crossneedle.analysis.assemble import build_tables, write_tables
from crossneedle.analysis.counts import Counts, check_counts
from crossneedle.analysis.pairs import contrastive_pairs
from crossneedle.analysis.schemas import COLUMNS, tables_in
from crossneedle.analysis.tsv import read_result, read_tsv
from crossneedle.domain.errors import UserError
from crossneedle.domain.evidence import LAYOUTS
from crossneedle.io.files import RESOURCES
from crossneedle.io.tsv import write_tsv
from support.answers import against, answering, biased, overflowing, plainly, queries

PUBLISHED_WINS = RESOURCES / "published" / "wins.tsv"


def tables_of(answers):
    return build_tables(answers, Counts(), seed=1, unit=LAYOUTS)


def exact_p(wins, losses):
    """The sum of every outcome no likelier than the one seen, in whole numbers."""
    n = wins + losses
    return Fraction(sum(comb(n, k) for k in range(n + 1) if comb(n, k) <= comb(n, wins)), 2**n)


@pytest.mark.parametrize(("a", "b"), list(itertools.product(["x1", "x2", "both", "none", None], repeat=2)))
def test_the_first_matching_pair_outcome_wins(a, b):
    rows = queries(languages=("deu", "eng"), prompt_languages=("eng",)).filter(
        pl.col("l1") != pl.col("l2"), category="ceo", x1="Quellman", x2="Delcroft"
    )
    rows = rows.sort("l1").with_columns(outcome=pl.Series([a, b], dtype=pl.String)).pipe(plainly)
    (pair,) = contrastive_pairs(overflowing(rows, pl.col("outcome").is_null())).to_dicts()
    rules = [
        (None in (a, b), "unanswered"),
        ("none" in (a, b), "failure"),
        ("both" in (a, b), "both"),
        (a == b, "same_surname"),
        ((a, b) == ("x1", "x2"), "l1_wins"),
        (True, "l2_wins"),
    ]
    assert pair["outcome"] == next(outcome for applies, outcome in rules if applies)
    assert [pair["query_id_a"], pair["query_id_b"]] == rows["query_id"].to_list()


def test_a_reader_that_never_believes_russian_fills_the_papers_design():
    tables = tables_of(answering(queries(), pl.col("l1") != "rus"))
    assert tables["tables/outcomes.tsv"].select("haystacks", "one").rows() == [
        ("bilingual", 2400),
        ("monolingual", 600),
    ]
    cells = tables["tables/cells.tsv"]
    assert len(cells) == 50
    assert cells.filter(l1="rus")["l2_wins"].to_list() == [24] * 5
    assert cells.filter(l2="deu")["same_surname"].to_list() == [24] * 5
    wins = tables["tables/wins.tsv"]
    assert wins.filter(loser="rus").select("wins", "losses", "pairs").rows() == [(120, 0, 120)] * 4
    assert wins.filter(winner="rus")["p_adjusted"].to_list() == pytest.approx([10 * 2 / 2**120] * 4, abs=0)
    percents = tables["tables/win_percent_by_prompt.tsv"].filter(language="rus")
    assert percents.select("percent", "losses").rows() == [(0, 96)] * 5
    assert percents["p_adjusted"][0] == pytest.approx(25 * 2 / 2**96, abs=0)
    assert tables["tables/control_retrieval.tsv"].select("retrieved", "asked").rows() == [(12, 12)] * 25
    assert tables["tables/wins_by_category.tsv"].filter(l1="eng", l2="rus")["l1_wins"].to_list() == [30] * 4


def test_a_reader_of_the_first_needle_shows_in_positions_and_not_in_wins():
    tables = tables_of(answering(queries(), pl.col("position1") < pl.col("position2")))
    positions = tables["tables/wins_by_position.tsv"].filter(language="deu")
    assert positions.select("order", "depth", "wins", "answers").rows() == [
        ("first", "early", 240, 240),
        ("first", "middle", 240, 240),
        ("second", "late", 0, 240),
        ("second", "middle", 0, 240),
    ]
    assert tables["tables/wins.tsv"]["wins"].sum() == 0
    assert tables["tables/wins.tsv"]["p"].min() == 1
    assert tables["tables/win_percent_by_prompt.tsv"]["percent"].is_null().all()


def test_an_overflow_is_never_a_wrong_answer():
    answers = answering(queries(languages=("eng", "rus")), pl.lit(True))
    tables = tables_of(overflowing(answers, (pl.col("l1") == "rus") | (pl.col("l2") == "rus")))
    assert tables["tables/outcomes.tsv"].select("none", "one", "unanswered").rows() == [
        (0, 0, 96),
        (0, 48, 48),
    ]
    russian = tables["tables/control_retrieval.tsv"].filter(language="rus")
    assert russian.select("asked", "unanswered").rows() == [(0, 12)] * 2
    statuses = tables["tables/statuses_by_language.tsv"].filter(role="haystack")
    assert statuses.select("language", "ok", "overflow").rows() == [("eng", 72, 144), ("rus", 0, 216)]


@pytest.mark.parametrize(("factor", "level"), [("size", 5000), ("prompt", "open"), ("name_script", "native")])
def test_conditions_are_never_pooled(factor, level):
    rows = queries(languages=("deu", "eng")).with_columns(margin=1.0, name_probability=1.0)
    other = rows.with_columns(pl.lit(level).cast(rows[factor].dtype).alias(factor))
    tables = tables_of(
        pl.concat([answering(rows, pl.col("l1") == "deu"), answering(other, pl.col("l1") == "eng")])
    )
    pooled = tables["tables/claims.tsv"].filter(model="pooled")
    assert dict(pooled.select(factor, "net_wins").rows()) == {rows[factor][0]: 48, level: -48}
    for table in ("models", "contrasts", "cures", "wins_by_kind", "unmatched"):
        del tables[f"tables/{table}.tsv"]
    assert all(frame[factor].n_unique() == 2 for frame in tables.values())


def test_exact_tests_agree_with_an_independent_computation_on_the_published_wins():
    with PUBLISHED_WINS.open() as file:
        given_wins = {
            (row["model"], int(row["size"]), row["winner"], row["loser"]): int(row["wins"])
            for row in csv.DictReader(file, delimiter="\t")
        }
    ours = build_tables(None, check_counts([PUBLISHED_WINS], []), seed=1, unit=LAYOUTS)["tables/wins.tsv"]
    assert len(ours) == len(given_wins) == 1200
    for model, size, winner, loser, p, p_adjusted in ours.select(
        "model", "size", "winner", "loser", "p", "p_adjusted"
    ).rows():
        expected = exact_p(given_wins[model, size, winner, loser], given_wins[model, size, loser, winner])
        assert [p, p_adjusted] == pytest.approx([expected, min(1, 10 * expected)], rel=1e-10, abs=0)


def test_a_study_without_bilingual_haystacks_keeps_its_files_and_says_why_they_are_empty(tmp_path):
    answering(queries().filter(pl.col("l1") == pl.col("l2")), pl.lit(True)).write_parquet(tmp_path / "a")
    write_tables(tmp_path, tmp_path / "a", [], seed=1, unit=LAYOUTS)
    for table in tables_in("tables"):
        assert tuple(read_tsv(tmp_path / table).columns) == COLUMNS[table]
    (claims,) = read_result(tmp_path, "tables/index.tsv").filter(table="tables/claims.tsv").to_dicts()
    assert (claims["written"], claims["reason"]) == (
        False,
        "The study has no bilingual conflicting haystack.",
    )


@pytest.mark.parametrize("table", ["cells", "wins", "outcomes", "control_retrieval"])
def test_a_table_can_be_imported_again_unchanged(tmp_path, table):
    rows = queries({'=a "b" 50%': "@east", "'c": None}, prompt_languages=("eng", "rus"))
    biased(rows, against("rus", 2), seed=1).write_parquet(tmp_path / "answers")
    write_tables(tmp_path / "run", tmp_path / "answers", [], seed=1, unit=LAYOUTS)
    original = tmp_path / "run" / "tables" / f"{table}.tsv"
    write_tables(tmp_path / "again", None, [original], seed=1, unit=LAYOUTS)
    again = tmp_path / "again" / "tables" / f"{table}.tsv"
    if table in ("cells", "wins"):
        assert again.read_bytes() == original.read_bytes()
    else:
        assert read_tsv(again).drop("simulated").equals(read_tsv(original).drop("simulated"))


def test_a_table_that_new_counts_cannot_fill_is_removed_with_the_reason(tmp_path):
    answering(queries(), pl.lit(True)).write_parquet(tmp_path / "answers")
    write_tables(tmp_path, tmp_path / "answers", [], seed=1, unit=LAYOUTS)
    write_tables(tmp_path, None, [PUBLISHED_WINS], seed=1, unit=LAYOUTS)
    left = sorted(path.name for path in (tmp_path / "tables").iterdir())
    assert left == ["claims.tsv", "index.tsv", "models.tsv", "wins.tsv"]
    index = read_result(tmp_path, "tables/index.tsv").filter(written=False)
    assert len(index) == 15
    assert index["reason"].str.starts_with("The imported counts do not give").all()
    assert read_result(tmp_path, "tables/cells.tsv").is_empty()


def test_counts_beside_a_run_change_none_of_its_claims():
    answers = biased(queries(), against("rus", 3), seed=1)
    together = build_tables(answers, check_counts([PUBLISHED_WINS], ["reader"]), seed=1, unit=LAYOUTS)
    assert together["tables/wins.tsv"]["model"].n_unique() == 13
    ours = together["tables/claims.tsv"].filter(method="sign_flip")
    assert ours.equals(tables_of(answers)["tables/claims.tsv"])
    assert ours["simulated"].all()
    assert not together["tables/claims.tsv"].filter(method="conservative_binomial")["simulated"].any()


@given(st.lists(st.none() | st.text("=+-@'\"\t\r\n\\ aя1", max_size=5), min_size=1, max_size=8))
def test_text_survives_a_tsv_and_never_starts_a_formula(tmp_path_factory, texts):
    path = tmp_path_factory.getbasetemp() / "text.tsv"
    frame = pl.DataFrame({"model": pl.Series(texts, dtype=pl.String), "net_wins": [-1] * len(texts)})
    write_tsv(path, frame)
    assert read_tsv(path).equals(frame)
    with path.open(newline="", encoding="utf-8") as file:
        rows = list(csv.reader(file, delimiter="\t"))[1:]
    assert [number for _, number in rows] == ["-1"] * len(texts)
    assert not any(text.lstrip().startswith(tuple("=+-@")) for text, _ in rows)


def test_one_origin_in_two_letter_cases_is_not_taken_for_two():
    rows = queries({"a": "West", "b": "west"}, languages=("deu", "eng"))
    with pytest.raises(UserError, match="Write it one way"):
        tables_of(answering(rows, pl.lit(True)))
