"""What the figures of all topics are drawn with."""
