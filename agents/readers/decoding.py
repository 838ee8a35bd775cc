"""Bytes become text."""

import chardet

from factdesk.contracts.errors import Unreadable


def decode(data: bytes) -> str:
    """A byte order mark, and the charset that a page or an XML file names, are heeded."""
    encoding = chardet.detect(
        data,
        encoding_era=chardet.EncodingEra.MODERN_WEB,
        max_bytes=len(data) or 1,
        prefer_superset=True,
        no_match_encoding=None,
    )["encoding"]
    if encoding is None:
        raise Unreadable(
            "the file is not text, or its encoding cannot be told; save it as UTF-8",
            code="not_text",
        )
    return data.decode(encoding, "replace")
