"""The report as outsiders see it, and every file that is made of it."""
