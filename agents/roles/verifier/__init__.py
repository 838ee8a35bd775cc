"""The Verifier audits coverage, gives each claim its standing, and finds conflicts."""
