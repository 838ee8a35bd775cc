"""Each module lists its `ROUTES`, served under /api/v1 behind a token, and any `OPEN_ROUTES`."""
