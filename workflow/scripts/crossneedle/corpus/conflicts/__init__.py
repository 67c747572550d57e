"""Conflicts other than the paper's: a user's table, XQuAD and the starter set."""
