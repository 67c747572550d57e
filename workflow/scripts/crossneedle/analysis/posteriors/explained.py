"""Explain one model's ranking: fit its languages' strengths on their properties, within ranking.stan.

The unit of evidence is the language. Languages differ for reasons that no property holds, and the fit
estimates by how much, so more answers never make up for having few languages.
"""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np
import polars as pl
from scipy.stats import rankdata

from crossneedle.analysis.posteriors.ranking_cells import confounded_languages, rankable
from crossneedle.analysis.posteriors.ranking_fit import Regression, fit_ranking
from crossneedle.analysis.posteriors.sampling import Draws, Options, Row, diagnostics_of
from crossneedle.analysis.schemas import PAIR

# In log-odds, for a level or for one standard deviation of a number.
_PRIOR_SCALE = 2.5
# Two things cannot be told apart if one accounts for this share of the other's variance.
_ALIKE = 0.8
# Languages beyond those that the properties could fit exactly. They show how much is left unexplained.
_LEAST_FREEDOM = 2
_ROUNDING = 1e-8
# The share of the allowed risk that the intervals take. What facts have in common is only approximated, and
# with all of it, facts that each favour a script gave a false effect in 7% of studies.
_RISK_TAKEN = 0.6


@dataclass(frozen=True)
class Explanation:
    """One model's rows of explained.tsv under one condition, with the fit behind them if there was one."""

    rows: list[Row]
    # By term and level.
    effects: dict[tuple[str, str | None], Draws] = field(default_factory=dict)
    unexplained: Draws | None = None
    diagnostics: Row | None = None


@dataclass(frozen=True, eq=False)
class _Column:
    """A number, or one level of a label, with its value for each language."""

    term: str
    level: str | None
    values: Draws
    # Why it gets no estimate, if it gets none.
    why_not: str | None = None

    @property
    def row(self) -> Row:
        """Return its labels in explained.tsv."""
        languages = int(self.values.sum()) if self.level else len(self.values)
        return {"term": self.term, "level": self.level, "languages": languages, "estimate": self.why_not}

    @property
    def scale(self) -> float:
        """Return the amount of it to which the prior's scale applies."""
        return 1.0 if self.level else float(self.values.std())


def explain_ranking(
    cells: pl.DataFrame, properties: pl.DataFrame, options: Options, level: float
) -> Explanation:
    """Fit one model's `ranking_cells` on its rows of properties.tsv.

    The intervals are wrong anywhere with a probability of `level` at most.
    """
    confounded = [language for _, language in confounded_languages(rankable(cells))]
    used = rankable(cells.filter(~pl.any_horizontal(pl.col(PAIR).is_in(confounded))))
    languages = sorted({*used["l1"], *used["l2"]})
    columns = list(_columns(properties, languages))
    # A level of one language stays in the fit, so that it does not pass for the reference.
    fitted = [one for one in columns if one.why_not in (None, "too_few_languages")]
    design = _centred(fitted, len(languages))
    is_wanted = any(one.why_not is None for one in fitted)
    if not is_wanted or len(languages) - 1 - np.linalg.matrix_rank(design, _ROUNDING) < _LEAST_FREEDOM:
        return Explanation([one.row | {"estimate": one.why_not or "too_few_languages"} for one in columns])

    left, lengths, right = np.linalg.svd(design, full_matrices=False)
    kept = lengths > _ROUNDING
    basis, lengths, right = left[:, kept], lengths[kept], right[kept]
    draws = fit_ranking(used, options, Regression(basis, _PRIOR_SCALE * lengths))
    explained, random = draws.effect @ basis.T, np.random.default_rng([options.seed, 2])
    # Where properties coincide, the data say nothing on how they share their effect, and the prior stands.
    prior = random.normal(0, _PRIOR_SCALE, (len(explained), len(fitted)))
    joint = explained @ np.linalg.pinv(design, rtol=_ROUNDING).T + prior - prior @ right.T @ right

    effects = {
        column: effect / column.scale
        for column, effect in zip(fitted, joint.T, strict=True)
        if column.why_not is None
    }
    found = _estimates(effects, fitted, explained, languages, _RISK_TAKEN * level)
    reference = dict.fromkeys(("median", "ci_low", "ci_high"), 0.0)
    return Explanation(
        [
            one.row
            | found.get(one, reference if one.why_not == "reference" else {})
            | {"passed": draws.fit.diagnostics.passed}
            for one in columns
        ],
        {(column.term, column.level): effect for column, effect in effects.items()},
        draws.spreads["unexplained"],
        diagnostics_of(draws.fit, len(used), simulated=used["simulated"].any()),
    )


def _estimates(
    effects: Mapping[_Column, Draws],
    fitted: Sequence[_Column],
    explained: Draws,
    languages: list[str],
    level: float,
) -> dict[_Column, Row]:
    """Return the numbers of each effect, with what it cannot be told from.

    `explained` has the draws of the part of each language's strength that the properties account for.
    """
    rivals = {column: _rival_terms(column, fitted) for column in effects}
    own = {
        column: _residual(column, [one for one in fitted if one.term not in terms and one is not column])
        for column, terms in rivals.items()
    }
    alone = {one: explained @ own[one] / (own[one] @ own[one]) / one.scale for one in effects if rivals[one]}
    numbers = _together([*effects.values(), *alone.values()], level)
    of_alone, rows = dict(zip(alone, numbers[len(effects) :], strict=True)), {}
    for column, (median, low, high) in zip(effects, numbers, strict=False):
        row: Row = {"estimate": "fitted", "median": median, "ci_low": low, "ci_high": high}
        # An effect that stands out beside its rivals has been told from them, unless only by the prior.
        is_identified = (
            np.linalg.norm(_residual(column, [one for one in fitted if one is not column])) > _ROUNDING
        )
        terms = [] if is_identified and (low > 0 or high < 0) else rivals[column]
        if terms:
            row |= dict(zip(("alone", "alone_low", "alone_high"), of_alone[column], strict=True))
        parts = own[column] ** 2
        lone = [tag for tag, part in zip(languages, parts, strict=True) if part >= _ALIKE * parts.sum()]
        rows[column] = row | {"confounded_with": ", ".join([*terms, *lone]) or None}
    return rows


def _columns(properties: pl.DataFrame, languages: list[str]) -> Iterator[_Column]:
    """Yield each number, and each level of each label. The commonest level is the others' reference.

    A level that one language has gets no estimate, since nothing could tell it from that language itself.
    """
    for term in properties["term"].unique().sort():
        own = properties.filter(pl.col("language").is_in(languages), term=term).sort("language")
        if own["level"].count():
            counts = Counter(own["level"].sort())
            for place, (level, count) in enumerate(counts.most_common()):
                why_not = "reference" if place == 0 else "too_few_languages" if count == 1 else None
                yield _Column(term, level, (own["level"] == level).to_numpy().astype(float), why_not)
        else:
            is_usable = own["number"].null_count() == 0 and own["number"].n_unique() > 1
            yield _Column(term, None, own["number"].to_numpy(), None if is_usable else "undetermined")


def _centred(columns: Sequence[_Column], languages: int) -> Draws:
    """Return a matrix of these columns, each less its mean and in units of its scale."""
    centred = [(one.values - one.values.mean()) / one.scale for one in columns]
    return np.array(centred).reshape(len(columns), languages).T


def _residual(column: _Column, others: Sequence[_Column]) -> Draws:
    """Return the part of a column that no sum of `others` accounts for."""
    own, design = _centred([column], len(column.values))[:, 0], _centred(others, len(column.values))
    residual: Draws = own - design @ np.linalg.lstsq(design, own, _ROUNDING)[0]
    return residual


def _rival_terms(column: _Column, columns: Sequence[_Column]) -> list[str]:
    """Return the other properties that a column cannot be told from.

    Those that account for most of it are named one by one, until enough of it is left.
    """

    def left_without(terms: Sequence[str]) -> float:
        rest = [one for one in columns if one is not column and one.term not in terms]
        return float((_residual(column, rest) ** 2).sum())

    def left_beside(term: str) -> float:
        return left_without([other for other in others if other != term])

    others = sorted({one.term for one in columns} - {column.term})
    rivals: list[str] = []
    for term in sorted(others, key=left_beside):
        if left_without(rivals) <= (1 - _ALIKE) * left_without(others):
            rivals.append(term)
    return sorted(rivals)


def _together(estimates: Sequence[Draws], level: float) -> list[list[float]]:
    """Return each estimate's median, and intervals that hold together (Besag and others, 1995).

    The numbers keep four significant digits, since a property may be in any unit.
    """
    draws = np.array(estimates)
    places = (rankdata(draws, axis=1) - 0.5) / draws.shape[1]
    tail = np.quantile(np.minimum(places, 1 - places).min(axis=0), level)
    numbers = np.quantile(draws, [0.5, tail, 1 - tail], axis=1).T
    return [[float(f"{number:.4g}") for number in row] for row in numbers]
