"""Bytes become text."""

from charset_normalizer import from_bytes

from factdesk.contracts.errors import Unreadable


def decode(data: bytes, declared: str = "") -> str:
    try:
        return data.decode("utf-8-sig")
    except UnicodeDecodeError:
        best = from_bytes(data, cp_isolation=["utf_16", "gb18030", "big5", "cp1252"]).best()
    if best is None:
        raise Unreadable("the file is not text; save it as UTF-8", code="not_text")
    return str(best)
