"""The Model Context Protocol: one set of tools, served on standard streams and over HTTP."""
