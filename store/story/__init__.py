"""The Supervisor's memory: reviews, plans, the story graph and suggestions."""
