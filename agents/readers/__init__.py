"""Files become documents. Start at `formats.read_document`, or `isolated.IsolatedReader`.

Each kind of file has one module, and a row in `registry.READERS`.
"""
