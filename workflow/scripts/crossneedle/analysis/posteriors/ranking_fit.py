"""Fit ranking.stan, a hierarchical Bradley-Terry model of the languages, to one condition's cells.

A cell is a row of win counts. A pull is a model's preference for the question's language, in log-odds.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import ArrayLike
from scipy import sparse

from crossneedle.analysis.pairs import TRIALS
from crossneedle.analysis.posteriors.compile import compiled_model
from crossneedle.analysis.posteriors.influence import COMPARISON, VARIANCE, Influences, shared_noise
from crossneedle.analysis.posteriors.ranking_cells import dispersions, models_with_a_known_pull
from crossneedle.analysis.posteriors.sampling import Draws, Fit, Options, sample
from crossneedle.analysis.schemas import PAIR

_ROUNDING = 1e-6


@dataclass(frozen=True)
class RankingDraws:
    """The posterior draws of a ranking, by the names of its languages, models and pairs."""

    fit: Fit
    languages: list[str]
    # A column for each language. A strength is its mean log-odds against all of them, itself included.
    strength: Draws
    by_model: dict[str, Draws]
    # What no scale explains, for each pair that another chain of pairs can contradict.
    misfit: dict[tuple[str, str], Draws]
    pull: dict[str, Draws]
    spreads: dict[str, Draws]
    dispersion: dict[str, float]
    # Where the clusters are conflicts: a row for each `cluster`, with its influence on each language.
    influence: pl.DataFrame | None
    # Under a `Regression`: a column for each column of its basis.
    effect: Draws


@dataclass(frozen=True)
class Regression:
    """The properties on which strengths are fitted, in the terms of ranking.stan."""

    # A row for each language, in sorted order.
    basis: Draws
    effect_scale: Draws


def fit_ranking(cells: pl.DataFrame, options: Options, regression: Regression | None = None) -> RankingDraws:
    """Sample the ranking of `rankable` cells, and add the uncertainty that ranking.stan leaves out."""
    dispersion, influences = dispersions(cells), None
    if options.by_conflict and cells["cluster"].count():
        influences = Influences(cells)
        cells = influences.rows.with_columns(cluster=pl.lit(None, pl.String))
    indexed = _RankingDesign(cells, dispersion)
    data = indexed.stan_data() | indexed.regression_data(regression)
    present = {"model": data["M"] > 1, "pair": data["L"] > 2, "cluster": data["K"] > 0}
    spread_names = [f"{term}_spread" for term, there in present.items() if there]
    spread_names += ["unexplained"] if regression else []
    keep = ["strength", *spread_names, *(f"{term}_z" for term in ("model", "pair") if present[term])]
    keep += [name for name, size in (("pull", "G"), ("flattening", "K"), ("effect", "P")) if data[size]]
    fit = sample(compiled_model("ranking"), data, keep, options)
    draws, random = fit.draws, np.random.default_rng(options.seed)

    strength, misfit = draws["strength"], {}
    if present["pair"]:
        deviations = draws["pair_spread"] * draws["pair_z"]
        summed = deviations @ indexed.sides.T
        on_the_scale = summed @ indexed.inverse_laplacian
        # Against all languages: the pairs that were asked as they were, and the others as they might be.
        unasked = draws["pair_spread"] * random.standard_normal(strength.shape) @ indexed.root_of_unasked()
        strength = strength - on_the_scale + (summed + unasked) / data["L"]
        left_over = (deviations - on_the_scale @ indexed.sides).T
        misfit = {pair: left_over[at] for at, pair in enumerate(indexed.pairs) if indexed.lies_on_a_cycle(at)}
    if present["cluster"]:
        # The clusters' own mean, which other clusters would not share.
        means = draws["cluster_spread"] * random.standard_normal(strength.shape) / np.sqrt(data["K"])
        strength = strength + (means - means.mean(axis=1, keepdims=True)) / draws["flattening"]
    pulls, influence = draws.get("pull", np.empty((len(strength), 0))), None
    if influences:
        weights, assumed = indexed.least_squares()
        moved = influences.on(weights)
        noise = shared_noise(moved, assumed, len(strength), random)
        strength, pulls = strength + noise[:, : data["L"]], pulls + noise[:, data["L"] :]
        influence = pl.DataFrame(moved[: data["L"]].T, indexed.languages, orient="row").with_columns(
            cluster=pl.Series(influences.clusters)
        )
    effect = draws.get("effect", np.empty((len(strength), 0)))
    if regression:
        effect = effect + _noise_along(regression.basis, strength - draws["strength"], random)
    by_model = {
        model: strength + (draws["model_spread"] * draws["model_z"][:, 0, at] if present["model"] else 0)
        for at, model in enumerate(indexed.models)
    }
    return RankingDraws(
        fit,
        indexed.languages,
        strength,
        by_model,
        misfit,
        pull={model: pulls[:, at] for at, model in enumerate(indexed.pulled)},
        spreads={name: draws[name][:, 0] for name in spread_names},
        dispersion=dispersion,
        influence=influence,
        effect=effect,
    )


def _noise_along(basis: Draws, added: Draws, random: np.random.Generator) -> Draws:
    """Return draws of the noise in the effects that is due to what was `added` to the strengths.

    It can follow a property, as when a fact favours one script. As much as lies in any other direction is
    left out, since ranking.stan has counted that as unexplained.
    """
    along, count = added @ basis, len(added)
    languages, effects = basis.shape
    elsewhere = ((added**2).sum() - (along**2).sum()) / count / (languages - 1 - effects)
    return shared_noise(along.T / np.sqrt(count), elsewhere * np.eye(effects), count, random)


class _RankingDesign:
    """A numbering of the cells' languages, models, pairs and clusters, with the matrices built on it."""

    def __init__(self, cells: pl.DataFrame, dispersion: dict[str, float]) -> None:
        self._cells = cells
        self.languages = sorted({*cells["l1"], *cells["l2"]})
        self.models = sorted(set(cells["model"]))
        self.pulled = models_with_a_known_pull(cells)
        self._weight = 1 / pl.col("model").replace_strict(dispersion, return_dtype=pl.Float64)
        pairs = cells.select(PAIR).unique().sort(PAIR)
        self.pairs: list[tuple[str, str]] = pairs.rows()
        self._l1, self._l2 = (_positions(pairs[side], self.languages) for side in PAIR)
        self.sides = _matrix(len(self.languages), (self._l1, 1), (self._l2, -1)).T.tocsr()
        self._laplacian = (self.sides @ self.sides.T).toarray()
        # The graph is connected, so the constant vector is all that keeps its Laplacian from an inverse.
        mean = np.full_like(self._laplacian, 1 / len(self.languages))
        self.inverse_laplacian = np.linalg.inv(self._laplacian + mean) - mean

    def root_of_unasked(self) -> Draws:
        """Return a square root of the Laplacian of the graph of pairs that were not asked."""
        count = len(self.languages)
        values, vectors = np.linalg.eigh(count * np.eye(count) - 1 - self._laplacian)
        root: Draws = vectors * np.sqrt(np.where(values > _ROUNDING, values, 0)) @ vectors.T
        return root

    def lies_on_a_cycle(self, pair: int) -> bool:
        """Tell whether another chain of pairs connects this pair's languages too."""
        l1, l2, inverse = self._l1[pair], self._l2[pair], self.inverse_laplacian
        return bool(inverse[l1, l1] + inverse[l2, l2] - 2 * inverse[l1, l2] < 1 - _ROUNDING)

    def least_squares(self) -> tuple[Draws, Draws]:
        """Return the weights that turn the cells' log-odds into strengths and pulls, and their covariance."""
        cells, count = self._cells, len(self.languages)
        first, second = (_positions(cells[side], self.languages) for side in PAIR)
        pull = (count + _positions(cells["model"], self.pulled), self._asked(cells))
        design = _matrix(count + len(self.models), (first, 1), (second, -1), pull)
        design = design.toarray()[:, : count + len(self.pulled)]
        weighted = design.T * cells.select(self._weight / VARIANCE).to_series().to_numpy()
        covariance = np.linalg.pinv(weighted @ design, rtol=_ROUNDING**2, hermitian=True)
        return covariance @ weighted, covariance

    def _asked(self, rows: pl.DataFrame) -> Any:
        """Return 1 for each row with its question in l1, -1 in l2, and 0 otherwise or with no known pull."""
        return rows["asked"].to_numpy() * rows["model"].is_in(self.pulled).to_numpy()

    def stan_data(self) -> dict[str, Any]:
        """Return the data of ranking.stan."""
        cells = self._cells.with_columns(
            pair=pl.struct(PAIR).rank("dense") - 1,
            comparison=pl.struct(COMPARISON).rank("dense") - 1,
            clustered=pl.col("cluster").is_not_null(),
            weight=self._weight,
        )
        rows = cells.unique("comparison").sort("comparison")
        clusters = sorted(set(cells["cluster"].drop_nulls()))
        counts = {
            "L": len(self.languages),
            "M": len(self.models),
            "E": len(self.pairs),
            "G": len(self.pulled),
            "K": len(clusters),
            "R": len(rows),
            "C": len(cells),
        }
        return counts | {
            "l1": self._l1 + 1,
            "l2": self._l2 + 1,
            "inverse_laplacian": self.inverse_laplacian,
            **_for_stan("side", self.sides),
            **_for_stan("comparison", self._comparison_matrix(rows)),
            **_for_stan("cell", self._cell_matrix(cells, len(rows), clusters)),
            "clustered": rows["clustered"].cast(int).to_numpy(),
            "trials": cells.select(TRIALS * pl.col("weight")).to_series().to_numpy(),
            "wins": (cells["l1_wins"] * cells["weight"]).to_numpy(),
        }

    def regression_data(self, regression: Regression | None) -> dict[str, Any]:
        """Return the data with which ranking.stan fits the strengths on properties, or on none."""
        count = len(self.languages)
        if regression is None:
            unused = {"effect_scale": [], "rough_strength": [], "rough_error": 0}
            return {"P": 0, "basis": np.empty((count, 0)), **unused}
        weights, covariance = self.least_squares()
        log_odds = ((self._cells["l1_wins"] + 0.5) / (self._cells["l2_wins"] + 0.5)).log().to_numpy()
        rough = (weights @ log_odds)[:count]
        return vars(regression) | {
            "P": len(regression.effect_scale),
            "rough_strength": rough - rough.mean(),
            "rough_error": float(np.sqrt(np.median(covariance.diagonal()[:count]))),
        }

    def _comparison_matrix(self, rows: pl.DataFrame) -> sparse.csr_array:
        """Return the matrix that sums strengths, pairs' deviations and pulls into comparisons."""
        # Stan flattens a matrix column by column.
        model, count = _positions(rows["model"], self.models), len(self.models)
        first, second = (model + count * _positions(rows[side], self.languages) for side in PAIR)
        pairs_from = count * len(self.languages)
        pulls_from = pairs_from + len(self.pairs)
        return _matrix(
            pulls_from + count,
            (first, 1),
            (second, -1),
            (pairs_from + rows["pair"].to_numpy(), 1),
            (pulls_from + _positions(rows["model"], self.pulled), self._asked(rows)),
        )

    def _cell_matrix(self, cells: pl.DataFrame, comparisons: int, clusters: list[str]) -> sparse.csr_array:
        """Return the matrix that sums comparisons and clusters' deviations into cells."""
        cluster, count = comparisons + _positions(cells["cluster"], clusters), len(clusters)
        first, second = (cluster + count * _positions(cells[side], self.languages) for side in PAIR)
        sign = cells["clustered"].to_numpy() * int(count > 1)
        columns = comparisons + count * len(self.languages) + 1
        return _matrix(columns, (cells["comparison"].to_numpy(), 1), (first, sign), (second, -sign))


def _positions(values: pl.Series, among: list[str]) -> Any:
    """Return the index of each value in `among`, or 0 for one that is not there."""
    places = {value: at for at, value in enumerate(among)}
    return np.array([places.get(value, 0) for value in values])


def _matrix(width: int, *entries: tuple[Any, ArrayLike]) -> sparse.csr_array:
    """Return a sparse matrix. Each of `entries` is (columns, weights), and adds one element to every row."""
    height = len(entries[0][0])
    columns = np.concatenate([column for column, _ in entries])
    weights = np.concatenate([np.broadcast_to(weight, height) for _, weight in entries]).astype(float)
    matrix = sparse.csr_array((weights, (np.tile(np.arange(height), len(entries)), columns)), (height, width))
    matrix.eliminate_zeros()
    return matrix


def _for_stan(name: str, matrix: sparse.csr_array) -> dict[str, Any]:
    """Return a sparse matrix as the three arrays that Stan's csr_matrix_times_vector takes."""
    return {f"{name}_w": matrix.data, f"{name}_v": matrix.indices + 1, f"{name}_u": matrix.indptr + 1}
