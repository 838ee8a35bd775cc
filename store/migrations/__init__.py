"""Alembic revisions. A file is named after its four-digit revision, and never changes once released."""
