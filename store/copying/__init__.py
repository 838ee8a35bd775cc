"""Whole databases: backups, restoring them, and the move to PostgreSQL."""
