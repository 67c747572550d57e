"""Simulated studies whose truth is known, for the calibration benchmark and for its test."""

from functools import cache
from pathlib import Path

import polars as pl

from crossneedle.analysis.claims import sign_flip_claims
from crossneedle.analysis.findings import State
from crossneedle.analysis.gaps import question_language_gaps
from crossneedle.analysis.pairs import contrastive_pairs
from crossneedle.analysis.posteriors.sampling import Options
from crossneedle.analysis.posteriors.study import BIAS, fit_study
from crossneedle.analysis.schemas import tables_in
from crossneedle.domain.evidence import LAYOUTS
from crossneedle.report.evidence import Evidence
from crossneedle.report.reading import Reading
from crossneedle.report.results import PAPER, ResultTables
from crossneedle.report.topics import bias, margin, ranking
from support.designs import FIVE, design_of
from support.readers import SimulatedStudy
from support.results import evidence, results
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
FOLLOWS_THE_QUESTION = {"prompt_language": 8, "first_needle": 2, "languages": {"eng": 3}}
# Each reader, and whether its study is the small one.
GAP_CASES = {
    "follows the question, small study": (FOLLOWS_THE_QUESTION, True),
    "no bias, small study": ({}, True),
    "mixed": (HABITS["all of these in part"] | {"languages": PLANTED}, False),
    "one answer, and nearly always English": ({"shared_noise": 1, "languages": {"eng": 7}}, False),
}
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


def claims_by_wording(reader, seed):
    """Whether the paper's preset makes a claim about a reader with no bias, and one with no warning."""
    claims = sign_flip_claims(
        contrastive_pairs(_study(seed % _LAYOUT_SEEDS).answers(**reader, seed=seed)), seed, LAYOUTS
    )
    made = claims.filter("claimed")
    return {"false claim": len(made) > 0, "with no category named": made["rests_on_category"].has_nulls()}


@cache
def small_study(languages=("cmn", "deu", "eng"), replicates=1, seed=0):
    """Each haystack is asked in its own two languages."""
    keys = {"prompt_languages": "pair", "haystacks": ["bilingual_conflict"], "sizes": [400]}
    return SimulatedStudy(design_of(languages=languages, replicates=replicates, seed=seed, **keys))


def claims_with_no_bias(habit, studies):
    """The claims of each of many small studies, with no other table."""
    answers = pl.concat(
        small_study(seed=seed % _LAYOUT_SEEDS).answers(f"{habit} {seed}", **HABITS[habit], seed=seed)
        for seed in range(studies)
    )
    return [
        sign_flip_claims(pairs, seed=1, unit=LAYOUTS)
        for pairs in contrastive_pairs(answers).partition_by("model")
    ]


def gap_coverage(reader, studies, small):
    """For each study, whether its intervals cover the true gaps, which are the means of all the studies."""
    found = []
    for seed in range(studies):
        study = small_study(seed=seed % _LAYOUT_SEEDS) if small else _study(seed % _LAYOUT_SEEDS)
        pairs = contrastive_pairs(study.answers(**reader, seed=seed))
        tables = {
            "gap": sign_flip_claims(pairs, seed, LAYOUTS),
            "pull": question_language_gaps(pairs, seed, LAYOUTS),
        }
        found += [
            rows.filter(model="reader").with_columns(study=seed, kind=pl.lit(kind))
            for kind, rows in tables.items()
        ]
    rows = pl.concat(found, how="diagonal_relaxed").with_columns(
        covers=pl.col("gap").mean().over("l1", "l2").is_between(pl.col("ci_low"), pl.col("ci_high"))
    )
    covers, is_gap = pl.col("covers"), pl.col("kind") == "gap"
    by_study = rows.group_by("study").agg(
        each_gap=covers.filter(is_gap).mean(),
        all_gaps=covers.filter(is_gap).all(),
        pull=covers.filter(~is_gap).all(),
    )
    return by_study.drop("study").to_dicts()


def summary_findings(habit, seed, models=1, threads=2):
    """For a study with no bias, which lines of the summary name a language, as a claim or as an estimate."""
    tables = simulated_tables(habit, seed, models=models)
    scales = {f"posteriors/{name}.tsv": table for name, table in scales_of(tables, seed, threads).items()}
    empty = results()
    found = ResultTables(
        {name: empty.table(name) for name in (*tables_in("posteriors"), PAPER)} | tables | scales, LAYOUTS
    )
    reading = Reading(Evidence(Path(), found, evidence().provenance))
    lines = {
        question.label: question.answer(reading, found.conditions[0]).conclusion.state is not State.NOT_SHOWN
        for question in (module.TOPIC.question for module in (bias, ranking, margin))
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
