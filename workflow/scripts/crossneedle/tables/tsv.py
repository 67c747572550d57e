"""Public."""

from crossneedle.analysis.tsv import read_result

__all__ = ["read_result"]
