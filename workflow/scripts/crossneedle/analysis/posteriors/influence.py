"""Widen the posteriors for what the answers about one fact share, where the clusters are facts.

The fits take counts that are summed over clusters and divided by their dispersion. A fact also moves several
counts together, as a bad translation does in every model and pair. That is measured from each cluster's
*influence*, which is how far it moves an estimate, and added to the draws.
"""

import numpy as np
import polars as pl
from scipy import sparse
from scipy.special import stdtrit

from crossneedle.analysis.pairs import TRIALS
from crossneedle.analysis.posteriors.ranking_cells import dispersions
from crossneedle.analysis.posteriors.sampling import Draws
from crossneedle.analysis.schemas import PAIR
from crossneedle.analysis.sign_flip import LEVEL, SINGLE_CRITICAL, Floats, effective_clusters

COMPARISON = ("model", *PAIR, "asked")
_CELL = ("model", *PAIR)
_WINS = ("l1_wins", "l2_wins")
# Of a comparison's log-odds, if its outcomes were independent. The halves keep it finite.
VARIANCE = 1 / (pl.col("l1_wins") + 0.5) + 1 / (pl.col("l2_wins") + 0.5)


class Influences:
    """A matrix of how far each cluster moves the log-odds of each comparison.

    A comparison is a model, a language pair and the side that the question's language is on. It is made from
    one condition's `ranking_cells`, with a `design_effect` for what the facts of a packed haystack share.
    """

    def __init__(self, cells: pl.DataFrame) -> None:
        self.rows = cells.group_by(COMPARISON).agg(pl.col(_WINS).sum()).sort(COMPARISON).with_row_index("row")
        totals = self.rows.select(
            *COMPARISON, "row", share=pl.col("l1_wins") / TRIALS, total=TRIALS, variance=VARIANCE
        )
        # A cluster draws the share towards its own, which shrinks its residual.
        shrunk = (1 - TRIALS / pl.col("total")).sqrt()
        residual = (pl.col("l1_wins") - TRIALS * pl.col("share")) / shrunk * pl.col("design_effect").sqrt()
        own = (
            cells.drop_nulls("cluster")
            .filter(TRIALS > 0)
            .join(totals, on=COMPARISON)
            .select(
                "row",
                "cluster",
                column=pl.col("cluster").rank("dense") - 1,
                size=TRIALS.cast(float),
                influence=pl.when(shrunk > 0).then(residual * pl.col("variance")).otherwise(0.0),
            )
        )
        self.clusters: list[str] = own["cluster"].unique().sort().to_list()
        places, shape = (
            (own["row"].to_numpy(), own["column"].to_numpy()),
            (len(self.rows), len(self.clusters)),
        )
        self._influence, self._size = (
            sparse.csr_array((own[name].to_numpy(), places), shape) for name in ("influence", "size")
        )

    def on(self, weights: Floats) -> Floats:
        """Return each cluster's influence on weighted sums of the comparisons, with a row of `weights` each.

        It is widened as Student's t is, since few clusters say little about their own spread.
        """
        sizes = weights.any(axis=0) @ self._size
        freedom = max(1.0, float(effective_clusters(sizes)) - 1) if sizes.any() else 1.0
        found: Floats = weights @ self._influence * stdtrit(freedom, 1 - LEVEL / 2) / SINGLE_CRITICAL
        return found


def shared_noise(influence: Floats, assumed: Floats, count: int, random: np.random.Generator) -> Draws:
    """Return `count` normal draws with the covariance that the clusters give estimates beyond `assumed`."""
    values, vectors = np.linalg.eigh(influence @ influence.T - assumed)
    root = vectors * np.sqrt(values.clip(min=0)) @ vectors.T
    noise: Draws = random.standard_normal((count, len(root))) @ root
    return noise


def merged_cells(cells: pl.DataFrame, by_cluster: pl.DataFrame) -> pl.DataFrame:
    """Return `cells_to_fit` with the prompt languages of each model that was run merged into one cell.

    A pair's prompt languages are no sample of languages, so their effect is taken out and not counted as
    spread: the cell's log-odds are the mean of theirs. The new columns `fit_wins` and `fit_losses` have those
    log-odds, and about their variance.
    """
    dispersion = dispersions(by_cluster.filter(TRIALS > 0))
    weight = 1 / pl.col("model").replace_strict(dispersion, default=1.0, return_dtype=pl.Float64)
    typical = [(pl.col(name) + 0.5).log().mean().exp() for name in _WINS]
    worth = pl.len() * weight.first() * (1 / typical[0] + 1 / typical[1]) / VARIANCE.mean()
    # Stan's binomial takes whole numbers, and rounding must not leave a side without wins.
    whole = [
        pl.max_horizontal(((mean - 0.5) * worth).round(), pl.col(name).sum().sign()).cast(pl.Int64)
        for mean, name in zip(typical, _WINS, strict=True)
    ]
    merged = (
        by_cluster.group_by(COMPARISON)
        .agg(pl.col(_WINS).sum())
        .sort(COMPARISON)
        .group_by(_CELL)
        .agg(
            pl.col(_WINS).sum(),
            fit_wins=whole[0],
            fit_losses=whole[1],
            lopsided=pl.col("asked").sum() != 0,
        )
    )
    is_run = pl.col("model").is_in(by_cluster["model"].unique().to_list())
    run = (
        cells.filter(is_run)
        .drop("prompt_language", *_WINS)
        .unique()
        .join(merged, on=_CELL, how="left")
        .with_columns(pl.col(*_WINS, "fit_wins", "fit_losses").fill_null(0))
        .with_columns(pl.col("confounded") | pl.col("lopsided").fill_null(False))
        .drop("lopsided")
    )
    others = cells.filter(~is_run).with_columns(fit_wins="l1_wins", fit_losses="l2_wins")
    return pl.concat([run, others], how="diagonal")


def noise_of_groups(cells: pl.DataFrame, influences: Influences, count: int, seed: int) -> Draws:
    """Return `shared_noise` for the bias of each `group` of `merged_cells`, to add to its draws."""
    variance = 1 / (pl.col("fit_wins") + 0.5) + 1 / (pl.col("fit_losses") + 0.5)
    members = (
        cells.with_columns(weight=1 / pl.len().over("group"))
        .join(influences.rows.drop(_WINS), on=_CELL)
        .with_columns(kinds=pl.len().over(_CELL))
        .with_columns(weight=pl.col("weight") / pl.col("kinds"))
        .with_columns(assumed=variance * pl.col("weight") ** 2 * pl.col("kinds"))
        .sort("row")
    )
    noise, random = np.zeros((count, cells["group"].n_unique())), np.random.default_rng([seed, 1])
    # The origins of a pair come together, since what they share cancels in their difference.
    for _, pair in sorted(members.partition_by(PAIR, as_dict=True).items()):
        groups, place = np.unique(pair["group"], return_inverse=True)
        weights = np.zeros((len(groups), len(influences.rows)))
        weights[place, pair["row"].to_numpy()] = pair["weight"]
        assumed = np.diag(np.bincount(place, pair["assumed"]))
        noise[:, groups - 1] = shared_noise(influences.on(weights), assumed, count, random)
    return noise
