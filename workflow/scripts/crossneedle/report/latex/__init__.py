"""Typeset the report's tables as booktabs LaTeX."""
