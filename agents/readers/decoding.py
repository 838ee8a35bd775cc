"""Bytes become text.

General detectors need a few hundred bytes, and a notice or a small table is often shorter. So the
three legacy encodings that users have are tried first, and the most ordinary reading wins.
"""

import codecs
import re
from functools import lru_cache

from factdesk.contracts.errors import Unreadable

_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
    (codecs.BOM_UTF8, "utf-8-sig"),
    (b"\x84\x31\x95\x33", "gb18030"),
)
_SUPERSETS = {"gb2312": "gb18030", "gbk": "gb18030", "big5": "cp950"}
_NOISE = re.compile("[\ufffd\x01-\x08\x0e-\x19\x1c-\x1f]")
_NOT_ASCII = re.compile(r"[^\x00-\x7f]+")
_WESTERN_SIGNS = frozenset("€…‘’“”„•–—™©®°±£¥§«»·×½¼¾²³µ¿¡\xa0")
_CHINESE_SIGNS = re.compile("[\u3000-\u301f\uff01-\uff5e\ufe30-\ufe6b‘’“”…—–·①-⑳℃×￥]")
_SAMPLE = 20_000
_ORDINARY = 0.6


def decode(data: bytes, declared: str = "") -> str:
    """`declared` is the encoding that the file names, as a web page does."""
    text = _decode(data, declared)
    sample = text[:_SAMPLE]
    # Valid UTF-8 is taken at its word: scraped text carries the remains of what was not text.
    is_utf8 = data.startswith(sample.encode(errors="surrogatepass"))
    if not is_utf8 and len(_NOISE.findall(sample)) > 3 + len(sample) / 20:
        raise _not_text()
    return text


def _decode(data: bytes, declared: str) -> str:
    for mark, encoding in _MARKS:
        if data.startswith(mark):
            return data.decode(encoding, "replace")
    if wide := _unmarked_utf16(data):
        return wide
    # Valid UTF-8 is hardly ever anything else, whatever the file declares.
    try:
        return data.decode("utf-8", "surrogatepass")
    except UnicodeDecodeError:
        text = data.decode("utf-8", "replace")
    if text.count("\ufffd") * 10 <= len(text) - len(text.encode("ascii", "ignore")):
        return text  # cut off or spliced in the middle of a character
    if text := _as_declared(data, declared):
        return text
    sample = data[re.search(rb"[\x80-\xff]|$", data).start() :][:_SAMPLE]  # type: ignore[union-attr]
    scores = {
        "gb18030": _as_chinese(sample.decode("gb18030", "replace")),
        "cp950": _as_chinese(sample.decode("cp950", "replace")),
        "cp1252": _as_western(sample.decode("cp1252", "replace")),
    }
    best = max(scores, key=scores.__getitem__)
    return data.decode(best, "replace") if scores[best] >= _ORDINARY else _detected(data)


def _unmarked_utf16(data: bytes) -> str:
    sample = data[:_SAMPLE]
    if b"\0" not in sample:
        return ""
    for encoding in ("utf-16-le", "utf-16-be"):
        text = sample.decode(encoding, "replace")
        plain = sum(" " <= character < "\u0250" or character in "\r\n\t" for character in text)
        if plain and plain + sum(map(_commonness, text)) > 0.85 * len(text):
            return data.decode(encoding, "replace")
    return ""


def _as_declared(data: bytes, declared: str) -> str:
    try:
        encoding = codecs.lookup(declared).name
        if encoding in ("iso8859-1", "cp1252") or encoding.startswith("utf"):
            return ""  # an editor's default, and often untrue
        return data.decode(_SUPERSETS.get(encoding, encoding))
    except (LookupError, ValueError):  # the declaration is wrong, so the bytes decide
        return ""


@lru_cache(maxsize=20_000)
def _commonness(character: str) -> float:
    """Both GB 2312 and Big5 put the characters in everyday use in a first level."""
    if _CHINESE_SIGNS.match(character) or b"\xb0" <= character.encode("gb2312", "ignore") < b"\xd8":
        return 1.0
    if b"\xa4" <= character.encode("big5", "ignore") < b"\xc6\x7f":
        return 0.95
    return 0.4 if character.encode("gb2312", "ignore") >= b"\xd8" else 0.0


def _as_chinese(text: str) -> float:
    runs = _NOT_ASCII.findall(text)
    # An accented letter and its neighbour also make one character, but seldom two in a row.
    total = sum(sum(map(_commonness, run)) * (1 if len(run) > 1 else 0.7) for run in runs)
    return total / max(sum(map(len, runs)), 1)


def _as_western(text: str) -> float:
    runs = _NOT_ASCII.findall(text)
    ordinary = sum(
        (character >= "À" and character.isalpha()) or character in _WESTERN_SIGNS
        for run in runs
        if len(run.replace("\xa0", "")) <= 3
        for character in run
    )
    return 0.9 * ordinary / max(sum(map(len, runs)), 1)


def _detected(data: bytes) -> str:
    from charset_normalizer import from_bytes

    best = from_bytes(data).best()
    if best is None:
        raise _not_text()
    return str(best)


def _not_text() -> Unreadable:
    return Unreadable(
        "the file is not text, or its encoding cannot be told; save it as UTF-8", code="not_text"
    )
