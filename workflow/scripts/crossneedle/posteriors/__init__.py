"""Keeps the public `posteriors.published.paper_intervals` at its address."""
