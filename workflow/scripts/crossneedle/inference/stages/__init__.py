"""The stages: each is a reason to call a model. `listing` has the list, and `loop` serves them all."""
