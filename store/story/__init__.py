"""The long-term memory: reviews, plans, the story graph and suggestions."""
