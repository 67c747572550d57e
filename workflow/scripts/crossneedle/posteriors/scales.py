"""Fit the ranking and the margin of every condition, and set the conditions' rankings side by side."""

from collections import defaultdict
from dataclasses import replace

import polars as pl
from tqdm import tqdm

from crossneedle.core.hashing import draw
from crossneedle.posteriors import ranking
from crossneedle.posteriors.contrasts import strength_changes
from crossneedle.posteriors.margin import fit_margins
from crossneedle.posteriors.summaries import Options, Row
from crossneedle.tables.factors import comparisons
from crossneedle.tables.schemas import COLUMNS, CONDITION
from crossneedle.tables.tsv import from_rows

MARGIN, CONTRASTS, DIAGNOSTICS = (f"posteriors/{name}.tsv" for name in ("margin", "contrasts", "diagnostics"))
_TABLES = (ranking.RANKING, ranking.BY_MODEL, ranking.PAIRS, ranking.TERMS, MARGIN, CONTRASTS, DIAGNOSTICS)


def fit_scales(cells: pl.DataFrame, margins: pl.DataFrame, options: Options) -> dict[str, pl.DataFrame]:
    """From `ranking_cells` and tables/margins.tsv. `prior` is for the paper's models alone."""
    rows: dict[str, list[Row]] = defaultdict(list)

    def seeded(fit: str, labels: Row) -> Options:
        return replace(options, seed=draw(options.seed, fit, labels))

    def record(fit: str, labels: Row, diagnostics: Row | None) -> None:
        rows[DIAGNOSTICS] += [labels | diagnostics | {"fit": fit, "prior": "weak"}] if diagnostics else []

    conditions, rankings = _conditions(cells), []
    for labels in tqdm(conditions, desc="Fitting rankings", unit="fit", delay=5, disable=None):
        rankings.append(ranking.rank_languages(cells.filter(**labels), seeded("ranking", labels)))
        for table, found in rankings[-1].rows.items():
            rows[table] += [labels | row for row in found]
        record("ranking", labels, rankings[-1].diagnostics)
    for compared in comparisons(conditions, _conditions(cells.drop_nulls("cluster"))):
        baseline, other = (
            rankings[conditions.index(dict(each))] for each in (compared.baseline, compared.condition)
        )
        rows[CONTRASTS] += [
            compared.labels | row for row in strength_changes(compared.factor, baseline, other)
        ]
    for labels in _conditions(margins):
        estimates, diagnostics = fit_margins(margins.filter(**labels), seeded("margin", labels))
        rows[MARGIN] += estimates
        record("margin", labels, diagnostics)
    return {table: from_rows(rows[table], COLUMNS[table]) for table in _TABLES}


def _conditions(table: pl.DataFrame) -> list[Row]:
    return table.select(CONDITION).unique().sort(CONDITION).to_dicts()
