"""The files under the paths that a user names."""

import os
import stat
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from factdesk.agents.readers.limits import MAX_FILE_BYTES, check_size
from factdesk.contracts.errors import BadInput, Unreadable
from factdesk.contracts.failures import failure

_LITTER = ("thumbs.db", "desktop.ini", "__macosx")


@dataclass(frozen=True, slots=True)
class FoundFile:
    path: Path
    name: str  # relative to the folder that was named, with forward slashes


def find_files(paths: Sequence[Path]) -> list[FoundFile]:
    """Each file once, sorted by name, whatever the order of `paths`.

    Files that would share a name get as many of their parent folders as tell them apart. What
    cannot be read (another type, a closed folder, a broken link) is listed too, to be reported.
    """
    for path in paths:
        if not os.path.lexists(path):
            raise BadInput(f"no such file or folder: {path}", code="no_such_path")
    found: dict[str, tuple[Path, int]] = {}  # by real path: the file, and the parts in its name
    visited: set[str] = set()
    for root in sorted(Path(os.path.abspath(path)) for path in paths):  # noqa: PTH100
        for file in _walk(root, visited):
            found.setdefault(os.path.realpath(file), (file, len(file.relative_to(root).parts) or 1))
    return sorted(_named_apart(dict(found.values())), key=lambda file: file.name)


def is_litter(name: str) -> bool:
    return name.startswith((".", "~$")) or name.lower() in _LITTER


def _walk(root: Path, visited: set[str]) -> Iterator[Path]:
    # Links come last, so that a file which is also linked to keeps its own name.
    waiting = [root]
    links: list[Path] = []
    while waiting or links:
        path = waiting.pop() if waiting else links.pop()
        if not os.path.isdir(path):  # noqa: PTH112 (Path.is_dir raises where access is denied)
            yield path
        elif (real := os.path.realpath(path)) not in visited:
            visited.add(real)
            try:
                with os.scandir(path) as listing:
                    entries = sorted(listing, key=lambda entry: entry.name, reverse=True)
            except OSError:
                yield path  # `load` names the cause
                continue
            for entry in entries:
                if not is_litter(entry.name):
                    (links if entry.is_symlink() else waiting).append(Path(entry.path))


def _named_apart(depths: dict[Path, int]) -> list[FoundFile]:
    while True:
        names = {path: _name(path, depth) for path, depth in depths.items()}
        uses = Counter(names.values())
        clashing = [
            path
            for path, name in names.items()
            if uses[name] > 1 and depths[path] < len(path.parts)
        ]
        if not clashing:
            return [FoundFile(path, name) for path, name in names.items()]
        for path in clashing:
            depths[path] += 1


def _name(path: Path, depth: int) -> str:
    # A name that is not UTF-8 holds lone surrogates, which no database or JSON takes.
    return os.fsencode(Path(*path.parts[-depth:]).as_posix()).decode(errors="backslashreplace")


def load(path: Path) -> bytes:
    """Raises `Unreadable`, whose message names the cause but not the file."""
    try:
        # Without O_NONBLOCK, opening a named pipe waits for a writer.
        flags = os.O_RDONLY | getattr(os, "O_NONBLOCK", 0) | getattr(os, "O_BINARY", 0)
        descriptor = os.open(path, flags)
        try:
            status = os.fstat(descriptor)
            if not stat.S_ISREG(status.st_mode):
                what = "folder" if stat.S_ISDIR(status.st_mode) else "device"
                raise Unreadable(failure(f"file.{what}"), code="not_a_file")
            check_size(status.st_size)
            with os.fdopen(descriptor, "rb", closefd=False) as file:
                data = file.read(status.st_size + 1)
                if len(data) > status.st_size:  # it is still being written
                    data += file.read(MAX_FILE_BYTES + 1 - len(data))
        finally:
            os.close(descriptor)
    except OSError as error:
        cause = (error.strerror or str(error)).lower()
        raise Unreadable(failure("file.cannot_open", detail=cause), code="cannot_open") from error
    check_size(len(data))
    return data
