"""Styles, scripts and words. A browser asks each time whether its copy still holds."""

import json
import zlib
from functools import cache
from pathlib import Path
from typing import Any

from litestar import Request, Response, get
from litestar.di import NamedDependency
from litestar.params import FromPath

from factdesk.contracts.errors import NotFound
from factdesk.contracts.phrases import phrases_on
from factdesk.gateway.pages.viewer import Viewer

FOLDER = Path(__file__).parents[1] / "static"
# Not from `mimetypes`, which on Windows takes them from the registry.
MEDIA_TYPES = {
    ".css": "text/css",
    ".js": "text/javascript",
    ".svg": "image/svg+xml",
    ".txt": "text/plain",
}


@cache
def _files() -> dict[str, Path]:
    shipped = (path for path in FOLDER.rglob("*") if path.suffix in MEDIA_TYPES)
    return {path.relative_to(FOLDER).as_posix(): path for path in shipped}


@get("/static/{name:path}", sync_to_thread=True)
def static_file(name: FromPath[str], request: Request[Any, Any, Any]) -> Response[bytes]:
    path = _files().get(name.lstrip("/"))
    if path is None:
        raise NotFound("there is no such file")
    return _unless_unchanged(request, path.read_bytes(), MEDIA_TYPES[path.suffix])


@get("/words.js")
async def words(
    viewer: NamedDependency[Viewer], request: Request[Any, Any, Any]
) -> Response[bytes]:
    script = (
        f"export default {json.dumps(phrases_on('pages', viewer.language), ensure_ascii=False)};"
    )
    return _unless_unchanged(request, script.encode(), MEDIA_TYPES[".js"])


def _unless_unchanged(
    request: Request[Any, Any, Any], content: bytes, media_type: str
) -> Response[bytes]:
    tag = f'"{len(content):x}-{zlib.crc32(content):x}"'
    headers = {"ETag": tag, "Cache-Control": "private, no-cache"}
    if request.headers.get("if-none-match", "").removeprefix("W/") == tag:
        return Response(b"", status_code=304, headers=headers)
    return Response(content, media_type=media_type, headers=headers)


OPEN_PAGES = [static_file, words]
