"""Which reader a file needs. Each is imported at its first use."""

import importlib
import io
import re
import zipfile
from dataclasses import dataclass
from pathlib import PurePosixPath

from factdesk.agents.readers.assembly import assemble
from factdesk.agents.readers.enclosures import with_enclosed
from factdesk.agents.readers.limits import (
    MAX_ENCLOSING,
    check_enclosed,
    check_size,
    check_unpacked,
    password_needed,
)
from factdesk.agents.readers.pieces import Extract, clean
from factdesk.contracts.documents import Document
from factdesk.contracts.errors import Unreadable
from factdesk.contracts.failures import (
    failure,
)

# Raise it whenever a file would be read differently, so that stored readings are renewed.
READER_VERSION = 5

_TEXT_READERS = {
    **dict.fromkeys((".md", ".markdown"), "markdown"),
    **dict.fromkeys((".txt", ".text"), "plain"),
    **dict.fromkeys((".html", ".htm", ".xhtml", ".shtml"), "html"),
    **dict.fromkeys((".csv", ".tsv"), "delimited"),
    **dict.fromkeys((".eml", ".mht", ".mhtml"), "mail"),
    **dict.fromkeys((".tex", ".latex"), "latex"),
    ".rst": "restructured",
}
# By the part that each kind of archive has.
_PACKAGES = {"META-INF/container.xml": "epub", "OFD.xml": "ofd"}
_OFFICE = {
    **dict.fromkeys((".docx", ".docm", ".doc", ".wps", ".rtf", ".odt"), ".docx"),
    **dict.fromkeys((".xlsx", ".xlsm", ".xls", ".et", ".ods"), ".xlsx"),
    **dict.fromkeys((".pptx", ".ppt", ".dps", ".odp"), ".pptx"),
}
_PICTURES = (".png", ".jpg", ".jpeg", ".tif", ".tiff")
SUFFIXES = frozenset((*_TEXT_READERS, *_OFFICE, *_PICTURES, ".pdf", ".epub", ".ofd", ".zip"))

_ZIP, _COMPOUND, _RTF = b"PK\x03\x04", b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1", b"{\\rtf"
_ARCHIVE_READERS = {"word/": "word", "xl/": "excel", "ppt/": "slides"}
_PAGE = re.compile(rb"(?:\xef\xbb\xbf)?\s*<(?:!doctype html|html|table|meta|head)", re.IGNORECASE)


@dataclass(slots=True)
class _Unpacked:
    """The limits hold for a file together with all the files in it."""

    size: int = 0
    files: int = 0


def read_document(name: str, data: bytes) -> Document:
    """Raises `Unreadable`, whose message names the cause but not the file."""
    return _read(name, data, _Unpacked(), 0)


def _read(name: str, data: bytes, unpacked: _Unpacked, depth: int) -> Document:
    check_size(len(data))
    try:
        extract = _extract(PurePosixPath(name).suffix.lower(), data, unpacked)
        return _with_files(extract, unpacked, depth) if extract.enclosed else assemble(extract)
    except (Unreadable, ImportError):
        raise
    except RecursionError as error:
        raise Unreadable(failure("file.nested"), code="nested_too_deep") from error
    except MemoryError as error:
        raise Unreadable(failure("file.memory"), code="memory_limit") from error
    except Exception as error:  # parsers raise every type there is on a damaged file
        detail = clean(f"{type(error).__name__}: {error}")[:150]
        raise Unreadable(failure("file.damaged", detail=detail), code="damaged_file") from error


def _with_files(extract: Extract, unpacked: _Unpacked, depth: int) -> Document:
    """A file that cannot be read is told, and the others go on."""
    if depth == MAX_ENCLOSING:
        raise Unreadable(failure("file.nested"), code="nested_too_deep")
    unpacked.files += len(extract.enclosed)
    documents = []
    for name, data in extract.enclosed:
        try:
            documents.append((clean(name) or "unnamed", _read(name, data, unpacked, depth + 1)))
        except Unreadable as error:
            extract.skipped.append(failure("file.within", name=clean(name), cause=error.failure))
        check_unpacked(unpacked.size)
        check_enclosed(unpacked.files)
    if documents and not any(clean(piece.text) for piece in extract.pieces):
        return with_enclosed(Document("", (), skipped=tuple(extract.skipped)), documents)
    return with_enclosed(assemble(extract), documents)


def _extract(suffix: str, data: bytes, unpacked: _Unpacked) -> Extract:
    """The content outranks the name: sites serve web pages as .doc, and WPS saves .docx as .wps."""
    if suffix not in SUFFIXES:
        key = "file.unsupported" if suffix else "file.no_extension"
        raise Unreadable(
            failure(key, suffix=clean(suffix)[:20]),
            code="unsupported_type",
        )
    if not data:
        raise Unreadable(failure("file.empty"), code="no_text")
    if data.startswith(b"%PDF-") or (suffix == ".pdf" and b"%PDF-" in data[:1024]):
        return _run("pdf", data)
    if data.startswith(_ZIP):
        return _from_archive(suffix, data, unpacked)
    if data.startswith(_COMPOUND) and "EncryptedPackage".encode("utf-16-le") in data:
        raise password_needed()
    if data.startswith(_COMPOUND) and _OFFICE.get(suffix) == ".xlsx":
        return _run("excel_97", data)
    if data.startswith((_COMPOUND, _RTF)):
        return _converted(suffix, data)
    if suffix in _TEXT_READERS:
        return _run(_TEXT_READERS[suffix], data)
    if suffix in _PICTURES:
        return _run("pictures", data)
    if suffix in (".doc", ".wps", ".xls") and _PAGE.match(data[:1024]):
        return _run("html", data)
    if suffix in (".doc", ".xls") and data.lstrip(b"\xef\xbb\xbf").startswith(b"<?xml"):
        return _converted(suffix, data)
    if suffix == ".doc" and data[:13].lower() == b"mime-version:":
        return _run("mail", data)
    if suffix == ".xls" and b"\t" in data[:200] and b"\0\0" not in data[:200]:
        return _run("delimited", data)
    raise Unreadable(failure("file.other_type", suffix=suffix), code="damaged_file")


def _from_archive(suffix: str, data: bytes, unpacked: _Unpacked) -> Extract:
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        members = archive.infolist()
        unpacked.size += sum(member.file_size for member in members)  # zipfile stops at these sizes
        check_unpacked(unpacked.size)
        names = archive.namelist()
        is_open_document = "META-INF/manifest.xml" in names
        if any(member.flag_bits & 1 for member in members) or (
            is_open_document and b"encryption-data" in archive.read("META-INF/manifest.xml")
        ):
            raise password_needed()
        is_sheet = "mimetype" in names and b"opendocument.spreadsheet" in archive.read("mimetype")
    if is_sheet:
        return _run("open_sheets", data)
    for part, reader in _PACKAGES.items():
        if part in names:
            return _run(reader, data)
    if suffix == ".zip" and "[Content_Types].xml" not in names:
        return _run("archives", data)
    for folder, reader in _ARCHIVE_READERS.items():
        if any(name.startswith(folder) for name in names):
            return _run(reader, data)
    if is_open_document and suffix in _OFFICE:
        return _converted(suffix, data)
    raise Unreadable(failure("file.other_archive", suffix=suffix), code="damaged_file")


def _converted(suffix: str, data: bytes) -> Extract:
    from factdesk.agents.readers.converted import convert

    return _from_archive("", convert(data, suffix, _OFFICE.get(suffix, ".docx")), _Unpacked())


def _run(reader: str, data: bytes) -> Extract:
    extract: Extract = importlib.import_module(f"{__package__}.{reader}").extract(data)
    return extract
