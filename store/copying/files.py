"""SQLite files as wholes. All of it blocks, so call it in a thread."""

import errno
import os
import sqlite3
import tempfile
import time
import zlib
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import BinaryIO

from factdesk.contracts.errors import BadInput, FactdeskError, WrongState
from factdesk.store import faults
from factdesk.store.database import BUSY_MILLISECONDS

_COMPANIONS = ("-wal", "-shm", "-journal")

# SQLite's pages have no checksums, so a file that we publish gets one for the whole of it. It is in
# the two fields of the header that are the application's, and lapses once the file is put to use.
_HEADER_BYTES = 100
_IN_USE_AT, _IN_USE = 18, b"\2"  # that is, with a write-ahead log
_CHECKSUM, _MARK = slice(60, 64), slice(68, 72)
_SEALED = b"fdsk"


@contextmanager
def draft_in(folder: Path) -> Iterator[Path]:
    """An empty file that only the user can read. Whatever is not published is removed."""
    try:
        with tempfile.TemporaryDirectory(prefix=".factdesk-copy-", dir=folder) as scratch:
            path = Path(scratch, "factdesk.db")
            path.touch(0o600)
            yield path
    except (OSError, faults.DiskFull) as error:
        if isinstance(error, OSError) and error.errno not in (errno.ENOSPC, errno.EDQUOT):
            raise BadInput(f"cannot write in {folder}: {error.strerror}") from error
        raise faults.DiskFull(
            f"a disk is full, so no copy was made; it needs room in {folder.absolute()}"
        ) from error


def snapshot(source: Path, draft: Path) -> None:
    """Copies one moment of a file that may be in use, less the free pages with deleted words."""
    with _opened(source, "ro") as connection:
        connection.execute("VACUUM INTO ?", (str(draft),))


def compact(path: Path) -> None:
    """Leaves none of its deleted words."""
    with _opened(path, "rw") as connection:
        connection.execute("VACUUM")


def check_seal(path: Path) -> None:
    """Raises if it was published here and has changed since. SQLite must not have it open yet."""
    try:
        with path.open("rb") as file:
            header = file.read(_HEADER_BYTES)
            if header[_MARK] != _SEALED or header.startswith(_IN_USE, _IN_USE_AT):
                return
            checksum = _checksum(file)
    except OSError as error:
        raise BadInput(f"cannot read {path}: {error.strerror}", code="bad_backup") from error
    if header[_CHECKSUM] != checksum:
        raise BadInput(f"{path} is damaged: it has changed since it was saved", code="bad_backup")


def _seal(path: Path) -> None:
    with path.open("r+b") as file:
        header = bytearray(file.read(_HEADER_BYTES))
        header[_MARK], header[_CHECKSUM] = _SEALED, _checksum(file)
        file.seek(0)
        file.write(header)


def _checksum(file: BinaryIO) -> bytes:
    value = 0
    while piece := file.read(2**20):
        value = zlib.crc32(piece, value)
    return value.to_bytes(4)


def check(path: Path) -> None:
    """Raises unless it is a whole database of factdesk's."""
    with _opened(path, "ro") as connection:
        ours = "SELECT count(*) FROM sqlite_master WHERE name IN ('alembic_version', 'packages')"
        if connection.execute(ours).fetchone() != (2,):
            raise BadInput(f"{path} is not a factdesk database", code="bad_backup")
        (finding,) = connection.execute("PRAGMA integrity_check(1)").fetchone()
        if finding == "ok" and (
            broken := connection.execute("PRAGMA foreign_key_check").fetchone()
        ):
            finding = f"a row of {broken[0]} refers to one of {broken[2]} that is not there"
    if finding != "ok":
        raise BadInput(f"{path} is damaged: {finding}", code="bad_backup")


def publish(draft: Path, path: Path) -> None:
    """Gives a file its name once it is on the disk in full. It replaces nothing."""
    with _opened(draft, "rw") as connection:
        connection.execute("PRAGMA journal_mode = DELETE")
    _seal(draft)
    _sync(draft)
    try:
        path.hardlink_to(draft)
    except OSError:  # it is there, or this file system has no links
        refuse_existing(path)
        draft.rename(path)
    _sync(path.parent)


def refuse_existing(path: Path) -> None:
    if os.path.lexists(path):
        raise WrongState(f"{path} is there already; choose another name", code="file_exists")


def set_aside(path: Path) -> Path | None:
    """Gives a database, sound or not, another name. None if there was none."""
    if path.exists():
        _refuse_in_use(path)
    if not (present := [end for end in ("", *_COMPANIONS) if Path(f"{path}{end}").exists()]):
        return None
    aside = free_name(path)
    for end in present:  # a log left behind would be played into the next file of that name
        Path(f"{path}{end}").rename(f"{aside}{end}")
    return aside


def free_name(path: Path) -> Path:
    """Beside it, for the database that is being replaced."""
    stem = f"{path.stem}-replaced-{time.strftime('%Y%m%d-%H%M%S')}"
    aside, number = path.with_stem(stem), 1
    while any(Path(f"{aside}{end}").exists() for end in ("", *_COMPANIONS)):
        aside = path.with_stem(f"{stem}-{(number := number + 1)}")
    return aside


def replaced_in(folder: Path) -> list[Path]:
    """The databases that restores have set aside there."""
    found = folder.glob("*-replaced-*")
    return sorted(path for path in found if not path.name.endswith(_COMPANIONS))


def _refuse_in_use(path: Path) -> None:
    """Whoever has it open would go on writing to it under its new name."""
    with closing(sqlite3.connect(path, timeout=0, isolation_level=None)) as connection:
        try:
            connection.execute("PRAGMA locking_mode = EXCLUSIVE")
            connection.execute("BEGIN EXCLUSIVE")
        except sqlite3.DatabaseError as error:  # any other is damage, which is why it is replaced
            if error.sqlite_errorcode & 0xFF == sqlite3.SQLITE_BUSY:
                raise WrongState(
                    f"another program is using {path}; stop it first", code="database_in_use"
                ) from None


@contextmanager
def _opened(path: Path, mode: str) -> Iterator[sqlite3.Connection]:
    uri, seconds = f"{path.absolute().as_uri()}?mode={mode}", BUSY_MILLISECONDS / 1000
    try:
        with closing(sqlite3.connect(uri, seconds, isolation_level=None, uri=True)) as connection:
            yield connection
    except sqlite3.Error as error:
        known: FactdeskError | None = faults.explained(error)
        raise known or BadInput(f"cannot read {path}: {error}", code="bad_backup") from error


def _sync(path: Path) -> None:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
