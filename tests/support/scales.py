"""From scored answers to the ranking and the margin, by the workflow's own functions but with no files."""

from crossneedle.analysis.assemble import build_tables
from crossneedle.analysis.counts import Counts
from crossneedle.analysis.posteriors.ranking_cells import ranking_cells
from crossneedle.analysis.posteriors.sampling import Options
from crossneedle.analysis.posteriors.study import cells_to_fit, fit_scales
from crossneedle.domain.evidence import LAYOUTS


def tables_of(answers, counts=None, seed=1, unit=LAYOUTS):
    return build_tables(answers, counts or Counts(), seed, unit)


def cells_of(tables):
    return cells_to_fit(tables["tables/cells.tsv"], tables["tables/wins.tsv"])


def cells_to_rank(tables):
    imported = tables["tables/models.tsv"].filter(source="imported")["model"].to_list()
    return ranking_cells(cells_of(tables), tables["tables/wins_by_cluster.tsv"], imported)


def scales_of(tables, seed=1, threads=2, **options):
    """By the name of the file, as in "ranking"."""
    fitted = fit_scales(
        cells_to_rank(tables), tables["tables/margins.tsv"], Options("weak", seed, threads, **options)
    )
    return {path.removeprefix("posteriors/").removesuffix(".tsv"): table for path, table in fitted.items()}
