"""Put together the tables of a study, from its answers and its imported counts."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

import polars as pl

from crossneedle.core.errors import UserError
from crossneedle.tables import binomial, tallies
from crossneedle.tables.claims import imported_claims, sign_flip_claims
from crossneedle.tables.contrasts import contrasts
from crossneedle.tables.count_forms import CELLS, CONTROLS, OUTCOMES, PERCENTS, Form
from crossneedle.tables.counts import Counts, check_counts, tables_to_write
from crossneedle.tables.margins import margins
from crossneedle.tables.pairs import (
    LAYOUT,
    contrastive_pairs,
    count_cells,
    sum_over_prompt_languages,
)
from crossneedle.tables.schemas import COLUMNS, CONDITION, PAIR, PER_MODEL, TYPES, tables_in
from crossneedle.tables.tsv import from_rows, schema, write_index, write_result

Tables = dict[str, pl.DataFrame]

_ANSWER_COLUMNS = (
    *PER_MODEL,
    *LAYOUT,
    *PAIR,
    *("query_id", "origin", "simulated", "prompt_language", "position1", "position2", "status", "outcome"),
    *("margin", "name_probability"),
)
_TOTALS = (*PER_MODEL, *PAIR, "l1_wins", "l2_wins", "pairs", "prompt_languages", "confounded")
_NO_PAIRS = "no bilingual conflicting haystack"
# For each table: what a run lacks when it is empty, and what imported counts lack.
_LACKS = {
    "tables/outcomes.tsv": ("no conflicting haystack", "the outcomes of single queries"),
    "tables/cells.tsv": (_NO_PAIRS, "wins by prompt language"),
    "tables/wins.tsv": (_NO_PAIRS, "wins"),
    "tables/claims.tsv": (_NO_PAIRS, "wins"),
    "tables/win_percent_by_prompt.tsv": (_NO_PAIRS, "wins by prompt language"),
    "tables/control_retrieval.tsv": ("no monolingual haystack whose needles agree", "control retrieval"),
    "tables/wins_by_category.tsv": (_NO_PAIRS, "categories"),
    "tables/wins_by_position.tsv": (f"{_NO_PAIRS} that was answered with one name", "needle positions"),
    "tables/statuses_by_language.tsv": ("no query", "statuses"),
    "tables/wins_by_cluster.tsv": (f"{_NO_PAIRS} that was answered beside its mirror", "layouts"),
    "tables/margins.tsv": ("no margin of a contrastive pair (`margin: true` records them)", "margins"),
    "tables/contrasts.tsv": ("no pair that was answered under two prompts or two name scripts", "layouts"),
}


def write_tables(results: Path, answers: Path | None, count_files: Sequence[str], seed: int) -> None:
    answered = pl.read_parquet(answers, columns=list(_ANSWER_COLUMNS), glob=False) if answers else None
    counts = check_counts(count_files, [] if answered is None else answered["model"].unique().to_list())
    tables = build_tables(answered, counts, seed)
    wanted = tables_to_write(counts, runs_models=answers is not None)
    for table, frame in tables.items():
        if table in wanted:
            write_result(results, table, frame)
        else:
            # An earlier run with other counts may have filled it.
            (results / table).unlink(missing_ok=True)
    reasons = {table: _reason(table, tables[table], tables["tables/models.tsv"]) for table in _LACKS}
    write_index(results, "tables", tables, reasons)


def build_tables(answers: pl.DataFrame | None, counts: Counts, seed: int) -> Tables:
    """Every table under tables/ but the index, by path. One that the data cannot fill has no rows."""
    sources = [_from_counts(counts)]
    if answers is not None:
        sources.append(_from_answers(answers.with_columns(pl.col(pl.Categorical, pl.Enum).cast(str)), seed))
    parts = defaultdict(list)
    for source in sources:
        for table, frame in source:
            parts[table].append(frame)
    models = _stack("tables/models.tsv", parts["tables/models.tsv"]).sort("model")
    _refuse_origins_in_two_cases(models)
    return {
        **{table: _labelled(table, parts[table], models) for table in tables_in("tables") if table in _LACKS},
        "tables/models.tsv": models,
    }


def _refuse_origins_in_two_cases(models: pl.DataFrame) -> None:
    seen: dict[str, str] = {}
    for model, origin in models.select("model", "origin").drop_nulls().iter_rows():
        if (other := seen.setdefault(origin.casefold(), origin)) != origin:
            raise UserError(
                f"The origin of {model} is '{origin}', and another's is '{other}'. Write it one way."
            )


def _from_answers(answers: pl.DataFrame, seed: int) -> list[tuple[str, pl.DataFrame]]:
    pairs = contrastive_pairs(answers)
    cells = count_cells(pairs)
    models = answers.select("model", "origin", "simulated", source=pl.lit("run")).unique()
    return [
        ("tables/models.tsv", models),
        ("tables/outcomes.tsv", tallies.outcomes(answers)),
        ("tables/control_retrieval.tsv", tallies.control_retrieval(answers)),
        ("tables/wins_by_category.tsv", tallies.wins_by_category(pairs)),
        ("tables/wins_by_position.tsv", tallies.wins_by_position(answers)),
        ("tables/statuses_by_language.tsv", tallies.statuses_by_language(answers)),
        ("tables/wins_by_cluster.tsv", tallies.wins_by_cluster(pairs)),
        ("tables/margins.tsv", margins(pairs)),
        *([] if (changes := contrasts(pairs, seed)) is None else [("tables/contrasts.tsv", changes)]),
        ("tables/cells.tsv", cells),
        ("tables/wins.tsv", binomial.wins(sum_over_prompt_languages(cells))),
        ("tables/win_percent_by_prompt.tsv", binomial.win_percent_by_prompt(cells)),
        *([("tables/claims.tsv", sign_flip_claims(pairs, seed))] if len(pairs) else []),
    ]


def _from_counts(counts: Counts) -> list[tuple[str, pl.DataFrame]]:
    def given(form: Form) -> pl.DataFrame:
        return from_rows(counts.records[form].values(), (*form.identity, *form.values, *form.extras))

    cells = given(CELLS)
    totals = pl.concat(
        [sum_over_prompt_languages(cells), from_rows(counts.win_totals, _TOTALS)], how="diagonal"
    )
    models = from_rows(counts.models.values(), ("model", "origin", "simulated")).with_columns(
        pl.col("simulated").fill_null(False), source=pl.lit("imported")
    )
    return [
        ("tables/models.tsv", models),
        *((form.table, given(form)) for form in (OUTCOMES, CONTROLS, PERCENTS)),
        ("tables/cells.tsv", cells),
        ("tables/wins.tsv", binomial.wins(totals)),
        ("tables/win_percent_by_prompt.tsv", binomial.win_percent_by_prompt(cells)),
        *([("tables/claims.tsv", imported_claims(totals))] if len(totals) else []),
    ]


def _stack(table: str, parts: Sequence[pl.DataFrame]) -> pl.DataFrame:
    columns = COLUMNS[table]
    stacked = pl.concat([from_rows([], columns), *parts], how="diagonal_relaxed")
    return stacked.select(columns).cast(schema(columns))


def _labelled(table: str, parts: Sequence[pl.DataFrame], models: pl.DataFrame) -> pl.DataFrame:
    """The table in its final order, with each model's origin and whether it is simulated."""
    columns = COLUMNS[table]
    pooled_is_simulated = models.filter(source="run")["simulated"].any()
    own_keys = [name for name in columns if TYPES[name] is str and name not in (*PER_MODEL, "origin")]
    return (
        _stack(table, parts)
        .drop("origin", "simulated", strict=False)
        .join(models, on="model", how="left")
        .with_columns(pl.col("simulated").fill_null(pooled_is_simulated))
        # The pooled rows are the ones without a source, and come first.
        .sort(pl.col("source").is_not_null(), "model", *CONDITION, *own_keys)
        .select(columns)
    )


def _reason(table: str, frame: pl.DataFrame, models: pl.DataFrame) -> str | None:
    run_lacks, counts_lack = _LACKS[table]
    absent = models.filter(~pl.col("model").is_in(frame["model"].unique().to_list()))
    sentences = []
    if run := absent.filter(source="run")["model"].to_list():
        whose = f" for {', '.join(run)}" if len(frame) else ""
        sentences.append(f"The study has {run_lacks}{whose}.")
    if imported := absent.filter(source="imported")["model"].to_list():
        whose = f" of {', '.join(imported)}" if len(frame) else ""
        sentences.append(f"The imported counts{whose} do not give {counts_lack}.")
    return " ".join(sentences) or None
