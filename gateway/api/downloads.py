"""Replies that a browser saves as a file, under a name that says what it is."""

import re
from urllib.parse import quote

from litestar import Response

from factdesk.contracts.package import Package
from factdesk.contracts.phrases import Phrases
from factdesk.contracts.values import one_line
from factdesk.gateway.render.text import clip

NAME_COLUMNS = 100  # with a suffix, within the 255 bytes that file systems allow
_RESERVED = re.compile(r'[\\/:*?"<>|%]')


def revision_name(package: Package, *, clean: bool = False) -> str:
    draft = package.content.outputs.draft
    say = Phrases("report", draft.language)
    details = [say("revision", number=package.version), say("clean_name") * clean]
    return say.aside(file_stem(draft.title), say.join("comma", details))


def file_stem(title: str) -> str:
    # A mark may be no column wide, so the bytes are counted too.
    stem = clip(one_line(_RESERVED.sub(" ", title)), NAME_COLUMNS)
    return stem.encode()[: 2 * NAME_COLUMNS].decode(errors="ignore").strip(". ？") or "factdesk"


def download(content: bytes, name: str, media_type: str, **headers: str) -> Response[bytes]:
    """`filename*` has the whole name. A client that knows only `filename` gets its ASCII."""
    plain = re.sub(r"[^ -~]+", "_", name)
    disposition = f"attachment; filename=\"{plain}\"; filename*=UTF-8''{quote(name, safe='')}"
    return Response(
        content, media_type=media_type, headers={"Content-Disposition": disposition, **headers}
    )
