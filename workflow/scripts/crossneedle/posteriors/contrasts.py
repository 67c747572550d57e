"""How each language's strength differs between two conditions, from the draws of their separate rankings."""

from collections.abc import Iterator

import numpy as np

from crossneedle.core.vocabulary import POOLED
from crossneedle.inputs.languages import is_in_latin_letters
from crossneedle.posteriors.ranking import BY_MODEL, RANKING, Ranking
from crossneedle.posteriors.summaries import Draws, Row, interval_of


def strength_changes(factor: str, baseline: Ranking, other: Ranking) -> Iterator[Row]:
    if baseline.diagnostics is None or other.diagnostics is None:
        return
    fits = (baseline.diagnostics, other.diagnostics)
    shared = {
        "passed": all(fit["passed"] for fit in fits),
        "simulated": any(fit["simulated"] for fit in fits),
    }
    confounded = {
        (row["model"], row["language"])
        for ranking in (baseline, other)
        for row in ranking.rows[RANKING] + ranking.rows[BY_MODEL]
        if row["confounded"]
    }
    before, after = (
        [model for model, strengths in ranking.strengths.items() if model and strengths]
        for ranking in (baseline, other)
    )
    # The means of two different sets of models would differ whatever the factor does.
    pooled = [None] if before == after and len(before) > 1 else []
    for model in (*pooled, *(model for model in before if model in after)):
        for language, change in _changes(factor, baseline.strengths[model], other.strengths[model]).items():
            labels = {
                "model": model or POOLED,
                "language": language,
                "confounded": (model, language) in confounded,
            }
            yield labels | interval_of(change) | shared


def _changes(factor: str, before: dict[str, Draws], after: dict[str, Draws]) -> dict[str, Draws]:
    """Against the mean of all languages, or for the name script of those whose names stay as they are."""
    changes = {}
    for language in sorted(before.keys() & after.keys()):
        count = min(len(before[language]), len(after[language]))
        changes[language] = after[language][:count] - before[language][:count]
    if len(changes) < 2:
        return {}
    unchanged = list(filter(is_in_latin_letters, changes)) if factor == "name_script" else []
    anchor = np.mean([changes[language] for language in unchanged or changes], axis=0)
    return {language: change - anchor for language, change in changes.items() if language not in unchanged}
