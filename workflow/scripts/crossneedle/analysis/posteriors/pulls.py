"""Fit pulls.stan, which puts language, place, the question's language, a copy and a label on one scale.

Each is a cue that a source may have. Its pull is how much it raises the log-odds of following that source.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
from scipy.linalg import block_diag, null_space
from scipy.optimize import linprog
from scipy.sparse import csr_array, hstack
from scipy.special import logit

from crossneedle.analysis.bounds import samples
from crossneedle.analysis.posteriors.compile import compiled_model
from crossneedle.analysis.posteriors.sampling import (
    ATTEMPTS,
    Attempt,
    Draws,
    Fit,
    Options,
    Row,
    interval_of,
    sample,
)
from crossneedle.analysis.schemas import COLUMNS, PER_MODEL, PULLS
from crossneedle.analysis.sign_flip import LEVEL
from crossneedle.analysis.tsv import from_rows, read_observations, write_result
from crossneedle.domain.vocabulary import CUES
from crossneedle.io.notices import with_progress

_ROUNDING = 1e-6
# The chains start on about the right scale, and so the first attempt can be shorter than for other fits.
_ATTEMPTS = (Attempt(250, 1000, 0.8, 10), *ATTEMPTS[1:])
# The Fisher information p * (1 - p) of a typical answer. It tunes the sampler, and is no part of the model.
_INFORMATION_PER_ANSWER = 0.15


@dataclass(frozen=True)
class _Pull:
    """One pull to report: which source has its cue in each answer, and its weights on the fitted means."""

    term: str
    level: str | None
    # For each answer: 1 if only the first source has this, -1 if only the second has, and otherwise 0.
    sign: Draws
    # Its value, as a sum of the fitted means.
    weights: Draws


def write_pulls(results: Path, answers_file: Path, label: str, options: Options) -> None:
    """Fit the pulls to a study's answers, and write posteriors/pulls.tsv."""
    answers = read_observations(answers_file)
    write_result(results, PULLS, fit_pulls(answers, label, replace(options, attempts=_ATTEMPTS)))


def fit_pulls(answers: pl.DataFrame, label: str, options: Options) -> pl.DataFrame:
    """Return the table of pulls, from one fit for each model and condition.

    `label` names the first of the study's two labels.
    """
    usable = answers.filter(
        pl.col("haystack").is_in(["bilingual_conflict", *CUES]), pl.col("choice").is_in(["x1", "x2"])
    )
    rows = []
    parts = sorted(usable.partition_by(*PER_MODEL, as_dict=True).items())
    for key, own in with_progress(parts, "Fitting pulls", "fits"):
        labels: Row = dict(zip(PER_MODEL, key, strict=True))
        labels |= {"simulated": own["simulated"][0], "clusters": own["cluster"].n_unique()}
        rows += [labels | row for row in _rows(own.sort("query_id"), label, options.seeded("pulls", labels))]
    return from_rows(rows, COLUMNS[PULLS])


def _rows(answers: pl.DataFrame, label: str, options: Options) -> Iterator[Row]:
    """Yield a row for each pull of one model and condition: an interval, a bound, or why there is neither."""
    design, pulls = _design(answers, label)
    follows = np.where(answers["choice"] == "x1", 1, -1)
    patterns = np.unique(design * follows[:, None], axis=0)
    estimates = [_kind_of_estimate(patterns, pull.weights) for pull in pulls]
    # The languages' pulls sum to zero, so they have one column fewer.
    terms = [pull.term for pull in pulls[1:]]
    fit = _sample(answers, design, follows, terms, options) if "fitted" in estimates else None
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
    """Return the design matrix X, and the pulls that some answer bears on, with the languages first."""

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
    basis = _sum_to_zero_basis(len(spoken))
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


def _sum_to_zero_basis(count: int) -> Draws:
    """Return an orthonormal basis, as columns, of the vectors of `count` numbers that sum to zero.

    Answers show only differences between languages, and independent normal priors are the same in any such
    basis. This one (Haar's) sets halves against each other, so that a row has few entries.
    """
    if count == 1:
        return np.empty((1, 0))
    left, right = count // 2, count - count // 2
    between = np.repeat([right, -left], [left, right]) / np.sqrt(left * right * count)
    return np.column_stack([between, block_diag(_sum_to_zero_basis(left), _sum_to_zero_basis(right))])


def _sample(answers: pl.DataFrame, design: Draws, follows: Draws, terms: list[str], options: Options) -> Fit:
    """Sample pulls.stan. `follows` is 1 where the first source was followed, and -1 elsewhere."""
    data = _stan_data(answers, design, follows, terms)
    pull_variances = 2 / (1 + _INFORMATION_PER_ANSWER * (design**2).sum(axis=0))
    variances = np.concatenate([pull_variances, data["resolution"] ** 2, np.ones(data["R"])])
    return sample(compiled_model("pulls"), data, ["pull"], options, variances)


def _stan_data(answers: pl.DataFrame, design: Draws, follows: Draws, terms: list[str]) -> dict[str, Any]:
    """Return the data of pulls.stan. `terms` names the term of each column of `design`.

    Each column deviates by cluster. A fact's own two values have a pull too, whose mean is zero.
    """
    facts = answers.select(pl.concat_str("cluster", "category", separator="\n")).to_series()
    value_signs = np.where(answers["x1"] < answers["x2"], 1.0, -1.0)
    blocks = [_split_by_group(column * follows, answers["cluster"]) for column in design.T]
    blocks.append(_split_by_group(value_signs * follows, facts))
    widths = [block.shape[1] for block in blocks]
    deviations = hstack(blocks, format="csr")
    term_of = np.repeat([*terms, "value"], widths)
    precisions = _INFORMATION_PER_ANSWER * deviations.power(2).sum(axis=0)
    by_term = [precisions[term_of == term] for term in dict.fromkeys(term_of)]
    return {
        "N": len(answers),
        "K": design.shape[1],
        "R": deviations.shape[1],
        "T": len(by_term),
        "E": deviations.nnz,
        "entries": deviations.data,
        "columns": deviations.indices,
        "row_starts": deviations.indptr,
        "mean_of": np.repeat(range(1, len(blocks) + 1), widths),
        "term_size": [len(own) for own in by_term],
        "information": [own.mean() for own in by_term],
        "resolution": np.array([(own**2).sum() ** -0.25 for own in by_term]),
    }


def _split_by_group(column: Draws, groups: pl.Series) -> csr_array:
    """Return a matrix that has the entries of `column` in a column for each group that has any."""
    rows = np.flatnonzero(column)
    present, places = np.unique(groups.rank("dense").to_numpy()[rows], return_inverse=True)
    return csr_array((column[rows], (rows, places)), (len(column), len(present)))


def _kind_of_estimate(patterns: Draws, weights: Draws) -> str:
    """Return how far the answers identify a pull.

    That is "fitted", "at_least", "at_most", "undetermined" (unbounded both ways) or "confounded". A row of
    `patterns` is the cues of a followed source less its rival's. If the pulls can move together so that no
    answer gets less likely, only the prior would stop them.
    """
    if np.abs(weights @ null_space(patterns)).max(initial=0) > _ROUNDING:
        return "confounded"
    zeros = np.zeros(len(patterns))
    up, down = (
        -linprog(-side * weights, -patterns, zeros, bounds=(-1, 1)).fun > _ROUNDING for side in (1, -1)
    )
    return "undetermined" if up and down else "at_least" if up else "at_most" if down else "fitted"


def _bound(answers: pl.DataFrame, agreement: Draws, estimate: str, scale: float) -> Row:
    """Return the one bound of a pull that no answer went against.

    It comes from the share of answers that follow the cue, which the other pulls only bring nearer a half.
    """
    side = 1 if estimate == "at_least" else -1
    cued = answers.select("cluster", follows=pl.Series(side * agreement > 0), all=0).filter(agreement != 0)
    share = samples(cued, ["all"], pl.col("follows"))[0,].interval(0, 1, LEVEL / 2)[0]
    if share <= 0.5:
        return {"estimate": "undetermined"}
    return {"ci_low" if side > 0 else "ci_high": round(side * scale * float(logit(share)), 4)}
