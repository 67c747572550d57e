"""Read the conflicts that a config names, and choose those that a study asks."""

from collections.abc import Collection
from dataclasses import replace

from crossneedle.config.conflicts import ConflictSettings
from crossneedle.domain.conflicts import ConflictSet
from crossneedle.domain.hashing import draw


def read_conflicts(settings: ConflictSettings, languages: Collection[str], seed: int) -> ConflictSet:
    """A table in all of its languages. XQuAD in English, and in those of `languages` that it has."""
    if settings.source == "xquad":
        from crossneedle.corpus.conflicts.xquad import read_xquad

        return read_xquad(settings, languages, seed)
    from crossneedle.corpus.conflicts.table import read_conflict_table

    return read_conflict_table(settings)


def chosen(given: ConflictSet, ids: Collection[str], limit: int | None, seed: int) -> ConflictSet:
    """The first `limit` of `ids`, in an order that no other conflict changes."""
    kept = set(sorted(ids, key=lambda conflict: draw(seed, "conflict", conflict))[:limit])
    return replace(
        given,
        conflicts=tuple(conflict for conflict in given.conflicts if conflict.id in kept),
        values={conflict: values for conflict, values in given.values.items() if conflict in kept},
    )
