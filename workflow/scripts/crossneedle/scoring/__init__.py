"""Decide which values an answer mentions, and which one it stands behind."""
