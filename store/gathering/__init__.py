"""What Searchers share while they gather outside sources."""
