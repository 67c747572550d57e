"""Fit every condition of a study, from its tables, and write posteriors/."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from functools import cache
from pathlib import Path

import polars as pl

from crossneedle.analysis.early_stop import WHY_WITHHELD, EarlyStop
from crossneedle.analysis.factors import TWO_LEVELS, comparisons, conditions_in
from crossneedle.analysis.margins import FEWEST_CLUSTERS
from crossneedle.analysis.posteriors.bias import fit_bias
from crossneedle.analysis.posteriors.compile import compiled_model
from crossneedle.analysis.posteriors.explained import explain_ranking
from crossneedle.analysis.posteriors.ranking import (
    BY_MODEL,
    PAIRS,
    RANKING,
    TERMS,
    Ranking,
    rank_languages,
    strength_changes,
)
from crossneedle.analysis.posteriors.ranking_cells import ranking_cells
from crossneedle.analysis.posteriors.sampling import Options, Row, diagnostics_of, interval_of, sample
from crossneedle.analysis.schemas import (
    COLUMNS,
    DRAW_COLUMNS,
    DRAWS,
    EXPLAINED,
    PAIR,
    PER_MODEL,
    PROPERTIES,
    tables_in,
)
from crossneedle.analysis.sign_flip import LEVEL
from crossneedle.analysis.tsv import from_rows, read_result, write_index, write_result
from crossneedle.domain.evidence import UnitOfEvidence
from crossneedle.domain.factors import CONDITION
from crossneedle.domain.vocabulary import POOLED
from crossneedle.io.notices import with_progress

BIAS, BY_ORIGIN = "posteriors/bias.tsv", "posteriors/bias_by_origin.tsv"
MARGIN, CONTRASTS, DIAGNOSTICS = (f"posteriors/{name}.tsv" for name in ("margin", "contrasts", "diagnostics"))
_NO_WINS = "No language won a contrastive pair whose mirror was answered too."
_WHEN_EMPTY = {
    **dict.fromkeys((RANKING, BY_MODEL, TERMS), _NO_WINS),
    PAIRS: "A scale can be contradicted only where the pairs with wins form a ring of languages.",
    MARGIN: "The study has no margin of a contrastive pair (`margin: fork` records them).",
    CONTRASTS: f"Comparing takes a ranking under {', or under '.join(TWO_LEVELS)} that differ.",
}
# Below the rounding error of a log-probability in float32.
_LEAST_ERROR = 1e-6


def write_posteriors(
    results: Path, options: Options, unit: UnitOfEvidence, *, explains: bool = False
) -> None:
    """Read a study's tables/, fit every model to them, and write posteriors/ with its index."""
    indexed = (BIAS, BY_ORIGIN, *_WHEN_EMPTY, DIAGNOSTICS)
    if EarlyStop.load(results):
        tables = _frames(defaultdict(list), (*indexed, EXPLAINED)) | {DRAWS: _table_of_draws([])}
        notes = dict.fromkeys(indexed, WHY_WITHHELD)
    else:
        names = [*tables_in("tables"), *([PROPERTIES] if explains else [])]
        given = {table: read_result(results, table) for table in names}
        tables = fit_posteriors(given, options, unit)
        notes = _notes_for_index(given["tables/wins.tsv"], tables)
    for table in (*indexed, *([EXPLAINED] if explains else [])):
        write_result(results, table, tables[table])
    tables[DRAWS].write_parquet(results / DRAWS)
    in_index = {table: frame for table, frame in tables.items() if table in indexed}
    write_index(results, "posteriors", in_index, notes)


def fit_posteriors(
    given: Mapping[str, pl.DataFrame], options: Options, unit: UnitOfEvidence
) -> dict[str, pl.DataFrame]:
    """Return every table under posteriors/ but the index and the pulls, from those under tables/."""
    cells = cells_to_fit(given["tables/cells.tsv"], given["tables/wins.tsv"])
    imported = given["tables/models.tsv"].filter(source="imported")["model"].to_list()
    effects = given["tables/claims.tsv"].group_by(CONDITION).agg(pl.col("design_effect").max().fill_null(1))
    to_rank = ranking_cells(cells, given["tables/wins_by_cluster.tsv"], imported).join(
        effects, on=CONDITION, how="left", maintain_order="left"
    )
    options = replace(options, by_conflict=unit.samples_facts)
    papers = fit_study(cells, options, to_rank.drop_nulls("cluster") if options.by_conflict else None)
    tables = papers | fit_scales(to_rank, given["tables/margins.tsv"], options, given.get(PROPERTIES))
    return tables | {DIAGNOSTICS: pl.concat([papers[DIAGNOSTICS], tables[DIAGNOSTICS]])}


def cells_to_fit(cells: pl.DataFrame, wins: pl.DataFrame) -> pl.DataFrame:
    """Return the study's cells. Wins that were imported without cells count as one cell, marked `summed`."""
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


def fit_study(
    cells: pl.DataFrame, options: Options, by_conflict: pl.DataFrame | None = None
) -> dict[str, pl.DataFrame]:
    """Fit the bias models to each condition, and return their tables and diagnostics.

    `options.prior` applies to these models alone. `by_conflict` is as for `fit_bias`.
    """
    rows: dict[str, list[Row]] = defaultdict(list)
    for condition in with_progress(conditions_in(cells), "Fitting biases", "conditions"):
        overall = cells.filter(**condition)
        own = None if by_conflict is None else by_conflict.filter(**condition)
        own = own if own is not None and len(own) else None
        fits = [(BIAS, "overall", overall)]
        if overall["origin"].drop_nulls().n_unique() > 1:
            fits.append((BY_ORIGIN, "by_origin", overall.drop_nulls("origin")))
        for table, fit, part in fits:
            seeded = options.seeded(fit, condition)
            estimates, diagnostics = fit_bias(part, seeded, own, by_origin=table != BIAS)
            rows[table] += [condition | estimate for estimate in estimates]
            rows[DIAGNOSTICS] += _labelled(diagnostics, condition, fit, options.prior)
    tables = _frames(rows, (BIAS, BY_ORIGIN, DIAGNOSTICS))
    return tables | {BY_ORIGIN: tables[BY_ORIGIN].sort(*CONDITION, "difference", "origin", *PAIR)}


def fit_scales(
    cells: pl.DataFrame, margins: pl.DataFrame, options: Options, properties: pl.DataFrame | None = None
) -> dict[str, pl.DataFrame]:
    """Fit, compare and explain the rankings, fit the margins, and return their tables and draws.

    `cells` are `ranking_cells`. `margins` and `properties` are the tables of those names.
    """
    rows: dict[str, list[Row]] = defaultdict(list)
    conditions, models = conditions_in(cells), sorted(set(cells["model"]))

    @cache
    def ranked(at: int, model: str | None) -> Ranking:
        """Return the ranking under the condition at an index, of one model or of all."""
        condition, own = conditions[at], cells if model is None else cells.filter(model=model)
        ranking = rank_languages(own.filter(**condition), options.seeded("ranking", condition))
        rows[DIAGNOSTICS] += _labelled(ranking.diagnostics, condition, "ranking")
        return ranking

    for at, condition in enumerate(with_progress(conditions, "Fitting rankings", "conditions")):
        for table, found in ranked(at, None).rows.items():
            rows[table] += [condition | row for row in found]
        rows[DRAWS] += (condition | row for row in _strength_draws(ranked(at, None), len(models)))
    for table, found in () if properties is None else _explanations(cells, properties, options):
        rows[table] += found
    # To pair a model's two rankings by conflict, they must not lean on those of other models.
    alone = models if options.by_conflict and len(models) > 1 else []
    for compared in comparisons(conditions, conditions_in(cells.drop_nulls("cluster"))):
        places = [conditions.index(dict(each)) for each in (compared.baseline, compared.condition)]
        together = strength_changes(compared, *(ranked(at, None) for at in places))
        rows[CONTRASTS] += [row for row in together if row["model"] not in alone]
        for model in alone:
            rows[CONTRASTS] += strength_changes(compared, *(ranked(at, model) for at in places))
    for condition in conditions_in(margins):
        estimates, diagnostics = fit_margins(margins.filter(**condition), options.seeded("margin", condition))
        rows[MARGIN] += estimates
        rows[DIAGNOSTICS] += _labelled(diagnostics, condition, "margin")
    tables = _frames(rows, (RANKING, BY_MODEL, PAIRS, TERMS, MARGIN, CONTRASTS, DIAGNOSTICS, EXPLAINED))
    return tables | {DRAWS: _table_of_draws(rows[DRAWS])}


def _strength_draws(ranking: Ranking, models: int) -> Iterator[Row]:
    """Yield each language's row with its draws as `log_odds`: by model, and pooled if there are several."""
    for row in (*ranking.rows[BY_MODEL], *(ranking.rows[RANKING] if models > 1 else ())):
        if (draws := ranking.strengths[row["model"]].get(row["language"])) is not None:
            yield row | {
                "model": row["model"] or POOLED,
                "term": "strength",
                "level": row["language"],
                "log_odds": draws,
            }


def _explanations(
    cells: pl.DataFrame, properties: pl.DataFrame, options: Options
) -> Iterator[tuple[str, list[Row]]]:
    """Explain each model's ranking under each condition, and yield the rows for each table."""
    fits = cells.sort(*CONDITION, "model", maintain_order=True).partition_by(PER_MODEL)
    for own in with_progress(fits, "Explaining rankings", "fits"):
        (condition,), model = conditions_in(own), own["model"][0]
        seeded = options.seeded(f"explained {model}", condition)
        found = explain_ranking(own, properties.filter(model=model), seeded, LEVEL / len(fits))
        labels = condition | {"model": model, "simulated": own["simulated"][0]}
        yield EXPLAINED, [labels | row for row in found.rows]
        yield DIAGNOSTICS, _labelled(found.diagnostics, condition, "explained")
        for row in found.rows:
            if (draws := found.effects.get((row["term"], row["level"]))) is not None:
                yield DRAWS, [labels | row | {"confounded": bool(row["confounded_with"]), "log_odds": draws}]
        if found.diagnostics and found.unexplained is not None:
            spread = interval_of(found.unexplained) | {"term": "unexplained_spread", "p_positive": None}
            yield TERMS, [labels | spread | {"passed": found.diagnostics["passed"]}]


def _table_of_draws(estimates: Iterable[Row]) -> pl.DataFrame:
    """Return draws.parquet, from rows that each have all their draws as `log_odds`."""
    labels = [name for name in DRAW_COLUMNS if name not in ("draw", "log_odds")]
    parts = (
        from_rows([row], labels).join(
            pl.DataFrame({"draw": range(len(row["log_odds"])), "log_odds": row["log_odds"]}), how="cross"
        )
        for row in estimates
    )
    return pl.concat([from_rows([], DRAW_COLUMNS), *parts], how="diagonal")


def _labelled(diagnostics: Row | None, condition: Row, fit: str, prior: str = "weak") -> list[Row]:
    """Return the row of diagnostics with its labels as a list, which is empty if nothing was fitted."""
    return [condition | diagnostics | {"fit": fit, "prior": prior}] if diagnostics else []


def _frames(rows: dict[str, list[Row]], tables: Iterable[str]) -> dict[str, pl.DataFrame]:
    """Turn the rows of each of `tables` into a frame with that table's columns."""
    return {table: from_rows(rows[table], COLUMNS[table]) for table in tables}


def _notes_for_index(wins: pl.DataFrame, tables: dict[str, pl.DataFrame]) -> dict[str, str]:
    """Return, by table, why it is empty or what it leaves out."""
    if wins.is_empty():
        return dict.fromkeys(tables, "The study has no contrastive pairs and no imported wins.")
    reasons = {table: reason for table, reason in _WHEN_EMPTY.items() if tables[table].is_empty()}
    if tables[DIAGNOSTICS].is_empty():
        reasons[DIAGNOSTICS] = (
            "Nothing was fitted, because no language pair has wins on both sides."
            if tables[BIAS]["one_sided"].any()
            else "Nothing was fitted, because no contrastive pair was won by a language."
        )
    without_origin = wins.filter(pl.col("origin").is_null())["model"].unique().sort()
    if tables[BY_ORIGIN].is_empty():
        reasons[BY_ORIGIN] = (
            "Comparing origins takes models of two or more origins, at the same size and prompt."
        )
    elif len(without_origin):
        reasons[BY_ORIGIN] = f"Models without an origin are left out: {', '.join(without_origin)}."
    return reasons


def fit_margins(margins: pl.DataFrame, options: Options) -> tuple[list[Row], Row | None]:
    """Fit margin.stan to one condition's rows of tables/margins.tsv.

    Return the rows of posteriors/margin.tsv, and the row of diagnostics unless nothing was fitted.
    """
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
    fit = sample(compiled_model("margin"), data, ["b"], options)
    fitted = [
        row | interval_of(draws) | {"estimate": "fitted", "passed": fit.diagnostics.passed}
        for row, draws in zip(used.to_dicts(), fit.draws["b"].T, strict=True)
    ]
    return fitted + rows, diagnostics_of(fit, len(used), simulated=used["simulated"].any())
