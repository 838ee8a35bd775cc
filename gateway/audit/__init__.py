"""Checks what anyone wrote against sources, with no cluster and no database."""
