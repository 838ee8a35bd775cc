"""The story reviewer keeps each user's story graph. Its rules are in `agents.story`."""
