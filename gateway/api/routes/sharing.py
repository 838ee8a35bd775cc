"""Routes that make and revoke links to a report, and the open ones that the links lead to."""

from litestar import Response, delete, get, post
from litestar.di import NamedDependency
from litestar.params import FromPath, FromQuery, JSONBody
from pydantic import Field

from factdesk.contracts.people import User
from factdesk.contracts.report import Report
from factdesk.gateway.api.downloads import download, revision_name
from factdesk.gateway.api.idempotency import SHOWS_SECRET
from factdesk.gateway.api.openapi import answers_in
from factdesk.gateway.api.shapes import Body, Page, typed
from factdesk.gateway.exports.formats import FORMATS, SHARED_FORMATS, SharedFormatName
from factdesk.gateway.services.desk import Desk
from factdesk.gateway.services.exports import exported, with_figures_for
from factdesk.gateway.services.sharing import SHARED_PATH, NewLink, Sharing
from factdesk.store.share_links import Link

_LINKS = "/records/{record_id:str}/shares"
_SHARED = SHARED_PATH + "/{token:str}"
# Revoking must end it, and the address is the secret.
_PRIVATE = {
    "Cache-Control": "no-store",
    "Referrer-Policy": "no-referrer",
    "X-Robots-Tag": "noindex",
}


class LinkWishes(Body):
    version: int | None = Field(None, ge=1, le=2**31 - 1)
    days: float | None = None


@post(
    _LINKS,
    summary="Make a read-only link to the report; its path is shown only now",
    opt={SHOWS_SECRET: True},
)
async def make_link(
    record_id: FromPath[str],
    desk: NamedDependency[Desk],
    user: NamedDependency[User],
    data: JSONBody[LinkWishes | None] = None,
) -> NewLink:
    version, days = (data.version, data.days) if data else (None, None)
    return await Sharing(desk.db).share(user, record_id, version, days)


@get(_LINKS, summary="List a record's links")
async def list_links(
    record_id: FromPath[str], desk: NamedDependency[Desk], user: NamedDependency[User]
) -> Page[Link]:
    return Page(await Sharing(desk.db).links(user, record_id))


@get("/records/{record_id:str}/readers", summary="The users who may read a record")
async def list_readers(
    record_id: FromPath[str], desk: NamedDependency[Desk], user: NamedDependency[User]
) -> Page[User]:
    return Page(await Sharing(desk.db).readers(user, record_id))


@delete(_LINKS + "/{link_id:str}", summary="Revoke a link")
async def revoke_link(
    record_id: FromPath[str],
    link_id: FromPath[str],
    desk: NamedDependency[Desk],
    user: NamedDependency[User],
) -> None:
    await Sharing(desk.db).revoke(user, record_id, link_id)


@get(_SHARED, summary="A shared report")
async def shared_report(token: FromPath[str], desk: NamedDependency[Desk]) -> Response[Report]:
    dossier = await Sharing(desk.db).open(token)
    report = dossier.report
    return Response(report, headers=_PRIVATE)


@get(
    f"{_SHARED}/export",
    summary="A shared report as a file",
    opt=answers_in(*(each.media_type for each in SHARED_FORMATS.values())),
    responses=typed(Report),
)
async def shared_export(
    token: FromPath[str], desk: NamedDependency[Desk], format: FromQuery[SharedFormatName] = "md"
) -> Response[bytes]:
    dossier = await with_figures_for(desk, await Sharing(desk.db).open(token), format)
    content, name = await exported(format, dossier), revision_name(dossier.package)
    return download(content, name + FORMATS[format].suffix, FORMATS[format].media_type, **_PRIVATE)


ROUTES = [make_link, list_links, list_readers, revoke_link]
OPEN_ROUTES = [shared_report, shared_export]
