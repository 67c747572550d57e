"""Read users' tables, text and YAML files, and write Crossneedle's own files."""
