"""A zip archive of documents."""

import io
import zipfile

from factdesk.agents.readers.decoding import decode
from factdesk.agents.readers.folders import is_litter
from factdesk.agents.readers.limits import check_enclosed
from factdesk.agents.readers.pieces import Extract

_UTF8_NAMES = 0x800


def extract(data: bytes) -> Extract:
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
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


def _names(members: list[zipfile.ZipInfo]) -> list[str]:
    """Windows writes names in its own code page and does not say which, so all are read at once."""
    unmarked = [each.filename for each in members if not each.flag_bits & _UTF8_NAMES]
    decoded = decode("\n".join(unmarked).encode("cp437")).split("\n")
    names = dict(zip(unmarked, decoded, strict=False))
    return [names.get(each.filename, each.filename).replace("\\", "/") for each in members]
