"""Fit every condition of a study, from its tables, and write posteriors/."""

from dataclasses import replace
from pathlib import Path

import polars as pl
from tqdm import tqdm

from crossneedle.core.hashing import draw
from crossneedle.posteriors.bias import fit_bias
from crossneedle.posteriors.ranking import BY_MODEL, PAIRS, RANKING, TERMS
from crossneedle.posteriors.ranking_cells import ranking_cells
from crossneedle.posteriors.scales import CONTRASTS, DIAGNOSTICS, MARGIN, fit_scales
from crossneedle.posteriors.summaries import Options, Row
from crossneedle.tables.schemas import COLUMNS, CONDITION, PAIR, PER_MODEL
from crossneedle.tables.tsv import from_rows, read_result, write_index, write_result

BIAS, BY_ORIGIN = "posteriors/bias.tsv", "posteriors/bias_by_origin.tsv"
_NO_WINS = "No language won a contrastive pair whose mirror was answered too."
_WHEN_EMPTY = {
    **dict.fromkeys((RANKING, BY_MODEL, TERMS), _NO_WINS),
    PAIRS: "A scale can be contradicted only where the pairs with wins form a ring of languages.",
    MARGIN: "The study has no margin of a contrastive pair (`margin: true` records them).",
    CONTRASTS: "Comparing takes a ranking under two prompts, or under two name scripts that differ.",
}


def write_posteriors(results: Path, options: Options) -> None:
    cells = cells_to_fit(read_result(results, "tables/cells.tsv"), read_result(results, "tables/wins.tsv"))
    imported = read_result(results, "tables/models.tsv").filter(source="imported")["model"].to_list()
    by_cluster, margins = (
        read_result(results, f"tables/{name}.tsv") for name in ("wins_by_cluster", "margins")
    )
    papers = fit_study(cells, options)
    tables = papers | fit_scales(ranking_cells(cells, by_cluster, imported), margins, options)
    tables[DIAGNOSTICS] = pl.concat([papers[DIAGNOSTICS], tables[DIAGNOSTICS]])
    for table, frame in tables.items():
        write_result(results, table, frame)
    write_index(results, "posteriors", tables, _reasons(cells, tables))


def cells_to_fit(cells: pl.DataFrame, wins: pl.DataFrame) -> pl.DataFrame:
    """The study's cells. Wins that were imported without cells count as one cell, marked `summed`."""
    key = [*PER_MODEL, *PAIR]
    totals = wins.filter(pl.col("winner") < pl.col("loser")).select(
        *PER_MODEL,
        "origin",
        "simulated",
        "confounded",
        l1="winner",
        l2="loser",
        l1_wins="wins",
        l2_wins="losses",
    )
    own = cells.select(*key, "prompt_language", "l1_wins", "l2_wins")
    return pl.concat(
        [
            own.join(totals.drop("l1_wins", "l2_wins"), on=key).with_columns(summed=False),
            totals.join(own, on=key, how="anti").with_columns(summed=True),
        ],
        how="diagonal",
    )


def fit_study(cells: pl.DataFrame, options: Options) -> dict[str, pl.DataFrame]:
    jobs = []
    for condition, overall in cells.sort(CONDITION).group_by(CONDITION, maintain_order=True):
        labels = dict(zip(CONDITION, condition, strict=True))
        jobs.append((BIAS, "overall", labels, overall))
        with_origin = overall.drop_nulls("origin")
        if with_origin["origin"].n_unique() > 1:
            jobs.append((BY_ORIGIN, "by_origin", labels, with_origin))
    rows: dict[str, list[Row]] = {BIAS: [], BY_ORIGIN: [], DIAGNOSTICS: []}
    for table, fit, labels, part in tqdm(jobs, desc="Fitting posteriors", unit="fit", delay=5):
        # A fit's seed follows from its own labels, so adding a size changes no other size's numbers.
        seeded = replace(options, seed=draw(options.seed, fit, labels))
        estimates, diagnostics = fit_bias(part, seeded, by_origin=table == BY_ORIGIN)
        rows[table] += [labels | estimate for estimate in estimates]
        if diagnostics:
            rows[DIAGNOSTICS].append(labels | diagnostics | {"fit": fit, "prior": options.prior})
    tables = {table: from_rows(found, COLUMNS[table]) for table, found in rows.items()}
    tables[BY_ORIGIN] = tables[BY_ORIGIN].sort(*CONDITION, "difference", "origin", *PAIR)
    return tables


def _reasons(cells: pl.DataFrame, tables: dict[str, pl.DataFrame]) -> dict[str, str]:
    if cells.is_empty():
        return dict.fromkeys(tables, "The study has no contrastive pairs and no imported wins.")
    reasons = {table: reason for table, reason in _WHEN_EMPTY.items() if tables[table].is_empty()}
    if tables[DIAGNOSTICS].is_empty():
        reasons[DIAGNOSTICS] = (
            "Nothing was fitted, because no language pair has wins on both sides."
            if tables[BIAS]["one_sided"].any()
            else "Nothing was fitted, because no contrastive pair was won by a language."
        )
    without_origin = cells.filter(pl.col("origin").is_null())["model"].unique().sort()
    if tables[BY_ORIGIN].is_empty():
        reasons[BY_ORIGIN] = (
            "Comparing origins takes models of two or more origins, at the same size and prompt."
        )
    elif len(without_origin):
        reasons[BY_ORIGIN] = f"Models without an origin are left out: {', '.join(without_origin)}."
    return reasons
