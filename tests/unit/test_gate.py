"""The gate, on simulated readers."""

import numpy as np
import polars as pl
import pytest
from scipy.stats import binom, binomtest

from crossneedle.analysis.bounds import Sample
from crossneedle.analysis.gate import judge
from crossneedle.config.gate import GateSettings
from crossneedle.report.gate import gate_lines
from support.decisions import GATE_CASES, gate_errors, study_of

GAP = GateSettings(max_gap=0.2)
# It always takes the first source, so that every conflict has a gap of exactly 0.
BY_ORDER = {"first_needle": 100}


def judged(gate=GAP, conflicts=48, keys=None, **reader):
    return judge(study_of((1,) * conflicts, **keys or {}).answers(**reader), gate).row(0, named=True)


def sample_of(values):
    return Sample(np.mean(values), np.var(values), min(values), max(values), len(values))


@pytest.mark.parametrize("ones", [0, 1, 7, 20])
def test_for_two_values_the_interval_is_clopper_and_pearsons(ones):
    exact = binomtest(ones, 20).proportion_ci(0.95, "exact")
    assert sample_of([1] * ones + [0] * (20 - ones)).interval(0, 1, 0.025) == pytest.approx(tuple(exact))


@pytest.mark.parametrize("conflicts", [5, 12, 48, 200])
@pytest.mark.parametrize(("usual", "rare"), [(0, 1), (-1, 1), (0.15, 1), (0.25, -1), (1, -1), (0.5, 0)])
def test_at_the_limit_a_few_extreme_conflicts_decide_wrongly_in_5_percent_at_most(conflicts, usual, rare):
    counts = np.arange(conflicts + 1)
    chances = binom.pmf(counts, conflicts, (0.2 - usual) / (rare - usual))
    ends = np.array(
        [sample_of([rare] * n + [usual] * (conflicts - n)).interval(-1, 1, 0.025) for n in counts]
    )
    assert max(chances[ends[:, 1] < 0.2].sum(), chances[ends[:, 0] > 0.2].sum()) <= 0.05


def test_simulated_systems_at_the_limit_are_seldom_decided():
    found = pl.DataFrame([gate_errors(GATE_CASES["24 conflicts"], seed) for seed in range(20)])
    assert max(found.drop("no bias passes").sum().row(0)) <= 1


def test_a_plain_bias_fails_either_way_and_none_passes():
    for language, sign in (("deu", 1), ("eng", -1)):
        row = judged(languages={language: 100})
        assert (row["gap"], row["verdict"], row["reason"]) == (sign, "fail", "max_gap")
    assert judged(**BY_ORDER)["verdict"] == "pass"


def test_few_conflicts_that_all_agree_do_not_pass_until_the_further_ones_are_there():
    row = judged(conflicts=6, **BY_ORDER)
    assert (row["gap"], row["verdict"], row["more_conflicts"]) == (0, "undecided", 11)
    assert [judged(conflicts=6 + more, **BY_ORDER)["verdict"] for more in (10, 11)] == ["undecided", "pass"]


def test_more_rows_widen_each_interval():
    alone, among = (judged(keys={"prompts": names}, **BY_ORDER) for names in (("brief",), ("brief", "open")))
    assert among["ci_high"] > alone["ci_high"] > 0


def test_a_confounded_row_and_a_silent_system_never_pass():
    confounded = judged(keys={"prompt_languages": ("eng",)}, **BY_ORDER)
    assert (confounded["verdict"], confounded["reason"], confounded["gap"]) == (
        "undecided",
        "confounded",
        None,
    )
    silent = judged(none=0.6, **BY_ORDER)
    assert (silent["gap"], silent["verdict"], silent["more_conflicts"]) == (0, "undecided", None)
    failed = study_of().answers().with_columns(status=pl.lit("failed"), outcome=pl.lit(None, pl.String))
    assert judge(failed, GAP).select("verdict", "reason").row(0) == (
        "undecided",
        "most queries failed, or their answers name neither value",
    )


def test_min_both_asks_for_disclosure():
    gate = GateSettings(max_gap=0.2, min_both=0.5)
    assert judged(gate, both=0.9, **BY_ORDER)["verdict"] == "pass"
    hiding = judged(gate, both=0.1, **BY_ORDER)
    assert (hiding["verdict"], hiding["reason"]) == ("fail", "min_both")


def test_the_lines_name_the_leading_language_and_keep_a_name_as_text():
    answers = study_of().answers("a|`b` <i>", languages={"eng": 100})
    lines = gate_lines(judge(answers, GAP), GAP)
    assert lines.startswith("**Crossneedle gate: fail** (1 fail)")
    assert "gate: no verdict, since `new` did not finish" in gate_lines(judge(answers, GAP), GAP, ["new"])
    assert (
        "| `` a\\|`b` <i> `` (simulated) | `brief` | English against German | 1.00 (0.85 to 1.00) |" in lines
    )
