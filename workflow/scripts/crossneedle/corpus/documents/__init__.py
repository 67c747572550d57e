"""Make facts of a folder of documents in several languages, and find where the documents disagree."""
