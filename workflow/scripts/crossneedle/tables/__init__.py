"""Keeps the public `tables.tsv.read_result` at its address."""
