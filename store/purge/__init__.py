"""Erasing a document or a record for good."""
