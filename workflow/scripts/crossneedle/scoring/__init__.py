"""Decide which surnames an answer mentions."""
