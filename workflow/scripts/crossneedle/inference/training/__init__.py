"""Train a LoRA adapter on examples, and keep it in the store."""
