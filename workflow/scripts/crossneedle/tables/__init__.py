"""The package that keeps the public `tables.tsv.read_result` at its address."""
