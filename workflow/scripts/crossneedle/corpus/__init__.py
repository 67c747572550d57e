"""Read and check a study's texts: articles, facts, language files and their translations."""
