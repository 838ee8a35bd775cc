"""Stored maps, and users' alias tables."""
