"""The drawing tools that the figures of all topics share."""
