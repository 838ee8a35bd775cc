"""Bytes become text."""

import re
from typing import cast

import chardet
import webencodings

from factdesk.contracts.errors import Unreadable
from factdesk.contracts.failures import (
    failure,
)

_ASCII = re.compile(rb"[\t-\r -~]*")
_HEAD_BYTES = 4096  # where a file names its charset
# Three double-byte characters in a row. No Western text has them.
_DOUBLE_BYTES = re.compile(rb"(?:([\xa4-\xfe])(?!\1)[\xa1-\xfe]){3}")


def decode(data: bytes) -> str:
    """Heeds a byte order mark, and the charset that a page or an XML file names.

    Editors name Windows-1252 by default, whatever they save, and any bytes are valid in it.
    """
    # chardet judges by a file's start, so a long stretch of ASCII there is passed over.
    ascii_start = cast(re.Match[bytes], _ASCII.match(data)).end()
    sample = data[:_HEAD_BYTES] + data[max(ascii_start - _HEAD_BYTES, _HEAD_BYTES) :]
    encoding = chardet.detect(
        sample,
        encoding_era=chardet.EncodingEra.MODERN_WEB,
        exclude_encodings=["cp1252"] if _DOUBLE_BYTES.search(sample) else None,
        max_bytes=len(sample) or 1,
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
