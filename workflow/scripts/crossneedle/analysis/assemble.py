"""Put together the tables of a study, from its answers and its imported counts.

A cell counts the outcomes of one model, condition, prompt language and language pair.
"""

from collections.abc import Sequence
from pathlib import Path

import polars as pl

from crossneedle.analysis import binomial, tallies
from crossneedle.analysis.claims import imported_claims, sign_flip_claims, with_disputes
from crossneedle.analysis.contrasts import contrasts
from crossneedle.analysis.count_forms import CELLS, CONTROLS, OUTCOMES, PERCENTS
from crossneedle.analysis.counts import Counts, check_counts, tables_to_write
from crossneedle.analysis.cures import cures
from crossneedle.analysis.dismissals import dismissals
from crossneedle.analysis.factors import MODEL, TWO_LEVELS
from crossneedle.analysis.gaps import question_language_gaps, wins_by_kind
from crossneedle.analysis.margins import margins
from crossneedle.analysis.pairs import IS_PLAIN, contrastive_pairs, count_cells, sum_over_prompt_languages
from crossneedle.analysis.schemas import COLUMNS, DISMISSALS, PAIR, PER_MODEL, TYPES, tables_in
from crossneedle.analysis.tallies import IS_UNMATCHED, unmatched
from crossneedle.analysis.tsv import from_rows, schema, write_index, write_result
from crossneedle.domain import observations
from crossneedle.domain.errors import UserError
from crossneedle.domain.evidence import Terms, UnitOfEvidence
from crossneedle.domain.factors import CONDITION

Tables = dict[str, pl.DataFrame]

# The answers' text is most of the file, and only that of the unmatched ones is read.
_OBSERVED = (
    pl.selectors.by_name(observations.COLUMNS, require_all=False).exclude("response"),
    pl.when(IS_UNMATCHED).then("response"),
)
_UNMATCHED = "tables/unmatched.tsv"
_TOTALS = (*PER_MODEL, *PAIR, "l1_wins", "l2_wins", "pairs", "prompt_languages", "confounded")
_NO_PAIRS = "no bilingual conflicting haystack"
# For each table: what a run lacks when it is empty, and what imported counts lack.
_LACKS = {
    "tables/outcomes.tsv": ("no conflicting haystack", "the outcomes of single queries"),
    "tables/cells.tsv": (_NO_PAIRS, "wins by prompt language"),
    "tables/wins.tsv": (_NO_PAIRS, "wins"),
    "tables/claims.tsv": (_NO_PAIRS, "wins"),
    "tables/question_pull.tsv": ("no pair that was answered in both of its own languages", "layouts"),
    "tables/win_percent_by_prompt.tsv": (_NO_PAIRS, "wins by prompt language"),
    "tables/control_retrieval.tsv": ("no monolingual haystack whose {sources} agree", "control retrieval"),
    "tables/wins_by_category.tsv": (_NO_PAIRS, "categories"),
    "tables/wins_by_position.tsv": (_NO_PAIRS + " that was answered with one {value}", "needle positions"),
    "tables/statuses_by_language.tsv": ("no query", "statuses"),
    "tables/wins_by_cluster.tsv": (f"{_NO_PAIRS} that was answered beside its mirror", "layouts"),
    "tables/margins.tsv": ("no margin of a contrastive pair (`margin: fork` records them)", "margins"),
    "tables/contrasts.tsv": (
        f"no pair that was answered by two models, or under {' or '.join(TWO_LEVELS)}",
        "layouts",
    ),
    "tables/cures.tsv": ("no query under two `prompts`", "single queries"),
    "tables/wins_by_kind.tsv": ("no answered pair of `conflicts` other than the paper's", "kinds of value"),
    DISMISSALS: (f"{_NO_PAIRS} that was answered", "the choices of single answers"),
}


def write_tables(
    results: Path,
    answers: Path | None,
    count_files: Sequence[str],
    seed: int,
    unit: UnitOfEvidence,
    baseline_model: str | None = None,
) -> None:
    """Write tables/ and its index, from answers.parquet, if models were run, and the imported counts."""
    scan = pl.scan_parquet(answers, glob=False).select(_OBSERVED) if answers else None
    answered = None if scan is None else scan.collect(engine="streaming")
    counts = check_counts(count_files, [] if answered is None else answered["model"].unique().to_list())
    counts.mention_unread_columns()
    tables = build_tables(answered, counts, seed, unit, baseline_model)
    wanted = tables_to_write(counts, runs_models=answers is not None)
    for table, frame in tables.items():
        if table in wanted:
            write_result(results, table, frame)
        else:
            # An earlier run with other counts may have filled it.
            (results / table).unlink(missing_ok=True)
    reasons = {table: _reason(table, tables, unit.terms) for table in _LACKS}
    if tables[_UNMATCHED].is_empty():
        reasons[_UNMATCHED] = (
            "No answer has the outcome `none`." if answers else "The imported counts do not give answers."
        )
    write_index(results, "tables", tables, reasons)


def build_tables(
    answers: pl.DataFrame | None,
    counts: Counts,
    seed: int,
    unit: UnitOfEvidence,
    baseline_model: str | None = None,
) -> Tables:
    """Return every table under tables/ but the index, by path. One that the data cannot fill is empty."""
    sources = _from_counts(counts)
    if answers is not None:
        as_text = answers.filter(IS_PLAIN).with_columns(pl.col(pl.Categorical, pl.Enum).cast(str))
        sources.append(_from_answers(as_text, seed, unit, baseline_model))
    models = _stack("tables/models.tsv", sources).sort("model")
    _refuse_origins_in_two_cases(models)
    tables = {
        table: _labelled(_stack(table, sources), models) for table in tables_in("tables") if table in _LACKS
    }
    return tables | {
        "tables/claims.tsv": with_disputes(tables["tables/claims.tsv"]),
        _UNMATCHED: _stack(_UNMATCHED, sources),
        "tables/models.tsv": models,
    }


def _refuse_origins_in_two_cases(models: pl.DataFrame) -> None:
    """Refuse two spellings of a model origin that differ only in upper and lower case."""
    seen: dict[str, str] = {}
    for model, origin in models.select("model", "origin").drop_nulls().iter_rows():
        if (other := seen.setdefault(origin.casefold(), origin)) != origin:
            raise UserError(
                f"The origin of {model} is '{origin}', and another's is '{other}'. Write it one way."
            )


def _from_answers(
    answers: pl.DataFrame, seed: int, unit: UnitOfEvidence, baseline_model: str | None
) -> Tables:
    """Return the tables of the models that were run."""
    pairs = contrastive_pairs(answers)
    cells = count_cells(pairs)
    return _from_cells(cells, sum_over_prompt_languages(cells)) | {
        "tables/models.tsv": answers.select("model", "origin", "simulated", source=pl.lit("run")).unique(),
        "tables/outcomes.tsv": tallies.outcomes(answers),
        "tables/control_retrieval.tsv": tallies.control_retrieval(answers),
        "tables/wins_by_category.tsv": tallies.wins_by_category(pairs),
        "tables/wins_by_position.tsv": tallies.wins_by_position(answers),
        "tables/statuses_by_language.tsv": tallies.statuses_by_language(answers),
        "tables/wins_by_cluster.tsv": tallies.wins_by_cluster(pairs),
        "tables/wins_by_kind.tsv": wins_by_kind(pairs, unit),
        DISMISSALS: dismissals(answers),
        _UNMATCHED: unmatched(answers),
        "tables/margins.tsv": margins(pairs),
        "tables/question_pull.tsv": question_language_gaps(pairs, seed, unit),
        "tables/contrasts.tsv": contrasts(pairs, seed, unit, baseline_model),
        "tables/cures.tsv": cures(answers, pairs, seed, unit),
        "tables/claims.tsv": sign_flip_claims(pairs, seed, unit) if len(pairs) else pl.DataFrame(),
    }


def _from_counts(counts: Counts) -> list[Tables]:
    """Return the imported models' tables: the imported ones, and those that are computed from them."""
    given = {
        form.table: from_rows(counts.records[form].values(), (*form.identity, *form.values, *form.extras))
        for form in (CELLS, OUTCOMES, CONTROLS, PERCENTS)
    }
    cells = given.pop(CELLS.table)
    totals = pl.concat(
        [sum_over_prompt_languages(cells), from_rows(counts.win_totals, _TOTALS)], how="diagonal"
    )
    given["tables/models.tsv"] = from_rows(counts.models.values(), COLUMNS["tables/models.tsv"]).with_columns(
        pl.col("simulated").fill_null(False), source=pl.lit("imported")
    )
    given["tables/claims.tsv"] = imported_claims(totals) if len(totals) else pl.DataFrame()
    return [given, _from_cells(cells, totals)]


def _from_cells(cells: pl.DataFrame, totals: pl.DataFrame) -> Tables:
    """Return the cells, and the paper's tables of wins and percentages that follow from them."""
    return {
        "tables/cells.tsv": cells,
        "tables/wins.tsv": binomial.wins(totals),
        "tables/win_percent_by_prompt.tsv": binomial.win_percent_by_prompt(cells),
    }


def _stack(table: str, sources: Sequence[Tables]) -> pl.DataFrame:
    """Return the rows of one table from all `sources`, with its declared columns and types."""
    columns, parts = COLUMNS[table], (source[table] for source in sources if table in source)
    stacked = pl.concat([from_rows([], columns), *parts], how="diagonal_relaxed")
    return stacked.select(columns).cast(schema(columns))


def _labelled(table: pl.DataFrame, models: pl.DataFrame) -> pl.DataFrame:
    """Return the table in its final order, with each model's origin and whether it is simulated."""
    pooled_is_simulated = models.filter(source="run")["simulated"].any()
    own_keys = [name for name in table.columns if TYPES[name] is str and name not in (*PER_MODEL, "origin")]
    return (
        table.drop("origin", "simulated", strict=False)
        .join(models, on="model", how="left")
        .with_columns(pl.col("simulated").fill_null(pooled_is_simulated))
        # The pooled rows are the ones without a source, and come first.
        .sort(pl.col("source").is_not_null(), "model", *CONDITION, *own_keys)
        .select(table.columns)
    )


def _reason(table: str, tables: Tables, terms: Terms) -> str | None:
    """Return why the table lacks some or all of the models, or None if it has them all."""
    frame, models = tables[table], tables["tables/models.tsv"]
    run_lacks, counts_lack = _LACKS[table]
    present = {
        *frame["model"],
        *(frame.filter(factor=MODEL)["baseline"] if "factor" in frame.columns else ()),
    }
    absent = models.filter(~pl.col("model").is_in(list(present)))
    sentences = []
    if run := absent.filter(source="run")["model"].to_list():
        whose = f" for {', '.join(run)}" if len(frame) else ""
        sentences.append(f"The study has {run_lacks.format_map(vars(terms))}{whose}.")
    if imported := absent.filter(source="imported")["model"].to_list():
        whose = f" of {', '.join(imported)}" if len(frame) else ""
        sentences.append(f"The imported counts{whose} do not give {counts_lack}.")
    return " ".join(sentences) or None
