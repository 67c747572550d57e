"""Show what a scan of documents found: in tables, on a page, and in the terminal."""
