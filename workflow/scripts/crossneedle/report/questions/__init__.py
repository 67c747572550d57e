"""The research questions, each answered in a few sentences that the summary and the report share."""
