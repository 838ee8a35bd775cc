"""EPUB books: their chapters in reading order."""

import io
import re
import zipfile

from factdesk.agents.readers.decoding import decode
from factdesk.agents.readers.html import chapter_pieces
from factdesk.agents.readers.limits import check_characters
from factdesk.agents.readers.marks import Marks
from factdesk.agents.readers.packages import Package, path_from
from factdesk.agents.readers.pieces import TITLE, Extract, Piece, clean
from factdesk.contracts.documents import About
from factdesk.contracts.errors import Unreadable
from factdesk.contracts.failures import failure

# XHTML's <title/> and <a id="x"/> would stay open in HTML.
_SELF_CLOSED = re.compile(r"<(?!br|hr|img|meta|link|col)(\w+)([^<>]*)/>")


def extract(data: bytes) -> Extract:
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        return _book(Package(archive))


def _book(package: Package) -> Extract:
    root = next(package.xml("META-INF/container.xml").iter("{*}rootfile")).get("full-path", "")
    book = package.xml(root)
    items = {item.get("id"): item for item in book.iterfind("{*}manifest/{*}item")}
    said = {
        name: [clean(each.text or "") for each in book.iterfind(f"{{*}}metadata//{{*}}{name}")]
        for name in ("title", "creator", "publisher", "date")
    }
    title, issuer, date = ("".join(said[name][:1]) for name in ("title", "publisher", "date"))
    declared = About(title, issuer, tuple(said["creator"]), date=date[:10])
    result = Extract([Piece(title, "heading", TITLE)], declared)
    marks, size, locked = Marks(), 0, _locked(package)
    for place in dict.fromkeys(each.get("idref") for each in book.iterfind("{*}spine/{*}itemref")):
        path = path_from(root, items[place].get("href", "")) if place in items else str(place)
        if path in locked:
            raise Unreadable(failure("file.copy_protected"), code="password_needed")
        if path not in package:
            result.skipped.append(failure("file.part.missing_chapter", name=clean(path)))
            continue
        source = _SELF_CLOSED.sub(r"<\1\2></\1>", decode(package.read(path)))
        check_characters(size := size + len(source) // 5)  # most of it may be markup

        def sheet(target: str, chapter: str = path) -> str:
            found = path_from(chapter, target)
            return decode(package.read(found)) if found in package else ""

        pieces = chapter_pieces(source, marks, sheet)
        for piece in pieces if "nav" in items[place].get("properties", "").split() else ():
            piece.kind = "contents"
        result.pieces += pieces
    result.skipped += marks.skipped()
    return result


def _locked(package: Package) -> set[str]:
    listing = "META-INF/encryption.xml"
    parts = package.xml(listing).iter("{*}CipherReference") if listing in package else ()
    return {path_from("", part.get("URI", "")) for part in parts}
