"""Simulated studies whose truth is known, for the calibration benchmark and for its test."""

from functools import cache
from pathlib import Path

import polars as pl

from crossneedle.figures.results import PAPER, Results
from crossneedle.posteriors.study import BIAS, fit_study
from crossneedle.posteriors.summaries import Options
from crossneedle.report.evidence import Evidence
from crossneedle.report.questions import bias, margin, ranking
from crossneedle.tables.schemas import tables_in
from support.designs import FIVE, design_of
from support.readers import SimulatedStudy
from support.results import results
from support.scales import cells_of, scales_of, tables_of

HABITS = {
    "none": {},
    "position": {"first_needle": 3},
    "surname": {"surnames": {"Delcroft": 4, "Quellman": 2}},
    "prompt language": {"prompt_language": 3},
    "one answer in all prompt languages": {"shared_noise": 1},
    "all of these in part": {
        "first_needle": 1.5,
        "surnames": {"Delcroft": 1.5},
        "prompt_language": 1.5,
        "shared_noise": 0.5,
        "both": 0.02,
        "none": 0.03,
    },
}
# They sum to zero, as the ranking's strengths do.
PLANTED = dict(zip(FIVE, (0.75, 0.0, 0.5, -1.25, 0.0), strict=True))
_LAYOUT_SEEDS = 8


@cache
def _study(seed):
    return SimulatedStudy(design_of(haystacks=["bilingual_conflict"], sizes=[400], seed=seed))


def simulated_tables(habit, seed, languages=None, models=1):
    """Five languages in five prompt languages, with one replicate."""
    study = _study(seed % _LAYOUT_SEEDS)
    reader = {**HABITS[habit], "languages": languages or {}, "seed": seed}
    answers = pl.concat(study.answers(f"{habit} {number}", **reader) for number in range(models))
    return tables_of(answers, seed=seed)


def false_findings(habit, seed, models=1):
    """Whether a study with no bias makes a claim, and whether the paper's test would mark a pair."""
    tables = simulated_tables(habit, seed, models=models)
    return {
        "claims": tables["tables/claims.tsv"]["claimed"].any(),
        "paper's tests": (tables["tables/wins.tsv"]["p_adjusted"] <= 0.05).any(),
    }


def summary_findings(habit, seed, models=1, threads=2):
    """For a study with no bias, which lines of the summary name a language, as a claim or as an estimate."""
    tables = simulated_tables(habit, seed, models=models)
    scales = {f"posteriors/{name}.tsv": table for name, table in scales_of(tables, seed, threads).items()}
    empty = results()
    found = Results({name: empty.table(name) for name in (*tables_in("posteriors"), PAPER)} | tables | scales)
    lines = {
        question.label: question.answer(Evidence(Path(), found, {}), found.conditions[0]).verdict
        != "None shown."
        for question in (bias.QUESTION, ranking.QUESTION, margin.QUESTION)
    }
    return lines | {"any line": any(lines.values())}


def coverage(habit, seed, models=1, threads=2, papers=False):
    """For each kind of interval, whether each one covers the planted value. Then whether the fits passed."""
    tables = simulated_tables(habit, seed, PLANTED, models)
    scales = scales_of(tables, seed, threads)

    def planted(column):
        return pl.col(column).replace_strict(PLANTED)

    def covers(table, truth):
        return table.select(truth.is_between(pl.col("ci_low"), pl.col("ci_high"))).to_series().to_list()

    lead = planted("l1") - planted("l2")
    found = {
        "ranking": covers(scales["ranking"], planted("language")),
        "ranking by model": covers(scales["ranking_by_model"], planted("language")),
        # A win takes two choices, so one answer has half its log-odds.
        "margin": covers(scales["margin"], lead / 2),
        "fits well": (~scales["ranking_pairs"]["fits_badly"]).to_list(),
        "passed": scales["diagnostics"]["passed"].to_list(),
    }
    if papers:
        found["paper's intervals"] = covers(
            fit_study(cells_of(tables), Options("weak", seed, threads))[BIAS], lead
        )
    return found
