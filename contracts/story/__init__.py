"""The long-term memory: reviews, and the story graph that they build."""
