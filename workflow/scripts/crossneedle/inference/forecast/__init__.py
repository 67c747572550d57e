"""Work out what a study would take in calls, tokens and money, without calling a model."""
