"""How each language's strength differs between two conditions, from the draws of their separate rankings."""

from collections.abc import Iterator

import numpy as np

from crossneedle.core.vocabulary import POOLED
from crossneedle.inputs.languages import is_in_latin_letters
from crossneedle.posteriors.ranking import BY_MODEL, RANKING, Ranking
from crossneedle.posteriors.summaries import Draws, Row, interval_of

_FLAGS = ("confounded", "one_sided")


def strength_changes(factor: str, baseline: Ranking, other: Ranking) -> Iterator[Row]:
    if baseline.diagnostics is None or other.diagnostics is None:
        return
    fits = (baseline.diagnostics, other.diagnostics)
    shared = {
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
        # The name script is judged against the languages whose names stay as they are.
        steady = [tag for tag in changes if factor != "name_script" or is_in_latin_letters(tag)]
        sound = [tag for tag in steady if (model, tag, "confounded") not in flagged]
        anchors = sound or steady or list(changes)
        for language, change in changes.items():
            if anchors != [language] and (factor != "name_script" or language not in steady):
                flags = {flag: (model, language, flag) in flagged for flag in _FLAGS}
                flags["confounded"] |= not sound
                anchored = change - np.mean([changes[tag] for tag in anchors], axis=0)
                yield (
                    {"model": model or POOLED, "language": language} | interval_of(anchored) | flags | shared
                )


def _changes(before: dict[str, Draws], after: dict[str, Draws]) -> dict[str, Draws]:
    changes = {}
    for language in sorted(before.keys() & after.keys()):
        count = min(len(before[language]), len(after[language]))
        changes[language] = after[language][:count] - before[language][:count]
    return changes
