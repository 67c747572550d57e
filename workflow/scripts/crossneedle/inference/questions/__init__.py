"""Have a model write natural questions in the place of blanks, and keep those that pass the checks."""
