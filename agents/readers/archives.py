"""A zip archive of documents."""

import io
import zipfile

from factdesk.agents.readers.decoding import decode
from factdesk.agents.readers.folders import is_litter
from factdesk.agents.readers.limits import check_enclosed
from factdesk.agents.readers.pieces import Extract
from factdesk.contracts.errors import Unreadable
from factdesk.contracts.failures import failure

_UTF8_NAMES = 0x800


def extract(data: bytes) -> Extract:
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        if _is_bundle(archive):  # left among the sources, a report would confirm itself
            raise Unreadable(failure("file.bundle"), code="unsupported_type")
        members = [member for member in archive.infolist() if not member.is_dir()]
        check_enclosed(len(members))
        named = sorted(zip(_names(members), members, strict=True), key=lambda each: each[0])
        return Extract(
            [],
            enclosed=[
                (name, archive.read(member))
                for name, member in named
                if not any(map(is_litter, name.split("/")))
            ],
        )


def _is_bundle(archive: zipfile.ZipFile) -> bool:
    has_manifest = "manifest.json" in archive.NameToInfo
    return has_manifest and b"factdesk-evidence-bundle" in archive.read("manifest.json")


def _names(members: list[zipfile.ZipInfo]) -> list[str]:
    """Windows writes names in its own code page and does not say which, so all are read at once."""
    unmarked = [each.filename for each in members if not each.flag_bits & _UTF8_NAMES]
    decoded = decode("\n".join(unmarked).encode("cp437")).split("\n")
    names = dict(zip(unmarked, decoded, strict=False))
    return [names.get(each.filename, each.filename).replace("\\", "/") for each in members]
