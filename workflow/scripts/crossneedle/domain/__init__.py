"""The types that every stage shares. No input or output, and no library."""
