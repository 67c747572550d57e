"""Turn prompts into stored replies: the stages and their plans, the back ends, and the store."""
