"""Files become documents. Start at `formats.read_document`, or `isolated.IsolatedReader`."""
