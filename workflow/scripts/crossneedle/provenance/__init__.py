"""The record of how a study's numbers were made."""
