"""The package that keeps the public `posteriors.published.paper_intervals` at its address."""
