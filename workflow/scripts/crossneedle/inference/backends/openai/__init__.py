"""The `openai` back end: OpenAI itself, and servers that speak its protocol."""
