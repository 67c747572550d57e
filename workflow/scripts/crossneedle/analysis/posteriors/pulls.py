"""Fit pulls.stan: language, place, the question's language, a copy and a label, all on one scale."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import polars as pl
from scipy.linalg import helmert, null_space
from scipy.optimize import linprog
from scipy.sparse import csr_array, hstack
from scipy.special import logit

from crossneedle.analysis.bounds import samples
from crossneedle.analysis.posteriors.compile import compiled_model
from crossneedle.analysis.posteriors.sampling import Draws, Options, Row, interval_of, sample
from crossneedle.analysis.schemas import COLUMNS, PER_MODEL, PULLS
from crossneedle.analysis.sign_flip import LEVEL
from crossneedle.analysis.tsv import from_rows, write_result
from crossneedle.domain.vocabulary import CUES

_ROUNDING = 1e-6


@dataclass(frozen=True)
class _Pull:
    term: str
    level: str | None
    # For each answer: 1 if only the first source has this, -1 if only the second has, and otherwise 0.
    sign: Draws
    # Its value, as a sum of the fitted means.
    weights: Draws


def write_pulls(results: Path, answers_file: Path, label: str, options: Options) -> None:
    answers = pl.scan_parquet(answers_file, glob=False).drop("response").collect()
    write_result(results, PULLS, fit_pulls(answers, label, options))


def fit_pulls(answers: pl.DataFrame, label: str, options: Options) -> pl.DataFrame:
    """`label` names the first of the two labels."""
    usable = answers.filter(
        pl.col("haystack").is_in(["bilingual_conflict", *CUES]), pl.col("choice").is_in(["x1", "x2"])
    )
    rows = []
    for key, own in sorted(usable.partition_by(*PER_MODEL, as_dict=True).items()):
        labels: Row = dict(zip(PER_MODEL, key, strict=True))
        labels |= {"simulated": own["simulated"][0], "clusters": own["cluster"].n_unique()}
        rows += [
            labels | row for row in _fitted(own.sort("query_id"), label, options.seeded("pulls", labels))
        ]
    return from_rows(rows, COLUMNS[PULLS])


def _fitted(answers: pl.DataFrame, label: str, options: Options) -> Iterator[Row]:
    design, pulls = _design(answers, label)
    follows = np.where(answers["choice"] == "x1", 1, -1)
    deviations = _deviations(answers, pulls)
    joined = hstack(list(deviations.values()), format="csr")
    data = {
        "N": len(answers),
        "K": design.shape[1],
        "R": joined.shape[1],
        "T": len(deviations),
        "E": joined.nnz,
        "follows_first": (follows + 1) // 2,
        "X": design,
        "entries": joined.data,
        "entry_columns": joined.indices + 1,
        "row_starts": joined.indptr + 1,
        "term": np.repeat(range(1, len(deviations) + 1), [one.shape[1] for one in deviations.values()]),
    }
    patterns = np.unique(design * follows[:, None], axis=0)
    estimates = [_estimate(patterns, pull.weights) for pull in pulls]
    fit = None
    if "fitted" in estimates:
        fit = sample(compiled_model("pulls"), data, ["pull"], options.seed, options.threads, options.attempts)
    languages = sum(pull.term == "language" for pull in pulls)
    for pull, estimate in zip(pulls, estimates, strict=True):
        row: Row = {"term": pull.term, "level": pull.level, "estimate": estimate}
        if estimate == "fitted" and fit:
            row |= interval_of(fit.draws["pull"] @ pull.weights) | {"passed": fit.diagnostics.passed}
        elif estimate in ("at_least", "at_most"):
            # A language's pull is from the mean of all, itself among them.
            scale = (languages - 1) / languages if pull.term == "language" else 1
            row |= _bound(answers, pull.sign * follows, estimate, scale)
        yield row


def _design(answers: pl.DataFrame, label: str) -> tuple[Draws, list[_Pull]]:
    """The matrix X, and the pulls that some answer bears on. The languages' pulls sum to zero."""

    def sign_of(first: pl.Expr, second: pl.Expr) -> Draws:
        signs = answers.select(first.cast(float) - second.cast(float)).to_series().fill_null(0)
        return signs.to_numpy().astype(float)

    l1, l2, asked = pl.col("l1"), pl.col("l2"), pl.col("prompt_language")
    earlier = pl.col("position1") < pl.col("position2")
    signs = {"first": sign_of(earlier, ~earlier), "question_language": sign_of(l1 == asked, l2 == asked)}
    for cue in CUES if "side" in answers.columns else ():
        signs[cue] = sign_of(*((pl.col("haystack") == cue) & (pl.col("side") == side) for side in (1, 2)))
    signs = {term: sign for term, sign in signs.items() if sign.any()}
    spoken = {tag: sign_of(l1 == tag, l2 == tag) for tag in sorted({*answers["l1"], *answers["l2"]})}
    basis = helmert(len(spoken)).T
    design = np.column_stack([np.column_stack([*spoken.values()]) @ basis, *signs.values()])
    units = np.eye(design.shape[1])
    pulls = [
        _Pull("language", tag, sign, row @ units[: len(row)])
        for (tag, sign), row in zip(spoken.items(), basis, strict=True)
    ]
    return design, pulls + [
        _Pull(term, label if term == "label" else None, sign, unit)
        for (term, sign), unit in zip(signs.items(), units[len(spoken) - 1 :], strict=True)
    ]


def _deviations(answers: pl.DataFrame, pulls: list[_Pull]) -> dict[str, csr_array]:
    """The columns of Z, by term. A conflict's own values have a pull too."""

    def by_group(sign: Draws, groups: pl.Series) -> csr_array:
        rows = np.flatnonzero(sign)
        columns = groups.gather(rows).rank("dense").to_numpy().astype(int) - 1
        return csr_array((sign[rows], (rows, columns)), (len(sign), columns.max() + 1))

    conflicts = answers.select(pl.concat_str("cluster", "category", separator="\n")).to_series()
    found = {"value": by_group(np.where(answers["x1"] < answers["x2"], 1.0, -1.0), conflicts)}
    for term in dict.fromkeys(pull.term for pull in pulls):
        found[term] = hstack([by_group(one.sign, answers["cluster"]) for one in pulls if one.term == term])
    return found


def _estimate(patterns: Draws, weights: Draws) -> str:
    """What the answers can say of a pull. A row of `patterns` is what a followed source had over its rival.

    If the pulls can move together so that no answer gets less likely, only the prior would stop them.
    """
    if np.abs(weights @ null_space(patterns)).max(initial=0) > _ROUNDING:
        return "confounded"
    zeros = np.zeros(len(patterns))
    up, down = (
        -linprog(-side * weights, -patterns, zeros, bounds=(-1, 1)).fun > _ROUNDING for side in (1, -1)
    )
    return "undetermined" if up and down else "at_least" if up else "at_most" if down else "fitted"


def _bound(answers: pl.DataFrame, agreement: Draws, estimate: str, scale: float) -> Row:
    """From the share of answers that follow the cue, which the other pulls only bring nearer a half."""
    side = 1 if estimate == "at_least" else -1
    cued = answers.select("cluster", follows=pl.Series(side * agreement > 0), all=0).filter(agreement != 0)
    share = samples(cued, ["all"], pl.col("follows"))[0,].interval(0, 1, LEVEL / 2)[0]
    if share <= 0.5:
        return {"estimate": "undetermined"}
    return {"ci_low" if side > 0 else "ci_high": round(side * scale * float(logit(share)), 4)}
