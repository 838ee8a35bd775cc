"""Bytes become text."""

import chardet
import webencodings

from factdesk.contracts.errors import Unreadable
from factdesk.contracts.failures import (
    failure,
)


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
            failure("file.not_text"),
            code="not_text",
        )
    return data.decode(encoding, "replace")


def decode_as(data: bytes, charset: str) -> str | None:
    """By the charset that a header names. None where that may be just a program's default."""
    encoding = webencodings.lookup(charset)
    if encoding is None or encoding.name in ("utf-8", "windows-1252"):
        return None
    return str(webencodings.decode(data, encoding)[0])
