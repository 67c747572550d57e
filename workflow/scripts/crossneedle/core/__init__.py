"""What every stage shares. Standard library only, because the inference job imports it."""
