"""The HTTP API, exports and the command line."""
