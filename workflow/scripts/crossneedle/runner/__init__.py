"""The command line, and what the Snakefile needs from the package."""
