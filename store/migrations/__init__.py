"""Alembic revisions. Each file starts with its revision, and never changes once released."""
