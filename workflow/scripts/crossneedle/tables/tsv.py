"""The address at which the manual lists `read_result`."""

from crossneedle.analysis.tsv import read_result

__all__ = ["read_result"]
