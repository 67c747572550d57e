"""Decide which values an answer mentions."""
