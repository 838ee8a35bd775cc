"""Gathers pages, papers and knowledge-base passages into snapshots, before the search."""
