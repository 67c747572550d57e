"""Public."""

from crossneedle.analysis.posteriors.published import paper_intervals

__all__ = ["paper_intervals"]
