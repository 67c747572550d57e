"""Each model against the baseline model, on the same contrastive pairs."""

from collections.abc import Iterator, Mapping
from typing import Any

from crossneedle.analysis.factors import MODEL
from crossneedle.report.blocks import Block, Paragraph, Row, Table
from crossneedle.report.conditions import Condition
from crossneedle.report.reading import Reading
from crossneedle.report.results import Results
from crossneedle.report.topic import NO_CLAIM, Topic
from crossneedle.report.words import gap_interval, language_name, listed, p_value, per_hundred, percent

_FILE = "tables/contrasts.tsv"
_EXPLANATION = (
    "A language's number is its net wins per 100 contrastive pairs, against all others: 0 is no bias. "
    "Both values is per 100 answers. Each 95% interval is for its row alone, and p allows for every contrast "
    "of the study. `baseline_model` chooses the baseline."
)


def _subject(row: Mapping[str, Any]) -> str:
    return language_name(row["language"]) if row["language"] else "Both values"


def _change(row: Mapping[str, Any]) -> str:
    before, after = row["baseline_mean"], row["mean"]
    if not row["language"]:
        return f"names both values {'more' if after > before else 'less'} often"
    side = "towards" if max(before, after, key=abs) > 0 else "against"
    size = "less" if abs(after) < abs(before) else "more"
    return f"is {size} biased {side} {_subject(row)} ({per_hundred(after)}, from {per_hundred(before)})"


def _lost(results: Results, condition: Condition, model: str) -> float:
    rows = results.table("tables/outcomes.tsv", condition).filter(model=model, haystacks="bilingual")
    none, unanswered, one, both = rows.select("none", "unanswered", "one", "both").row(0)
    return float((none + unanswered) / (none + unanswered + one + both))


def _blocks(reading: Reading, condition: Condition) -> Iterator[Block]:
    results = reading.results
    if (rows := results.table(_FILE, condition).filter(factor=MODEL)).is_empty():
        return
    baseline = results.label(rows["baseline"][0])
    for model in results.models_in(rows):
        changes = listed(map(_change, rows.filter(model=model, claimed=True).to_dicts()))
        found = changes or "shows no claimed difference, which does not mean that there is none"
        own, other = (_lost(results, condition, one) for one in (model, rows["baseline"][0]))
        lost = (
            f" It loses {percent(own)} of its answers and the baseline {percent(other)}, which name neither "
            "value or are missing. A model that loses more looks less biased."
        )
        yield Paragraph(f"Beside {baseline}, {results.label(model)} {found}.{lost * bool(own or other)}")
    lines = [
        Row(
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


TOPIC = Topic("model-contrasts", "One model against another", "Changes", _blocks)
