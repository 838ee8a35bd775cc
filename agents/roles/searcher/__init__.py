"""The Searcher finds the passages that bear on one sub-question."""
