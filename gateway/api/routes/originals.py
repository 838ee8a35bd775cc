"""Routes for the file that a source was read from."""

from typing import Annotated

from litestar import Response, get
from litestar.di import NamedDependency
from litestar.params import FromPath, FromQuery, PathParameter, QueryParameter

from factdesk.agents.readers.limits import MAX_CHARACTERS, MAX_PAGES
from factdesk.contracts.people import User
from factdesk.gateway.api.downloads import download
from factdesk.gateway.api.openapi import answers_in
from factdesk.gateway.services.desk import Desk
from factdesk.gateway.services.originals import Originals

# A user's HTML or SVG file must never run as a page of this site.
_INERT = {"Content-Security-Policy": "sandbox; default-src 'none'", "Cache-Control": "no-store"}
_BYTES, _PNG = "application/octet-stream", "image/png"
Position = Annotated[int, QueryParameter(ge=0, le=MAX_CHARACTERS)]


@get("/sources/{source_id:str}/file", summary="The file as it was uploaded", opt=answers_in(_BYTES))
async def download_source_file(
    source_id: FromPath[str], desk: NamedDependency[Desk], user: NamedDependency[User]
) -> Response[bytes]:
    name, data = await Originals(desk).file(user, source_id)
    return download(data, name.replace('"', "_").replace("\\", "_"), _BYTES, **_INERT)


@get(
    "/sources/{source_id:str}/pages/{number:int}",
    summary="A page of a PDF as a picture, with the text from `start` to `end` marked",
    opt=answers_in(_PNG),
)
async def draw_source_page(
    source_id: FromPath[str],
    number: Annotated[int, PathParameter(ge=1, le=MAX_PAGES)],
    desk: NamedDependency[Desk],
    user: NamedDependency[User],
    start: Position = 0,
    end: Position = 0,
    only_marked: FromQuery[bool] = False,
) -> Response[bytes]:
    span = start, end
    picture = await Originals(desk).page(user, source_id, number, span, only_marked=only_marked)
    return Response(picture, media_type=_PNG, headers={"Cache-Control": "no-store"})


ROUTES = [download_source_file, draw_source_page]
