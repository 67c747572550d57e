"""The address at which the manual lists `paper_intervals`."""

from crossneedle.analysis.posteriors.published import paper_intervals

__all__ = ["paper_intervals"]
