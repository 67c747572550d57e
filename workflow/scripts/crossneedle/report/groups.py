"""Explain what groups of related facts mean for the evidence that the gate needs."""

from collections.abc import Callable, Iterator, Mapping
from statistics import median_low

import polars as pl

from crossneedle.report.words import counted, one_line

NEW_GROUPS_ONLY = (
    "A `group` of facts is one piece of evidence, so more facts in the same groups decide nothing."
)
# A group is worth naming if it has so many times the facts of the usual one.
_OVERSIZED = 3


def oversized_group(sizes: Mapping[str, int]) -> tuple[str, int] | None:
    """Return the largest group and the usual size, if it is so large that it holds back a verdict."""
    largest, usual = max(sorted(sizes), key=sizes.__getitem__), median_low(sizes.values())
    return (largest, usual) if sizes[largest] >= _OVERSIZED * usual else None


def why_it_slows(name: str, size: int) -> str:
    """Return a sentence on what a large group does to the others."""
    return (
        f"The group {name} has {counted(size, 'fact')} that could all go one way, "
        "so every smaller group counts for less."
    )


def group_notes(
    rows: pl.DataFrame, answers: pl.DataFrame, quoted: Callable[[str], str] = one_line
) -> Iterator[str]:
    """Yield a paragraph on the facts' groups, if a row of the gate asks for more of them."""
    if rows["more_groups"].is_null().all():
        return
    sizes = dict(answers.group_by("cluster").agg(pl.col("category").n_unique()).rows())
    sentences = [NEW_GROUPS_ONLY]
    if found := oversized_group(sizes):
        name, usual = found
        sentences += [
            why_it_slows(quoted(name), sizes[name]),
            f"Fewer facts will do if you keep {counted(usual, 'fact')} of each group at most, "
            "chosen without regard to their answers.",
        ]
    yield " ".join(sentences)
