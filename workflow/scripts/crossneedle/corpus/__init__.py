"""Articles, languages and the checks of their translations."""
