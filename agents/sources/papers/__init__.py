"""The clients of paper services, and the merging and ranking of papers."""
