"""Export a study as a folder for sharing, with no text that may not be passed on."""
