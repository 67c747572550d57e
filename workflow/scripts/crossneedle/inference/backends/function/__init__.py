"""The `python` back end, which calls a user's own function."""
