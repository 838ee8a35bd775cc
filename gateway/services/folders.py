"""The files in a user's folders that count as sources: never one that factdesk itself wrote."""

import csv
import re
import zipfile
import zlib
from collections.abc import Sequence
from pathlib import Path

from factdesk.agents.readers.folders import FoundFile, find_files, load
from factdesk.agents.readers.registry import SUFFIXES
from factdesk.contracts.errors import BadInput, Unreadable
from factdesk.gateway.exports.spreadsheets import is_own_head

MEMBER_BYTES = 1_000_000

# By what exports hold, so that one is known after an edit, a download, or a move from elsewhere.
_IN_TEXT = {
    ".md": re.compile(
        r"(?:Package digest|证据包校验值).{0,40}SHA-256.{0,6}[0-9a-f]{64}|^<!-- factdesk -->", re.M
    ),
    ".json": re.compile(r'"(?:record_id|source_id)": ?"(?:rec|src)_[0-9a-f]{16}"'),
}
_IN_MEMBER = {
    "docProps/core.xml": b">factdesk</dc:creator>",
    "word/comments.xml": b'w:author="factdesk"',
    "manifest.json": b'"kind": "factdesk-',
}


def source_files(
    paths: Sequence[Path], *, apart_from: Sequence[Path] = (), outs: Sequence[Path] = ()
) -> tuple[list[FoundFile], list[FoundFile]]:
    """The sources, and the exports that were passed over. An export that is named is a source.

    Raises if writing one of the `outs` would destroy a source.
    """
    named, written = {path.resolve() for path in paths}, {out.resolve() for out in outs}
    own = written | {path.resolve() for path in apart_from}
    files, exports = list[FoundFile](), list[FoundFile]()
    for file in find_files(paths):
        real = file.path.resolve()
        is_ours = real not in named and is_export(real)
        if real in written and not is_ours and real.suffix.lower() in SUFFIXES:
            raise BadInput(f"--out would overwrite the source {file.path}; choose another name")
        if real not in own:
            (exports if is_ours else files).append(file)
    return files, exports


def is_export(path: Path) -> bool:
    suffix = path.suffix.lower()
    try:
        if suffix in _IN_TEXT:
            return bool(_IN_TEXT[suffix].search(load(path).decode(errors="replace")))
        if suffix == ".csv":
            first_line = load(path).partition(b"\n")[0].decode("utf-8-sig", "replace")
            return is_own_head(next(csv.reader([first_line]), []))
        if suffix not in (".docx", ".xlsx", ".zip") or not path.is_file():
            return False
        with zipfile.ZipFile(path) as archive:
            return any(
                _IN_MEMBER[name] in archive.open(name).read(MEMBER_BYTES)
                for name in _IN_MEMBER.keys() & archive.namelist()
            )
    except (Unreadable, OSError, EOFError, RuntimeError, zipfile.BadZipFile, zlib.error, csv.Error):
        return False  # its reader will name the fault
