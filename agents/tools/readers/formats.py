"""Which reader a file needs. Each is imported at its first use."""

import importlib
from pathlib import PurePosixPath

from factdesk.agents.tools.readers.assembly import assemble
from factdesk.agents.tools.readers.limits import check_size
from factdesk.contracts.documents import Document
from factdesk.contracts.errors import Unreadable

# Raise it whenever a file would be read differently, so that stored readings are renewed.
READER_VERSION = 1

_READERS = {".md": "markdown", ".txt": "plain", ".html": "html", ".pdf": "pdf", ".docx": "word"}


def read_document(name: str, data: bytes) -> Document:
    """Raises `Unreadable`, whose message names the cause but not the file."""
    check_size(len(data))
    reader = _READERS.get(PurePosixPath(name).suffix.lower())
    if reader is None:
        raise Unreadable("files of this type are not read", code="unsupported_type")
    return assemble(importlib.import_module(f"{__package__}.{reader}").extract(data))
