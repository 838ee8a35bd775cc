"""A whole record as one file, to take to another user or another factdesk."""
