"""The Supervisor over time: its reviews, and the story graph that they build."""
