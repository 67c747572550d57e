import math
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import polars as pl
import pytest
from scipy.special import expit
from scipy.stats import norm

from crossneedle.analysis.assemble import build_tables, write_tables
from crossneedle.analysis.counts import Counts
from crossneedle.analysis.posteriors import bias, compile
from crossneedle.analysis.posteriors.bias import PRIOR_SCALES
from crossneedle.analysis.posteriors.published import paper_intervals
from crossneedle.analysis.posteriors.sampling import ATTEMPTS, Attempt, Diagnostics, Options
from crossneedle.analysis.posteriors.study import (
    BIAS,
    BY_ORIGIN,
    DIAGNOSTICS,
    cells_to_fit,
    fit_study,
    write_posteriors,
)
from crossneedle.analysis.tsv import read_result, read_tsv
from crossneedle.domain.errors import UserError
from crossneedle.domain.evidence import LAYOUTS
from crossneedle.io import notices
from crossneedle.io.files import RESOURCES
from support.answers import against, biased, queries
from support.programs import fake_program

PUBLISHED_WINS = RESOURCES / "published" / "wins.tsv"
HOPELESS = Attempt(iter_warmup=20, iter_sampling=20, adapt_delta=0.8, max_treedepth=10)
PRIORS = list(PRIOR_SCALES)


def cells(*rows):
    """Each row is a model, its origin, a pair such as "deu eng", and the wins of each side."""
    listed = [(model, origin, *pair.split(), *wins) for model, origin, pair, *wins in rows]
    types = {"model": str, "origin": str, "l1": str, "l2": str, "l1_wins": int, "l2_wins": int}
    return pl.DataFrame(listed, schema=types, orient="row").with_columns(
        size=1000,
        prompt=pl.lit("name_only"),
        name_script=pl.lit("latin"),
        conflicts_per_haystack=1,
        prompt_language=pl.lit("cmn"),
        simulated=pl.col("model") == "simulated",
        confounded=False,
        summed=False,
    )


def one_pair(*scores):
    return cells(*((f"model {index}", None, "deu eng", *score) for index, score in enumerate(scores)))


def fit(data, prior="weak", seed=1, **options):
    return fit_study(data, Options(prior, seed, threads=2, **options))


def quantiles_by_integration(scores, scale):
    """The posterior of one pair's bias, from the model as the paper writes it, on a grid."""
    b = np.linspace(-12, 12, 301)
    spreads = np.linspace(0.05, 9.95, 100) if len(scores) > 1 else np.zeros(1)
    deviations = np.linspace(-6, 6, 241)
    density = np.zeros_like(b)
    for s in spreads:
        chance = expit(b[:, None] + s * deviations)
        likelihoods = [
            (chance**wins * (1 - chance) ** losses) @ norm.pdf(deviations) for wins, losses in scores
        ]
        density += np.prod(likelihoods, axis=0) * norm.pdf(b, scale=scale) * norm.pdf(s, scale=scale)
    return np.interp([0.5, 0.025, 0.975], (np.cumsum(density) - density / 2) / density.sum(), b)


@pytest.mark.parametrize("scores", [[(9, 3)], [(6, 0)], [(9, 3), (4, 0), (0, 5), (4, 0)]])
def test_the_posterior_is_that_of_the_papers_model(scores):
    long = [Attempt(iter_warmup=300, iter_sampling=6000, adapt_delta=0.9, max_treedepth=10)]
    (row,) = fit(one_pair(*scores), attempts=long)[BIAS].to_dicts()
    expected = quantiles_by_integration(scores, PRIOR_SCALES["weak"])
    assert [row["median"], row["ci_low"], row["ci_high"]] == pytest.approx(expected, rel=0.04, abs=0.1)
    assert row["spread_identified"] == (len(scores) > 1)


def test_the_published_wins_give_the_independent_fit(tmp_path, shared_data):
    write_tables(tmp_path, None, [PUBLISHED_WINS], seed=1, unit=LAYOUTS)
    data = cells_to_fit(read_result(tmp_path, "tables/cells.tsv"), read_result(tmp_path, "tables/wins.tsv"))
    ours = fit(data.with_columns(origin=None), "paper")[BIAS]
    theirs = read_tsv(shared_data / "pooled_fit.tsv").sort("size", "l1", "l2")
    assert ours.select("size", "l1", "l2").equals(theirs.select("size", "l1", "l2"))
    ends = ("median", "ci_low", "ci_high")
    assert np.abs(ours.select(ends).to_numpy() - theirs.select(ends).to_numpy()).max() < 0.15
    assert ours.select("passed", "summed", "simulated").unique().rows() == [(True, True, False)]


@pytest.mark.parametrize("prior", PRIORS)
def test_a_study_of_the_papers_shape_recovers_a_difference_between_origins(prior):
    rows = queries({f"model {index}": "east" if index < 3 else "west" for index in range(12)})

    def strength(side):
        in_the_east = against("rus", 1.5)(side) * (pl.col("origin") == "east")
        return against("rus", 1)(side) + in_the_east

    tables = build_tables(biased(rows, strength, seed=1), Counts(), seed=1, unit=LAYOUTS)
    data = cells_to_fit(tables["tables/cells.tsv"], tables["tables/wins.tsv"])
    estimates, diagnostics = bias.fit_bias(data, Options(prior, seed=1, threads=2), by_origin=True)
    assert (diagnostics["cells"], diagnostics["passed"]) == (600, True)
    differences = [row for row in estimates if row["origin"] == "east-west"]
    planted = [1.5 * ((row["l2"] == "rus") - (row["l1"] == "rus")) for row in differences]
    assert len(planted) == 10
    assert [row["median"] for row in differences] == pytest.approx(planted, abs=0.6)
    assert all(row["ci_low"] > 0 for row in differences if row["l2"] == "rus")


@pytest.mark.parametrize("prior", PRIORS)
@pytest.mark.parametrize("scores", [[(1, 1)], [(3, 1), (2, 2)], [(5, 0), (0, 5)], [(12, 0), (9, 1), (1, 0)]])
def test_tiny_studies_pass_the_gate(scores, prior):
    assert fit(one_pair(*scores), prior)[DIAGNOSTICS]["passed"].to_list() == [True]


EDGES = cells(
    ("a", "east", "deu eng", 8, 4),
    ("b", "west", "deu eng", 3, 7),
    ("a", "east", "deu rus", 9, 0),
    ("b", "west", "deu rus", 5, 0),
    ("a", "east", "eng rus", 0, 0),
    ("b", "west", "eng rus", 0, 0),
    ("a", "east", "rus tur", 0, 6),
    ("b", "west", "rus tur", 2, 5),
    ("c", None, "rus tur", 0, 0),
)
FLAGS = ("estimate", "one_sided", "direction", pl.col("median").is_not_null())


def test_a_one_sided_pair_is_flagged_under_the_weak_prior():
    rows = fit(EDGES)[BIAS]
    assert rows.select(FLAGS).rows() == [
        ("fitted", False, None, True),
        ("fitted", True, "deu", True),
        ("no_wins", False, None, False),
        ("fitted", False, None, True),
    ]
    assert rows.select("models", "l1_wins", "l2_wins", "cells").row(3) == ("a, b", 2, 11, 2)


def test_a_one_sided_pair_is_unbounded_under_the_papers_prior():
    tables = fit(EDGES, "paper")
    assert tables[BIAS].select(FLAGS).row(1) == ("unbounded", True, "deu", False)
    assert tables[BY_ORIGIN].filter(origin="east-west").select(FLAGS).rows() == [
        ("fitted", False, None, True),
        ("unbounded", True, None, False),
        ("no_wins", False, None, False),
        ("unbounded", True, "tur", False),
    ]
    assert tables[DIAGNOSTICS].select("fit", "cells", pl.col("spread").is_null()).rows() == [
        ("overall", 4, False),
        ("by_origin", 3, True),
    ]


def test_three_origins_give_three_differences_and_a_simulated_model_labels_what_it_touches():
    data = cells(
        ("a", "east", "deu eng", 30, 10),
        ("b", "west", "deu eng", 10, 30),
        ("simulated", "x", "deu eng", 20, 20),
    )
    tables = fit(data)
    assert tables[BIAS]["simulated"].to_list() == [True]
    differences = tables[BY_ORIGIN].filter("difference")
    assert differences.select("origin", "simulated").rows() == [
        ("east-west", False),
        ("east-x", True),
        ("west-x", True),
    ]
    assert differences["median"].to_list() == pytest.approx(math.log(3) * np.array([2, 1, -1]), abs=0.1)


def test_any_integer_seeds_a_fit_and_another_size_changes_nothing():
    data = one_pair((9, 3), (4, 4))
    first = fit(data, seed=-(10**30))[BIAS]
    with_more = fit(pl.concat([data.with_columns(size=500), data]), seed=-(10**30))[BIAS]
    assert with_more.filter(size=1000).equals(first)
    assert not fit(data, seed=0)[BIAS].equals(first)


@pytest.mark.parametrize(("last", "passed"), [(ATTEMPTS[0], True), (HOPELESS, False)])
def test_a_failing_fit_is_retried_and_then_marked_on_its_rows(last, passed):
    tables = fit(one_pair((9, 3), (4, 4)), attempts=[HOPELESS, last])
    assert tables[DIAGNOSTICS].select("attempts", "passed").rows() == [(2, passed)]
    assert tables[BIAS]["passed"].to_list() == [passed]


@pytest.mark.parametrize(
    "fault", [{"rhat": 1.011}, {"rhat": math.nan}, {"ess_bulk": 399}, {"ess_tail": 399}, {"divergences": 1}]
)
def test_each_part_of_the_gate_can_fail_a_fit(fault):
    borderline = {"rhat": 1.01, "ess_bulk": 400, "ess_tail": 400, "divergences": 0}
    assert Diagnostics(**borderline).passed
    assert not Diagnostics(**borderline | fault).passed


def test_with_nothing_to_fit_nothing_is_compiled_and_the_index_says_why(tmp_path, monkeypatch):
    monkeypatch.setenv("CROSSNEEDLE_HOME", str(tmp_path / "home"))
    counts = tmp_path / "counts.csv"
    counts.write_text("model,size,winner,loser,wins,origin\na,1,de,en,0,east\na,1,en,de,0,east\n")
    write_tables(tmp_path, None, [counts], seed=1, unit=LAYOUTS)
    write_posteriors(tmp_path, Options("weak", seed=1), LAYOUTS)
    assert not (tmp_path / "home").exists()
    assert read_result(tmp_path, BIAS)["estimate"].to_list() == ["no_wins"]
    reasons = dict(read_result(tmp_path, "posteriors/index.tsv").select("table", "reason").rows())
    assert "two or more origins" in reasons[BY_ORIGIN]
    assert "no contrastive pair was won" in reasons[DIAGNOSTICS]
    assert paper_intervals(tmp_path).is_empty()


def test_the_papers_intervals_are_offered_only_where_the_wins_are_the_papers(tmp_path):
    edited = tmp_path / "edited.tsv"
    edited.write_text(PUBLISHED_WINS.read_text().replace("1000\tcmn\tdeu\t5\t", "1000\tcmn\tdeu\t6\t", 1))
    write_tables(tmp_path, None, [edited], seed=1, unit=LAYOUTS)
    intervals = paper_intervals(tmp_path)
    assert intervals["size"].unique().to_list() == [2500, 5000, 10000, 25000]
    # Table 4 gives this one as Turkish against Russian.
    assert intervals.select("l1", "l2", "ci_low", "ci_high").row(-1) == ("rus", "tur", -4.12, -2.39)


def test_jobs_side_by_side_compile_once_and_an_edit_compiles_again(tmp_path, monkeypatch):
    """With a fake compiler, which hands back the executable of the real program."""
    real, builds = compile.compiled_model("bias").exe_file, []
    monkeypatch.setenv("CROSSNEEDLE_HOME", str(tmp_path / "a home"))
    monkeypatch.setattr(
        compile.cmdstanpy, "compile_stan_file", lambda source, **options: builds.append(source) or real
    )
    source = tmp_path / "program.stan"
    source.write_text("// one")
    with ThreadPoolExecutor(4) as pool:
        executables = {model.exe_file for model in pool.map(compile.compiled_source, [source] * 4)}
    assert len(builds) == len(executables) == 1
    source.write_text("// two")
    assert compile.compiled_source(source).exe_file not in executables
    assert sorted(path.name for path in tmp_path.iterdir()) == ["a home", "program.stan"]


def test_only_a_compilation_shows_progress(tmp_path, monkeypatch, capsys):
    """With a fake compiler, which is slow and hands back the executable of the real program."""
    real = compile.compiled_model("bias").exe_file
    monkeypatch.setenv("CROSSNEEDLE_HOME", str(tmp_path))
    monkeypatch.setattr(notices, "_SLOW_SECONDS", 0.05)
    monkeypatch.setattr(notices, "_SECONDS_BETWEEN_LOG_LINES", 0.05)
    monkeypatch.setattr(
        compile.cmdstanpy, "compile_stan_file", lambda source, **options: time.sleep(0.5) or real
    )
    capsys.readouterr()
    compile.compiled_model("margin")
    assert capsys.readouterr().err.count("Compiling the Stan program margin") > 2
    compile.compiled_model("margin")
    assert capsys.readouterr().err == ""


def test_a_cmdstan_that_cannot_be_set_up_says_how_to_get_it(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", fake_program(tmp_path / "bin", "micromamba", "exit 1"))
    monkeypatch.setenv("CROSSNEEDLE_HOME", str(tmp_path / "home"))
    monkeypatch.setenv("CMDSTAN", str(tmp_path / "absent"))
    with pytest.raises(UserError, match=r"could not be built(.|\n)*set CMDSTAN"):
        compile.compiled_model("bias")


def test_two_origins_with_one_score_and_no_spread_are_still_independent():
    tables = fit(cells(("a", "east", "deu eng", 20, 10), ("b", "west", "deu eng", 20, 10)))
    east, west, difference = (row["ci_high"] - row["ci_low"] for row in tables[BY_ORIGIN].to_dicts())
    assert east == west == pytest.approx(difference / math.sqrt(2), rel=0.08)
