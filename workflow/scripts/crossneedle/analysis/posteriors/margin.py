"""Fit margin.stan to one condition's rows of tables/margins.tsv."""

import polars as pl

from crossneedle.analysis.margins import FEWEST_CLUSTERS
from crossneedle.analysis.posteriors.compile import compiled_model
from crossneedle.analysis.posteriors.sampling import Options, Row, diagnostics_of, interval_of, sample

# Below the rounding error of a log-probability in float32.
_LEAST_ERROR = 1e-6


def fit_margins(margins: pl.DataFrame, options: Options) -> tuple[list[Row], Row | None]:
    """The rows of posteriors/margin.tsv, and the row of diagnostics unless there was nothing to fit."""
    enough = pl.col("clusters") >= FEWEST_CLUSTERS
    used = margins.filter(enough)
    rows = [row | {"estimate": "too_few_clusters"} for row in margins.filter(~enough).to_dicts()]
    if used.is_empty():
        return rows, None
    data = {
        "G": len(used),
        "clusters": used["clusters"].to_list(),
        "observed": used["preference"].to_list(),
        "standard_error": used["standard_error"].clip(lower_bound=_LEAST_ERROR).to_list(),
    }
    fit = sample(compiled_model("margin"), data, ["b"], options.seed, options.threads, options.attempts)
    fitted = [
        row | interval_of(draws) | {"estimate": "fitted", "passed": fit.diagnostics.passed}
        for row, draws in zip(used.to_dicts(), fit.draws["b"].T, strict=True)
    ]
    return fitted + rows, diagnostics_of(fit, len(used), simulated=used["simulated"].any())
