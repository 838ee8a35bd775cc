"""The database: the truth about libraries, records, runs, packages and events."""
