"""The Supervisor over time: reviews, heartbeats, the story graph and suggestions."""
