"""Fetches one page, and reads it by its media type."""

import asyncio
import re
from dataclasses import dataclass
from pathlib import PurePosixPath

from factdesk.agents.readers.decoding import decode_as
from factdesk.agents.readers.isolated import IsolatedReader
from factdesk.agents.sources.web.faults import Fault
from factdesk.agents.sources.web.guard import Guard
from factdesk.agents.sources.web.http import Caps, Reply, Request, exchange
from factdesk.agents.sources.web.urls import page_url, parse
from factdesk.contracts.documents import Document
from factdesk.contracts.errors import Unreadable
from factdesk.contracts.values import one_line

MAX_REDIRECTS = 5
MAX_CHARACTERS = 2_000_000  # indexing more would keep the run, and the database, waiting

_ACCEPT = "text/html,application/xhtml+xml,application/pdf,text/plain;q=0.9,*/*;q=0.5"
_OFFICE = "application/vnd.openxmlformats-officedocument"
_SUFFIXES = {
    "text/html": ".html",
    "application/xhtml+xml": ".html",
    "text/plain": ".txt",
    "text/markdown": ".md",
    "text/csv": ".csv",
    "application/pdf": ".pdf",
    f"{_OFFICE}.wordprocessingml.document": ".docx",
    f"{_OFFICE}.spreadsheetml.sheet": ".xlsx",
    f"{_OFFICE}.presentationml.presentation": ".pptx",
}
_TEXT = (".html", ".txt", ".md", ".csv")
_UNTYPED = ("", "application/octet-stream", "binary/octet-stream", "application/x-download")
_CHARSET = re.compile(r"""charset\s*=\s*["']?([\w-]+)""")
_READER_FAULTS = {"no_text": "page_no_text", "password_needed": "page_locked"}


@dataclass(frozen=True)
class Moved:
    url: str


@dataclass(frozen=True)
class Page:
    url: str
    document: Document
    is_pdf: bool


async def fetch_page(url: str, guard: Guard, caps: Caps, reader: IsolatedReader) -> Page | Moved:
    """A redirect is handed back, so that its target goes through every check again."""
    reply = await exchange(Request(url, {"Accept": _ACCEPT}), caps, network=guard)
    if reply.location:
        return Moved(page_url(reply.location, url))
    if reply.status not in (200, 203):
        raise Fault("page_status", status=reply.status)
    suffix = _suffix(url, reply)
    try:
        data = await asyncio.to_thread(_as_declared, reply) if suffix in _TEXT else reply.body
        document = await reader.read(f"page{suffix}", data)
    except Unreadable as error:
        code = _READER_FAULTS.get(error.code, "page_unreadable")
        # What follows the semicolon is advice for the owner of a file.
        raise Fault(code, detail=str(error).partition("; ")[0]) from error
    if len(document.text) > MAX_CHARACTERS:
        raise Fault("page_too_long", limit=MAX_CHARACTERS)
    return Page(url, document, suffix == ".pdf")


def _suffix(url: str, reply: Reply) -> str:
    if reply.body.startswith(b"%PDF-"):
        return ".pdf"
    kind = reply.headers.get("content-type", "").partition(";")[0].strip().lower()
    if kind in _SUFFIXES:
        return _SUFFIXES[kind]
    if kind in _UNTYPED:
        named = PurePosixPath(parse(url).path).suffix.lower()
        return named if named in _SUFFIXES.values() else ".html"
    raise Fault("page_type", type=one_line(kind)[:60])


def _as_declared(reply: Reply) -> bytes:
    """In UTF-8 where the header names another charset, which outranks the page's own <meta>."""
    named = _CHARSET.search(reply.headers.get("content-type", "").lower())
    text = decode_as(reply.body, named[1]) if named else None
    return reply.body if text is None else text.encode("utf-8-sig", "replace")
