"""Tables of claims and of estimates, which several sections show."""

from collections.abc import Mapping, Sequence
from typing import Any

import polars as pl

from crossneedle.domain.vocabulary import POOLED
from crossneedle.report.blocks import Row, Table
from crossneedle.report.conditions import Condition
from crossneedle.report.estimates import Estimate
from crossneedle.report.reading import Reading
from crossneedle.report.words import (
    gap_interval,
    interval,
    language_name,
    number,
    p_value,
    per_hundred,
)

INTERVAL_COLUMNS = ("Median>", "95% interval>")
ESTIMATE_COLUMNS = (*INTERVAL_COLUMNS, "P(> 0)>", "Wins>", "Models")
GAP_COLUMNS = ("Gap>", "95% interval>")
GAP_MEANS = (
    "The gap is wins less losses, per 100 pairs. Where answers are missing, it counts only pairs that were "
    "answered in both orders and both question languages, so it can be far from the wins. Its interval "
    "allows for all comparisons, as the test does."
)


def gap_cells(row: Mapping[str, Any], sign: int = 1) -> list[str]:
    if row["gap"] is None:
        return ["", ""]
    low, high = sorted((sign * row["ci_low"], sign * row["ci_high"]))
    return [per_hundred(sign * row["gap"]), gap_interval(low, high)]


def interval_cells(estimate: Estimate) -> list[str]:
    if not estimate.fitted:
        return [estimate.estimate.replace("_", " "), ""]
    return [number(estimate.median, 2), interval(estimate.ci_low, estimate.ci_high, 2)]


def notes_on(estimate: Estimate) -> list[str]:
    return ["simulated"] * estimate.simulated + estimate.flags


def claims_table(reading: Reading, condition: Condition, title: str, claims: pl.DataFrame) -> Table:
    results = reading.results
    run = results.not_imported(results.models_at(condition))
    rows = []
    for row in claims.sort(~pl.col("claimed"), "p_adjusted", "model", "l1", "l2").to_dicts():
        first, second = ("l1", "l2") if row["net_wins"] >= 0 else ("l2", "l1")
        pooled = row["model"] == POOLED
        missed = "any" if row["detectable"] is None else f"under {number(row['detectable'])}"
        raised = {
            "confounded": row["confounded"],
            f"rests on {row['rests_on_category']}": row["rests_on_category"],
            "rests on unanswered": row["rests_on_unanswered"],
            "gap from complete pairs only": row["unanswered"] and row["gap"] is not None,
            "the models disagree": row["disputed"],
            "conservative test": row["method"] != "sign_flip",
        }
        cells = [
            results.group(run) if pooled else results.label(row["model"]),
            f"{language_name(row[first])} against {language_name(row[second])}",
            f"{row[f'{first}_wins']:,} to {row[f'{second}_wins']:,}",
            *gap_cells(row, 1 if first == "l1" else -1),
            p_value(row["p_adjusted"]),
            "yes" if row["claimed"] else "no",
            "" if row["claimed"] or row["confounded"] else missed,
        ]
        shared = reading.labels_for(condition, run if pooled else [row["model"]], (row["l1"], row["l2"]))
        rows.append(Row(cells, [*(note for note, holds in raised.items() if holds), *shared], row["claimed"]))
    columns = ["Model", "Pair", "Wins>", *GAP_COLUMNS, "Adjusted p>", "Claimed", "Could miss>"]
    explanation = (
        GAP_MEANS + " “Could miss” is the bias, in log-odds, below which the test would often find nothing."
    )
    return Table(title, columns, rows, explanation, "tables/claims.tsv")


def estimate_row(
    reading: Reading, condition: Condition, estimate: Estimate, models: Sequence[str], names: Sequence[str]
) -> Row:
    """`names`, then `ESTIMATE_COLUMNS`. `models` are all those that could stand behind the estimate."""
    numbers = [*interval_cells(estimate), ""]
    if estimate.fitted:
        chance = min(max(estimate.p_positive, 0.001), 0.999)
        bound = "" if chance == estimate.p_positive else "<" if chance < 0.5 else ">"
        numbers[-1] = f"{bound}{chance:.3f}"
    listed_models = f", {estimate.row['models']}, "
    absent = [model for model in models if f", {model}, " not in listed_models]
    behind = reading.results.label(models[0]) if len(models) == 1 else f"all {len(models)}"
    if absent:
        count = estimate.row["model_count"]
        behind = f"{count}: not {reading.results.labels(absent)}" if count else "none"
    notes = [*notes_on(estimate), *reading.labels_for(condition, models, (estimate.l1, estimate.l2))]
    return Row([*names, *numbers, f"{estimate.l1_wins:,} to {estimate.l2_wins:,}", behind], notes)
