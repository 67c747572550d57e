"""Turn scored answers into tables, tests, posteriors and findings."""
