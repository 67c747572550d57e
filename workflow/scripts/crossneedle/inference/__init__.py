"""From prompts to stored answers."""
