"""Reading a file: choosing its reader from the registry, and holding it to the limits."""

import importlib
import io
import re
import zipfile
from dataclasses import dataclass
from pathlib import PurePosixPath

from factdesk.agents.readers.assembly import assemble
from factdesk.agents.readers.enclosed_files import with_enclosed
from factdesk.agents.readers.limits import (
    MAX_ENCLOSING,
    check_enclosed,
    check_size,
    check_unpacked,
    password_needed,
)
from factdesk.agents.readers.pieces import Extract, clean
from factdesk.agents.readers.registry import COMPOUND, READERS, SUFFIXES, ZIP
from factdesk.contracts.documents import Document
from factdesk.contracts.errors import Unreadable
from factdesk.contracts.failures import failure

# Raise it whenever a file would be read differently, so that stored readings are renewed.
READER_VERSION = 7

_BY_SUFFIX = {
    suffix: reader.module
    for reader in READERS
    if not (reader.starts or reader.member or reader.folder or reader.media_type)
    for suffix in reader.suffixes
}
_CONVERTED_TO = {
    suffix: reader.suffixes[0]
    for reader in READERS
    if reader.converted
    for suffix in (*reader.suffixes, *reader.converted)
}
_RTF = b"{\\rtf"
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
    if data.startswith(ZIP):
        return _from_archive(suffix, data, unpacked)
    if data.startswith(COMPOUND) and "EncryptedPackage".encode("utf-16-le") in data:
        raise password_needed()
    for reader in READERS:
        if reader.claims(suffix, data):
            return _run(reader.module, data)
    if data.startswith((COMPOUND, _RTF)):
        return _converted(suffix, data)
    if suffix in _BY_SUFFIX:
        return _run(_BY_SUFFIX[suffix], data)
    # Programs and sites also give these kinds of file the suffixes of Word and Excel.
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
        media_type = archive.read("mimetype") if "mimetype" in names else b""
    for reader in READERS:
        if (reader.member and reader.member in names) or (
            reader.media_type and reader.media_type in media_type
        ):
            return _run(reader.module, data)
    # A plain archive may have a folder called "word", so its suffix goes before the folders.
    for reader in READERS:
        if reader.claims(suffix, data) and "[Content_Types].xml" not in names:
            return _run(reader.module, data)
    for reader in READERS:
        if reader.folder and any(name.startswith(reader.folder) for name in names):
            return _run(reader.module, data)
    if is_open_document and suffix in _CONVERTED_TO:
        return _converted(suffix, data)
    raise Unreadable(failure("file.other_archive", suffix=suffix), code="damaged_file")


def _converted(suffix: str, data: bytes) -> Extract:
    from factdesk.agents.readers.libreoffice import convert

    return _from_archive("", convert(data, suffix, _CONVERTED_TO.get(suffix, ".docx")), _Unpacked())


def _run(reader: str, data: bytes) -> Extract:
    extract: Extract = importlib.import_module(f"{__package__}.{reader}").extract(data)
    return extract
