"""The one place that reads what users hand us. Nothing is guessed silently."""
