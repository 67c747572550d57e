"""Tables, claims, posteriors and power."""
