"""What every stage shares. The inference job imports it, so it needs no more than a vLLM environment has."""
