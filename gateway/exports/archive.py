"""Reads a zip file that a stranger sent: nothing is extracted, and nothing grows without limit."""

import zipfile
import zlib
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from factdesk.contracts.errors import Unreadable

MEGABYTE = 2**20
MAX_ENTRIES = 20_000
MAX_ENTRY_BYTES = 128 * MEGABYTE
MAX_TOTAL_BYTES = 1024 * MEGABYTE
_ENCRYPTED = 0x1
_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, ValueError, OSError)


class Damaged(Unreadable):
    """One entry cannot be unpacked; the others may."""


class Archive:
    def __init__(self, file: zipfile.ZipFile, anchor: str) -> None:
        """Names count from the folder that holds `anchor`: unpacking and re-zipping adds one."""
        self._file = file
        if not all(entry.filename for entry in file.infolist()):
            raise Unreadable("it is damaged: one of its files has no name")
        entries = [e for e in file.infolist() if not e.is_dir() and not _is_litter(e.filename)]
        _check_limits(entries)
        folders = {e.filename.removesuffix(anchor) for e in entries if _name(e.filename) == anchor}
        folder = min(folders, key=len, default="")
        names = [entry.filename.removeprefix(folder) for entry in entries]
        self._entries = dict(zip(names, entries, strict=True))
        # Programs differ in which of two namesakes they show.
        self.repeated = [name for name, count in Counter(names).items() if count > 1]

    @property
    def names(self) -> list[str]:
        return list(self._entries)

    def __contains__(self, name: str) -> bool:
        return name in self._entries

    def read(self, name: str) -> bytes:
        entry = self._entries[name]
        try:
            with self._file.open(entry) as stream:
                # Asking for a size bounds the unpacking, whatever the entry really holds.
                return stream.read(entry.file_size + 1)
        except _DAMAGE as error:
            raise Damaged(f"{name} is damaged and cannot be unpacked") from error


@contextmanager
def open_archive(path: Path, anchor: str) -> Iterator[Archive]:
    try:
        file = zipfile.ZipFile(path)
    except _DAMAGE as error:
        cause = getattr(error, "strerror", None) or "it is not a zip file, or it is cut short"
        raise Unreadable(cause) from error
    with file:
        yield Archive(file, anchor)


def _check_limits(entries: list[zipfile.ZipInfo]) -> None:
    if len(entries) > MAX_ENTRIES:
        raise Unreadable(f"it holds more than the limit of {MAX_ENTRIES:,} files")
    if sum(entry.file_size for entry in entries) > MAX_TOTAL_BYTES:
        raise Unreadable(f"it unpacks to more than the limit of {MAX_TOTAL_BYTES // MEGABYTE} MB")
    for entry in entries:
        if entry.file_size > MAX_ENTRY_BYTES:
            limit = MAX_ENTRY_BYTES // MEGABYTE
            raise Unreadable(f"{entry.filename!r} unpacks to more than the limit of {limit} MB")
        if entry.flag_bits & _ENCRYPTED:
            raise Unreadable("it is protected by a password")
        # Python unpacks the other methods without regard to the size that was asked for.
        if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise Unreadable(f"{entry.filename!r} is not packed with the usual method, deflate")


def _name(path: str) -> str:
    return path.rpartition("/")[2]


def _is_litter(path: str) -> bool:
    """What macOS adds to a folder that it zips."""
    return _name(path) == ".DS_Store" or (
        path.startswith("__MACOSX/") and _name(path).startswith("._")
    )
