"""Compile, fit, check and summarise the Stan models."""
