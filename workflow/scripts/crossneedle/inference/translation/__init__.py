"""Translate with a model: word each attempt, check what came back, and put the texts together."""
