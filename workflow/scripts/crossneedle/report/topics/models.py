"""Each model against the baseline model, on the same contrastive pairs."""

from collections.abc import Iterator, Mapping
from typing import Any

import polars as pl

from crossneedle.analysis.factors import MODEL
from crossneedle.analysis.findings import shift
from crossneedle.domain.factors import Condition
from crossneedle.report.blocks import Block, Paragraph, Table, TableRow
from crossneedle.report.reading import Reading
from crossneedle.report.results import Results
from crossneedle.report.topic import NO_CLAIM, Topic
from crossneedle.report.words import gap_interval, language_name, listed, p_value, per_hundred, percent

_FILE = "tables/contrasts.tsv"
_EXPLANATION = (
    "A language's number is its gap against all others, in points: 0 is no bias. Conflicts disclosed is the "
    "percentage of answers that give both values and prefer neither. The 95% intervals and p allow for every "
    "contrast of the study, and for unjudged answers going either way. `baseline_model` chooses the baseline."
)
_VERBS = {
    "narrows": "is less biased",
    "widens": "is more biased",
    "reverses": "reverses the bias",
    "may reverse": "lessens or reverses the bias",
}


def _subject(row: Mapping[str, Any]) -> str:
    return language_name(row["language"]) if row["language"] else "Conflicts disclosed"


def _change(row: Mapping[str, Any]) -> str:
    before, after = row["baseline_mean"], row["mean"]
    if not row["language"]:
        return f"discloses {'more' if after > before else 'fewer'} conflicts"
    numbers = f"{_subject(row)} ({per_hundred(after)}, from {per_hundred(before)})"
    how = shift(row)
    side = "towards" if (after if how == "widens" else before) > 0 else "against"
    return f"{_VERBS[how]} {side} {numbers}"


def _without_a_choice(results: Results, condition: Condition, model: str, baseline: str) -> Iterator[str]:
    """Set the model's shares of lost and of unjudged answers beside the baseline's, where there are any."""
    rows = results.choices(condition).filter(haystacks="bilingual")
    counts = {
        "are missing or name neither value": pl.col("neither") + pl.col("unanswered"),
        "are unjudged, and count neither as disclosed nor as fair": pl.col("unjudged"),
    }
    for what, count in counts.items():
        share = count / (pl.col("answered") + pl.col("unanswered"))
        own, other = (rows.filter(model=one).select(share).item() for one in (model, baseline))
        if own or other:
            yield f"{percent(own)} of its answers and {percent(other)} of the baseline's {what}."


def _blocks(reading: Reading, condition: Condition) -> Iterator[Block]:
    results = reading.results
    if (rows := results.table(_FILE, condition).filter(factor=MODEL)).is_empty():
        return
    baseline = results.label(rows["baseline"][0])
    for model in results.models_in(rows):
        changes = listed(map(_change, rows.filter(model=model, claimed=True).to_dicts()))
        found = changes or "shows no claimed difference, which does not mean that there is none"
        shares = _without_a_choice(results, condition, model, rows["baseline"][0])
        yield Paragraph(" ".join([f"Beside {baseline}, {results.label(model)} {found}.", *shares]))
    lines = [
        TableRow(
            [
                results.label(row["model"]),
                _subject(row),
                *(per_hundred(row[name]) for name in ("baseline_mean", "mean", "difference_in_mean")),
                "" if row["ci_low"] is None else gap_interval(row["ci_low"], row["ci_high"]),
                p_value(row["p_adjusted"]),
                "claimed" if row["claimed"] else NO_CLAIM,
            ],
            ["confounded"] * row["confounded"],
            row["claimed"],
        )
        for row in rows.to_dicts()
    ]
    columns = ["Model", "Measure", "Baseline>", "This model>", "Change>", "95% interval>", "p>", "Claim"]
    yield Table(f"Each model against {baseline}", columns, lines, _EXPLANATION, _FILE)


TOPIC = Topic("model-contrasts", "One model against another", "Changes", blocks=_blocks)
