"""What a study would take in queries, tokens and money, worked out with no model call."""
