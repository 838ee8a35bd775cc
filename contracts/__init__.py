"""The vocabulary and the rules of factdesk, with no I/O."""
