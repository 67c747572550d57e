"""One condition's ranking, as rows of the result tables."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import polars as pl

from crossneedle.analysis.pairs import models_behind
from crossneedle.analysis.posteriors.ranking_cells import confounded_languages, rankable
from crossneedle.analysis.posteriors.ranking_fit import RankingDraws, fit_ranking
from crossneedle.analysis.posteriors.summaries import (
    Draws,
    Options,
    Row,
    diagnostics_of,
    interval_of,
    share_of,
)

RANKING, BY_MODEL, PAIRS, TERMS = (
    f"posteriors/ranking{ending}.tsv" for ending in ("", "_by_model", "_pairs", "_terms")
)


@dataclass(frozen=True)
class Ranking:
    rows: dict[str, list[Row]]  # by table
    diagnostics: Row | None
    # By model, with None for all of them, and then by each language that it has a decisive outcome for.
    strengths: dict[str | None, dict[str, Draws]]
    influence: pl.DataFrame | None = None  # as in `RankingDraws`


def rank_languages(cells: pl.DataFrame, options: Options) -> Ranking:
    """From one condition's `ranking_cells`."""
    used = rankable(cells)
    draws = fit_ranking(used, options) if len(used) else None
    confounded = confounded_languages(used)
    # The shared strengths and spreads carry a simulated model's data into every estimate.
    shared = {"simulated": cells["simulated"].any(), "passed": draws and draws.fit.diagnostics.passed}
    rows: dict[str, list[Row]] = {RANKING: [], BY_MODEL: []}
    strengths: dict[str | None, dict[str, Draws]] = {}
    for model in (None, *sorted(set(cells["model"]))):
        own, own_used = (part if model is None else part.filter(model=model) for part in (cells, used))
        strengths[model] = _strengths(draws, model, {*own_used["l1"], *own_used["l2"]})
        flagged = {language for whose, language in confounded if model in (None, whose)}
        for row in _ranked(own, strengths[model]):
            is_flagged = row["language"] in flagged
            # Strengths sum to zero, so a confounded one moves all the others, though not their order.
            flags = {"confounded": is_flagged, "shifted": bool(flagged) and not is_flagged and "rank" in row}
            rows[RANKING if model is None else BY_MODEL].append(row | shared | flags | {"model": model})
    if draws is None:
        return Ranking(rows, None, strengths)
    rows[PAIRS] = [row | shared for row in _pairs(draws)]
    rows[TERMS] = [row | shared for row in _terms(draws)]
    diagnostics = diagnostics_of(draws.fit, len(used), simulated=used["simulated"].any())
    return Ranking(rows, diagnostics, strengths, draws.influence)


def _strengths(draws: RankingDraws | None, model: str | None, languages: set[str]) -> dict[str, Draws]:
    if draws is None or not languages:
        return {}
    columns = draws.strength if model is None else draws.by_model[model]
    return {tag: column for tag, column in zip(draws.languages, columns.T, strict=True) if tag in languages}


def _ranked(cells: pl.DataFrame, strengths: dict[str, Draws]) -> Iterator[Row]:
    """The strongest first, and last the languages that could not be placed."""
    sides = [
        cells.select("model", language="l1", wins="l1_wins", losses="l2_wins"),
        cells.select("model", language="l2", wins="l2_wins", losses="l1_wins"),
    ]
    deciding = pl.col("model").filter(pl.col("wins") + pl.col("losses") > 0)
    totals = (
        pl.concat(sides)
        .group_by("language")
        .agg(pl.col("wins", "losses").sum(), *models_behind(deciding))
        .sort("language")
    )
    clustered = cells["cluster"].is_not_null().all()
    counted = {
        row["language"]: row | {"one_sided": (row["wins"] > 0) != (row["losses"] > 0), "clustered": clustered}
        for row in totals.to_dicts()
    }
    order = sorted(strengths, key=lambda language: -np.median(strengths[language]))
    ranks = (-np.array([strengths[language] for language in order])).argsort(axis=0).argsort(axis=0) + 1
    for at, language in enumerate(order):
        low, high = np.quantile(ranks[at], [0.025, 0.975], method="inverted_cdf").tolist()
        yield {
            **counted.pop(language),
            **interval_of(strengths[language]),
            "estimate": "fitted",
            "rank": at + 1,
            "rank_low": low,
            "rank_high": high,
            "p_first": share_of(ranks[at] == 1),
            "p_last": share_of(ranks[at] == len(order)),
        }
    for row in counted.values():
        yield row | {"estimate": "unconnected" if row["wins"] + row["losses"] else "no_wins"}


def _pairs(draws: RankingDraws) -> Iterator[Row]:
    medians = dict(zip(draws.languages, np.median(draws.strength, axis=0).tolist(), strict=True))
    for (l1, l2), misfit in draws.misfit.items():
        row = {"l1": l1, "l2": l2, "expected": round(medians[l1] - medians[l2], 4), **interval_of(misfit)}
        yield row | {"fits_badly": row["ci_low"] > 0 or row["ci_high"] < 0}


def _terms(draws: RankingDraws) -> Iterator[Row]:
    for model, pull in draws.pull.items():
        yield {"term": "prompt_language", "model": model, **interval_of(pull)}
    for term, spread in draws.spreads.items():
        yield {"term": term, **interval_of(spread), "p_positive": None}
    for model, dispersion in draws.dispersion.items():
        yield {"term": "dispersion", "model": model, "median": dispersion}
