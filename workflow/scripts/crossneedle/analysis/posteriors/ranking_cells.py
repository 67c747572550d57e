"""Prepare the cells that the ranking is fitted to, and judge how much evidence their counts are worth.

A cell is a row of win counts for one model and language pair.
"""

from collections import defaultdict

import polars as pl

from crossneedle.analysis.pairs import TRIALS
from crossneedle.analysis.schemas import PAIR, PER_MODEL
from crossneedle.config.pairs import connected_groups

_DISPERSION_STEPS = 10
# With fewer degrees of freedom, the estimate gives way to the worst case.
_ENOUGH_FREEDOM = 10


def ranking_cells(cells: pl.DataFrame, by_cluster: pl.DataFrame, imported: list[str]) -> pl.DataFrame:
    """Return the wins by model, pair, cluster and question, from `cells_to_fit` and wins_by_cluster.tsv.

    `asked` is 1 for a question in l1, -1 for one in l2, and otherwise 0. Imported models have no clusters.
    """
    asked = sum(
        sign * pl.col("prompt_language").eq_missing(pl.col(side)).cast(pl.Int64)
        for side, sign in (("l1", 1), ("l2", -1))
    )
    without_clusters = (
        cells.filter(pl.col("model").is_in(imported))
        .group_by(*PER_MODEL, *PAIR, "simulated", asked=asked)
        .agg(
            pl.col("l1_wins", "l2_wins").sum(),
            summed_confounded=(pl.col("summed") & pl.col("confounded")).any(),
        )
    )
    with_clusters = by_cluster.with_columns(
        asked=pl.col("asked_in").replace_strict({"l1": 1, "l2": -1, "other": 0}, return_dtype=pl.Int64),
        summed_confounded=False,
    ).drop("asked_in")
    return pl.concat([with_clusters, without_clusters], how="diagonal").sort(
        "model", *PAIR, "asked", "cluster"
    )


def rankable(cells: pl.DataFrame) -> pl.DataFrame:
    """Return the decisive cells of the largest group of languages that wins connect."""
    decisive = cells.filter(TRIALS > 0)
    groups = connected_groups({*decisive["l1"], *decisive["l2"]}, decisive.select(PAIR).unique().rows())
    return decisive.filter(pl.col("l1").is_in(groups[0] if groups else []))


def models_with_a_known_pull(cells: pl.DataFrame) -> list[str]:
    """Return the models for which the effect of the prompt language can be estimated.

    It shows only where one pair was decided under two kinds of question.
    """
    varied = cells.filter(pl.col("asked").n_unique().over("model", *PAIR) > 1)
    return sorted(set(varied["model"]))


def confounded_languages(cells: pl.DataFrame) -> set[tuple[str, str]]:
    """Return each (model, language) whose strength cannot be told from an effect of the prompt language."""
    unknown = cells.filter(~pl.col("model").is_in(models_with_a_known_pull(cells)))
    found = set()
    for side, sign in (("l1", 1), ("l2", -1)):
        found |= set(unknown.filter(pl.col("asked") == sign).select("model", side).rows())
        found |= set(cells.filter("summed_confounded").select("model", side).rows())
    # A language that meets only those has nothing else to be measured against.
    partners = defaultdict(set)
    for model, l1, l2 in cells.select("model", *PAIR).unique().rows():
        partners[model, l1].add((model, l2))
        partners[model, l2].add((model, l1))
    return found | {language for language, met in partners.items() if met <= found}


def dispersions(cells: pl.DataFrame) -> dict[str, float]:
    """Return, by model, how many times more a pair's clusters vary than independent outcomes would.

    It is at least 1, and 5 for a reader that gives one answer in five prompt languages. Counts without
    clusters get 1.
    """
    comparison = ("model", *PAIR, "asked")
    total = TRIALS.sum().over(comparison)
    share = pl.col("l1_wins").sum().over(comparison) / total
    residuals = cells.drop_nulls("cluster").with_columns(
        residual=pl.col("l1_wins") - TRIALS * share,
        # Each share is estimated from these very clusters, which shrinks their residuals.
        expected=TRIALS * share * (1 - share) * (1 - TRIALS / total),
        total=total,
        together=(TRIALS**2).sum().over(comparison) / total,
    )
    found = dict.fromkeys(cells["model"].unique().sort(), 1.0)
    for (model,), own in residuals.group_by("model"):
        varied = own.filter(pl.col("expected") > 0)
        units = varied.group_by(*PAIR, "cluster").agg(pl.col("residual").sum())
        for _ in range(_DISPERSION_STEPS if len(units) else 0):
            # It shrinks share * (1 - share) too, and more so the more the outcomes repeat.
            repeats = pl.min_horizontal(found[model], "together")
            expected = varied.select((pl.col("expected") / (1 - repeats / pl.col("total"))).sum()).item()
            last = found[model]
            found[model] = max(1.0, round(float((units["residual"] ** 2).sum() / expected), 4))
            if found[model] == last:
                break
        freedom = len(units) - len(units.select(PAIR).unique())
        sizes = own.group_by(*PAIR, "cluster").agg(size=TRIALS.sum())["size"].to_numpy()
        worst = float((sizes**2).sum() / sizes.sum())
        found[model] += round(max(0, 1 - freedom / _ENOUGH_FREEDOM) * max(0, worst - found[model]), 4)
    return found
