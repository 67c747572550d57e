"""Turn the draws of a ranking into rows of the result tables, and compare two rankings."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import polars as pl

from crossneedle.analysis.factors import Comparison
from crossneedle.analysis.pairs import models_behind
from crossneedle.analysis.posteriors.ranking_cells import confounded_languages, rankable
from crossneedle.analysis.posteriors.ranking_fit import RankingDraws, fit_ranking
from crossneedle.analysis.posteriors.sampling import (
    Draws,
    Options,
    Row,
    diagnostics_of,
    interval_of,
    share_of,
)
from crossneedle.domain.vocabulary import POOLED

RANKING, BY_MODEL, PAIRS, TERMS = (
    f"posteriors/ranking{ending}.tsv" for ending in ("", "_by_model", "_pairs", "_terms")
)
_FLAGS = ("confounded", "one_sided")
# Answers can stay the same by luck, so this many clusters are added as if they had been unrelated.
_UNRELATED_CLUSTERS = 2


@dataclass(frozen=True)
class Ranking:
    """One condition's ranking of the languages: its table rows, its diagnostics and its draws."""

    rows: dict[str, list[Row]]  # by table
    diagnostics: Row | None
    # By model, with None for all of them, and then by each language that it has a decisive outcome for.
    strengths: dict[str | None, dict[str, Draws]]
    influence: pl.DataFrame | None = None  # as in `RankingDraws`


def rank_languages(cells: pl.DataFrame, options: Options) -> Ranking:
    """Fit the ranking to one condition's `ranking_cells`, and return it with the rows of its tables."""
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
        for row in _language_rows(own, strengths[model]):
            is_flagged = row["language"] in flagged
            # Strengths sum to zero, so a confounded one moves all the others, though not their order.
            flags = {"confounded": is_flagged, "shifted": bool(flagged) and not is_flagged and "rank" in row}
            rows[RANKING if model is None else BY_MODEL].append(row | shared | flags | {"model": model})
    if draws is None:
        return Ranking(rows, None, strengths)
    rows[PAIRS] = [row | shared for row in _pair_rows(draws)]
    rows[TERMS] = [row | shared for row in _term_rows(draws)]
    diagnostics = diagnostics_of(draws.fit, len(used), simulated=used["simulated"].any())
    return Ranking(rows, diagnostics, strengths, draws.influence)


def _strengths(draws: RankingDraws | None, model: str | None, languages: set[str]) -> dict[str, Draws]:
    """Return the draws of each language's strength for one model, or for all if `model` is None."""
    if draws is None or not languages:
        return {}
    columns = draws.strength if model is None else draws.by_model[model]
    return {tag: column for tag, column in zip(draws.languages, columns.T, strict=True) if tag in languages}


def _language_rows(cells: pl.DataFrame, strengths: dict[str, Draws]) -> Iterator[Row]:
    """Yield a row for each language: the strongest first, and last those that could not be placed."""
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


def _pair_rows(draws: RankingDraws) -> Iterator[Row]:
    """Yield a row for each language pair, with how far it departs from what the strengths predict."""
    medians = dict(zip(draws.languages, np.median(draws.strength, axis=0).tolist(), strict=True))
    for (l1, l2), misfit in draws.misfit.items():
        row = {"l1": l1, "l2": l2, "expected": round(medians[l1] - medians[l2], 4), **interval_of(misfit)}
        yield row | {"fits_badly": row["ci_low"] > 0 or row["ci_high"] < 0}


def _term_rows(draws: RankingDraws) -> Iterator[Row]:
    """Yield a row for each other term of the model: the prompt language, the spreads and the dispersions."""
    for model, pull in draws.pull.items():
        yield {"term": "prompt_language", "model": model, **interval_of(pull)}
    for term, spread in draws.spreads.items():
        yield {"term": term, **interval_of(spread), "p_positive": None}
    for model, dispersion in draws.dispersion.items():
        yield {"term": "dispersion", "model": model, "median": dispersion}


def strength_changes(comparison: Comparison, baseline: Ranking, other: Ranking) -> Iterator[Row]:
    """Yield a row for each model and language, with the change in its strength between two conditions.

    Strengths are relative, so a change is measured against anchor languages that the factor should not move.
    """
    if baseline.diagnostics is None or other.diagnostics is None:
        return
    fits = (baseline.diagnostics, other.diagnostics)
    shared = comparison.labels | {
        "passed": all(fit["passed"] for fit in fits),
        "simulated": any(fit["simulated"] for fit in fits),
    }
    rows = [row for ranking in (baseline, other) for row in ranking.rows[RANKING] + ranking.rows[BY_MODEL]]
    flagged = {(row["model"], row["language"], flag) for row in rows for flag in _FLAGS if row[flag]}
    before, after = (
        [model for model, strengths in ranking.strengths.items() if model and strengths]
        for ranking in (baseline, other)
    )
    # The means of two different sets of models would differ whatever the factor does.
    pooled = [None] if before == after and len(before) > 1 else []
    for model in (*pooled, *(model for model in before if model in after)):
        changes = _changes(baseline.strengths[model], other.strengths[model])
        controls = comparison.controls(changes)
        steady = list(changes) if controls is None else controls
        sound = [tag for tag in steady if (model, tag, "confounded") not in flagged]
        anchors = sound or steady or list(changes)
        for language, change in changes.items():
            if anchors != [language] and language not in (controls or ()):
                flags = {flag: (model, language, flag) in flagged for flag in _FLAGS}
                flags["confounded"] |= not sound
                anchored = change - np.mean([changes[tag] for tag in anchors], axis=0)
                if baseline.influence is not None and other.influence is not None:
                    left = _left_after_pairing(baseline.influence, other.influence, language, anchors)
                    anchored -= (1 - left) * (anchored - np.median(anchored))
                yield (
                    {"model": model or POOLED, "language": language} | interval_of(anchored) | flags | shared
                )


def _left_after_pairing(
    before: pl.DataFrame, after: pl.DataFrame, language: str, anchors: list[str]
) -> float:
    """Return the factor that scales a change's standard error, since both rankings had the same facts."""
    first, second = (
        side.select("cluster", moved=sign * (pl.col(language) - pl.mean_horizontal(anchors)))
        for side, sign in ((before, -1), (after, 1))
    )
    apart = pl.concat([first, second])
    paired = apart.group_by("cluster", maintain_order=True).sum()
    unpaired = float((apart["moved"] ** 2).sum())
    share = float((paired["moved"] ** 2).sum()) / unpaired if unpaired else 1.0
    return float(np.sqrt((len(paired) * share + _UNRELATED_CLUSTERS) / (len(paired) + _UNRELATED_CLUSTERS)))


def _changes(before: dict[str, Draws], after: dict[str, Draws]) -> dict[str, Draws]:
    """Return the draws of each language's strength after, less those before."""
    changes = {}
    for language in sorted(before.keys() & after.keys()):
        count = min(len(before[language]), len(after[language]))
        changes[language] = after[language][:count] - before[language][:count]
    return changes
