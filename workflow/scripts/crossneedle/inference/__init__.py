"""The store, the plan and the back ends: from prompts to stored answers."""
