"""The tables as booktabs LaTeX."""
