"""Bytes become text."""

import codecs
import re
from functools import cache
from typing import cast

import chardet
import webencodings

from factdesk.contracts.errors import Unreadable
from factdesk.contracts.failures import failure

_ASCII = re.compile(rb"[\t-\r -~]*")
_HEAD_BYTES = 4096  # where a file names its charset
_SAMPLE_BYTES = 65_536
_BIG5 = ("big5", "big5hkscs", "cp950")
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
    return data.decode(_likelier_chinese(data, encoding) or encoding, "replace")


def decode_as(data: bytes, charset: str) -> str | None:
    """By the charset that a header names. None where that may be just a program's default."""
    encoding = webencodings.lookup(charset)
    if encoding is None or encoding.name in ("utf-8", "windows-1252"):
        return None
    if other := _likelier_chinese(data, encoding.codec_info.name):
        return data.decode(other, "replace")
    return str(webencodings.decode(data, encoding)[0])


def _likelier_chinese(data: bytes, encoding: str) -> str | None:
    """The other of GBK and Big5, where that is what the bytes are in.

    Nearly any text in one is valid in the other, but comes out as rare characters.
    """
    name = codecs.lookup(encoding).name
    other = "cp950" if name.startswith("gb") else "gb18030" if name in _BIG5 else None
    if other is None or data.startswith(
        (codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
    ):
        return None
    start = cast(re.Match[bytes], _ASCII.match(data)).end()
    sample = data[start : start + _SAMPLE_BYTES]
    as_named, as_other = (
        sum(not c.isascii() and c not in _common() for c in sample.decode(each, "replace"))
        for each in (name, other)
    )
    return other if as_named > 2 * as_other + 1 else None


@cache
def _common() -> frozenset[str]:
    """The signs, and the characters in frequent use, as GB 2312 and Big5 themselves rank them."""
    blocks = ("gb2312", 0xA1A1, 0xA3FE), ("gb2312", 0xB0A1, 0xD7F9), ("cp950", 0xA440, 0xC67E)
    return frozenset(
        code.to_bytes(2).decode(name, "ignore")
        for name, first, last in blocks
        for code in range(first, last + 1)
    )
