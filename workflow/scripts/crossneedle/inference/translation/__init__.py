"""Translations as model calls: what is still to ask, and what came back."""
