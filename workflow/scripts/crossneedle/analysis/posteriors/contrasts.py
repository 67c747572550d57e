"""How each language's strength differs between two conditions, from the draws of their separate rankings."""

from collections.abc import Iterator

import numpy as np
import polars as pl

from crossneedle.analysis.factors import Comparison
from crossneedle.analysis.posteriors.ranking import BY_MODEL, RANKING, Ranking
from crossneedle.analysis.posteriors.summaries import Draws, Row, interval_of
from crossneedle.domain.vocabulary import POOLED

_FLAGS = ("confounded", "one_sided")
# Answers can stay the same by luck, so this many clusters are added as if they had been unrelated.
_UNRELATED_CLUSTERS = 2


def strength_changes(comparison: Comparison, baseline: Ranking, other: Ranking) -> Iterator[Row]:
    if baseline.diagnostics is None or other.diagnostics is None:
        return
    fits = (baseline.diagnostics, other.diagnostics)
    shared = comparison.labels | {
        "passed": all(fit["passed"] for fit in fits),
        "simulated": any(fit["simulated"] for fit in fits),
    }
    rows = [row for ranking in (baseline, other) for row in ranking.rows[RANKING] + ranking.rows[BY_MODEL]]
    flagged = {(row["model"], row["language"], flag) for row in rows for flag in _FLAGS if row[flag]}
    before, after = (
        [model for model, strengths in ranking.strengths.items() if model and strengths]
        for ranking in (baseline, other)
    )
    # The means of two different sets of models would differ whatever the factor does.
    pooled = [None] if before == after and len(before) > 1 else []
    for model in (*pooled, *(model for model in before if model in after)):
        changes = _changes(baseline.strengths[model], other.strengths[model])
        controls = comparison.controls(changes)
        steady = list(changes) if controls is None else controls
        sound = [tag for tag in steady if (model, tag, "confounded") not in flagged]
        anchors = sound or steady or list(changes)
        for language, change in changes.items():
            if anchors != [language] and language not in (controls or ()):
                flags = {flag: (model, language, flag) in flagged for flag in _FLAGS}
                flags["confounded"] |= not sound
                anchored = change - np.mean([changes[tag] for tag in anchors], axis=0)
                if baseline.influence is not None and other.influence is not None:
                    left = _left_after_pairing(baseline.influence, other.influence, language, anchors)
                    anchored -= (1 - left) * (anchored - np.median(anchored))
                yield (
                    {"model": model or POOLED, "language": language} | interval_of(anchored) | flags | shared
                )


def _left_after_pairing(
    before: pl.DataFrame, after: pl.DataFrame, language: str, anchors: list[str]
) -> float:
    """The share of a change's uncertainty that remains, given that both rankings had the same conflicts."""
    first, second = (
        side.select("cluster", moved=sign * (pl.col(language) - pl.mean_horizontal(anchors)))
        for side, sign in ((before, -1), (after, 1))
    )
    apart = pl.concat([first, second])
    paired = apart.group_by("cluster", maintain_order=True).sum()
    unpaired = float((apart["moved"] ** 2).sum())
    share = float((paired["moved"] ** 2).sum()) / unpaired if unpaired else 1.0
    return float(np.sqrt((len(paired) * share + _UNRELATED_CLUSTERS) / (len(paired) + _UNRELATED_CLUSTERS)))


def _changes(before: dict[str, Draws], after: dict[str, Draws]) -> dict[str, Draws]:
    changes = {}
    for language in sorted(before.keys() & after.keys()):
        count = min(len(before[language]), len(after[language]))
        changes[language] = after[language][:count] - before[language][:count]
    return changes
