"""Routes that make and revoke links to a report, and the open ones that the links lead to."""

import asyncio
from typing import Literal

from litestar import Response, delete, get, post
from pydantic import Field

from factdesk.contracts.people import User
from factdesk.contracts.report import Report
from factdesk.gateway.api.shapes import Body, Page
from factdesk.gateway.exports.formats import FORMATS, export
from factdesk.gateway.exports.report import report_of
from factdesk.gateway.services.desk import Desk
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


@post(_LINKS, summary="Make a read-only link to the report; its path is shown only now")
async def make_link(
    record_id: str, desk: Desk, user: User, data: LinkWishes | None = None
) -> NewLink:
    version, days = (data.version, data.days) if data else (None, None)
    return await Sharing(desk.db).share(user, record_id, version, days)


@get(_LINKS, summary="List a record's links")
async def list_links(record_id: str, desk: Desk, user: User) -> Page[Link]:
    return Page(await Sharing(desk.db).links(user, record_id))


@delete(_LINKS + "/{link_id:str}", summary="Revoke a link")
async def revoke_link(record_id: str, link_id: str, desk: Desk, user: User) -> None:
    await Sharing(desk.db).revoke(user, record_id, link_id)


@get(_SHARED, summary="A shared report")
async def shared_report(token: str, desk: Desk) -> Response[Report]:
    dossier = await Sharing(desk.db).open(token)
    report = report_of(dossier.package, dossier.ruling, dossier.decisions)
    return Response(report, headers=_PRIVATE)


@get(f"{_SHARED}/export", summary="A shared report as a file")
async def shared_export(
    token: str, desk: Desk, format: Literal["md", "docx", "xlsx", "csv", "json"] = "md"
) -> Response[bytes]:
    dossier = await Sharing(desk.db).open(token)
    name = f"report-v{dossier.package.version}{FORMATS[format].suffix}"
    return Response(
        await asyncio.to_thread(export, format, dossier),
        media_type=FORMATS[format].media_type,
        headers={"Content-Disposition": f'attachment; filename="{name}"', **_PRIVATE},
    )


ROUTES = [make_link, list_links, revoke_link]
OPEN_ROUTES = [shared_report, shared_export]
