"""What a model's heads attend to at the fork, and what changes when they cannot."""
