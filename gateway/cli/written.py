"""Keeps `--out` from replacing an export that somebody has since worked on."""

import hashlib
from contextlib import suppress
from pathlib import Path

from factdesk.contracts.errors import BadInput


def require_unedited(out: Path) -> None:
    """An export may be replaced only while it is, byte for byte, what a command wrote."""
    from factdesk.gateway.services.folders import is_export

    if out.is_file() and is_export(out) and not _mark_of(out.read_bytes()).exists():
        raise BadInput(
            f"--out would overwrite {out}, an export that has been edited or was not written "
            "here; choose another name, or delete it first"
        )


def write_export(out: Path, data: bytes) -> None:
    require_unedited(out)  # it may have been edited during the run
    out.write_bytes(data)
    mark = _mark_of(data)
    with suppress(OSError):  # without its mark, the file is only kept from being replaced
        mark.parent.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        mark.parent.mkdir(exist_ok=True)
        mark.touch()


def _mark_of(data: bytes) -> Path:
    from factdesk.agents.settings import load_settings

    return load_settings().home / "exported" / hashlib.sha256(data).hexdigest()
