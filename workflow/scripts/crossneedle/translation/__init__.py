"""Translate what the corpus lacks, check what comes back, and keep users' corrections."""
