"""From stored log-probabilities to the margin's table and posterior."""

import math
from dataclasses import replace
from pathlib import Path

import polars as pl
import pytest
from scipy.stats import t

from crossneedle.analysis.posteriors.sampling import Options
from crossneedle.analysis.posteriors.study import fit_margins
from crossneedle.config.entries import parse_entry
from crossneedle.design.build import query_table
from crossneedle.domain.calls import Call, Limits, MarginPayload, Reply
from crossneedle.inference.backends.simulated import open_backend
from crossneedle.inference.models import identify
from crossneedle.inference.protocol import Model
from crossneedle.inference.stages.margins import calls_for_job, margin_queries, margin_table, start_calls
from crossneedle.inference.store.keys import Identity
from support.answers import answering, queries
from support.designs import design_of
from support.made_up_conflicts import conflict, design_with
from support.scales import tables_of

X1_IN_ENGLISH = (pl.col("l1") == "eng").cast(float) - (pl.col("l2") == "eng").cast(float)
SURNAME = 3 * ((pl.col("x1") == "Delcroft").cast(float) - (pl.col("x2") == "Delcroft").cast(float))
BY_CATEGORY = pl.col("category").replace_strict({"ceo": 0.0, "chairman": 0.5, "editor": 1.0, "vocalist": 2.5})


def margins(margin, name_probability=0.5, **design):
    """Of a reader that always gives x1, so that no language ever wins."""
    rows = answering(queries(languages=("deu", "eng"), **design), pl.lit(True))
    tables = tables_of(rows.with_columns(margin=margin, name_probability=name_probability))
    assert tables["tables/wins.tsv"]["wins"].sum() == 0
    return tables["tables/margins.tsv"]


def keys(**settings):
    entry = parse_entry({"name": "m", **settings})
    identity = Identity("answer", "transformers", "m", "commit", entry.keyed_settings("m"))
    model = Model("m", entry, identity, Path(), "study", records_margin=True)
    wanted = margin_queries(model, query_table(design_of(sizes=[100], languages=["eng", "rus"])))
    assert len(wanted) == 24 * 4 * 2
    return [call.key for call in start_calls(model, wanted)]


def test_a_margins_key_is_pinned_and_ignores_how_answers_are_sampled():
    assert keys()[0] == "2bdeae73ef5e859c73e8f60de78226e8"
    assert keys() == keys(temperature=0.7, seed=3, answer_budget=5) != keys(dtype="float32")


def test_a_persons_spellings_add_up_and_an_overflow_has_no_margin():
    asked = pl.DataFrame({"query": ["a", "b"]})
    logs = [math.log(chance) for chance in (0.1, 0.3, 0.15, 0.05)]
    call = Call("key", (), "", Limits(0, None), payload=MarginPayload((("A", "a"), ("B", "b"))))
    replies = Reply("ok", details={"log_probabilities": logs}), Reply("overflow")
    table = margin_table(asked, [(call, reply) for reply in replies])
    assert table.rows() == [("a", pytest.approx(math.log(2)), pytest.approx(0.6))]


def simulated_margins(*conflicts):
    entry = parse_entry({"backend": "simulated", "name": "m", "reader": {"surnames": {"Orvell": 40}}})
    model = Model("m", entry, identify("m", entry, Path()), Path(), "study", records_margin=True)
    design, replies = design_with(conflicts), []
    wanted = margin_queries(model, query_table(design))
    calls = [call for _, call in calls_for_job(model, design, wanted)]
    open_backend(model).answer(calls, lambda *measured: replies.append(measured))
    return wanted.join(margin_table(wanted, replies), on="query")


def test_values_of_which_one_opens_the_other_have_no_margin():
    values = [("15", "150"), ("Anna", "Ann"), ("15", "51")]
    found = simulated_margins(*(conflict(n, values=own) for n, own in enumerate(values)))
    assert set(found["x1"]) == {"15", "51"}


def test_the_simulated_margin_is_the_same_however_many_spellings_a_value_has():
    plain = conflict(0, ("deu", "eng"))
    german = replace(plain.wordings["deu"], written=("Orwell", "Tasman"))
    spelt = simulated_margins(replace(plain, wordings=plain.wordings | {"deu": german}))
    assert set(spelt["names1"].list.len()) == {1, 2}
    assert spelt["margin"].to_list() == pytest.approx(simulated_margins(plain)["margin"].to_list())
    assert spelt["name_probability"].min() == pytest.approx(1)


def test_the_surname_position_and_prompt_language_cancel():
    asked = (pl.col("l1") == pl.col("prompt_language")).cast(float) - (
        pl.col("l2") == pl.col("prompt_language")
    )
    row = margins(0.7 * X1_IN_ENGLISH + SURNAME + 2 * asked + 5).row(0, named=True)
    assert (row["l1"], row["preference"], row["pairs"], row["clusters"]) == (
        "deu",
        pytest.approx(-0.7),
        48,
        12,
    )
    assert not row["low_probability"]
    assert not row["confounded"]


def test_more_prompt_languages_or_models_add_no_clusters():
    one = margins(BY_CATEGORY * X1_IN_ENGLISH, prompt_languages=["rus"])
    many = margins(
        BY_CATEGORY * X1_IN_ENGLISH, prompt_languages=["cmn", "rus", "tur"], models={"a": None, "b": None}
    )
    assert many["model"].to_list() == ["pooled", "a", "b"]
    assert many.select("models", "model_count").rows() == [("a, b", 2), ("a", 1), ("b", 1)]
    assert many["standard_error"].to_list() == [one["standard_error"].item()] * 3


def test_a_pair_counts_only_with_its_counterparts():
    asked_in_english = pl.col("prompt_language") == "eng"
    lost = ~asked_in_english & (pl.col("category") != "ceo")
    margin = pl.when(~lost).then(X1_IN_ENGLISH * (2 * asked_in_english - 1))
    row = margins(margin, pl.when(~lost).then(0.5)).row(0, named=True)
    assert (row["preference"], row["clusters"]) == (0, 3)


def test_unlikely_names_and_a_confounded_pair_are_flagged():
    assert margins(SURNAME, 0.02, prompt_languages=["eng"]).select("low_probability", "confounded").row(
        0
    ) == (True, True)


def test_the_posterior_is_students_t_over_clusters_and_needs_three():
    table = margins(BY_CATEGORY * X1_IN_ENGLISH)
    unvarying, thin = table.with_columns(standard_error=0.0), table.with_columns(clusters=pl.lit(2, pl.Int64))
    (fitted, exact, too_few), diagnostics = fit_margins(
        pl.concat([table, unvarying, thin]), Options("weak", 1, 2)
    )
    expected = t.interval(0.95, 11, fitted["preference"], fitted["standard_error"])
    assert (fitted["ci_low"], fitted["ci_high"]) == pytest.approx(expected, abs=0.05)
    assert exact["ci_low"] == exact["ci_high"] == -1
    assert (too_few["estimate"], too_few.get("median"), diagnostics["passed"]) == (
        "too_few_clusters",
        None,
        True,
    )
