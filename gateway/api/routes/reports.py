"""Routes for what a record has produced."""

from typing import Annotated, Any

from litestar import Response, get
from litestar.di import NamedDependency
from litestar.params import FromPath, FromQuery, QueryParameter

from factdesk.contracts.decisions import Decision
from factdesk.contracts.gate import OpenItem, ReviewState
from factdesk.contracts.people import User
from factdesk.contracts.report import Report
from factdesk.contracts.values import Value
from factdesk.gateway.api.downloads import download, revision_name
from factdesk.gateway.api.openapi import answers_in
from factdesk.gateway.api.shapes import typed
from factdesk.gateway.exports.formats import FORMATS, FormatName
from factdesk.gateway.services.desk import Desk
from factdesk.gateway.services.exports import dossier_for, exported

Version = Annotated[
    int | None, QueryParameter(ge=1, le=2**31 - 1, description="Default: the newest")
]


class PackageView(Value, frozen=True):
    version: int
    parent: str | None
    digest: str
    content: dict[str, Any]  # exactly as stored, so that the digest can be computed again
    decisions: tuple[Decision, ...]
    review_state: ReviewState
    open_items: tuple[OpenItem, ...]


@get("/records/{record_id:str}/report", summary="The report, sentence by sentence")
async def get_report(
    record_id: FromPath[str], desk: NamedDependency[Desk], user: NamedDependency[User]
) -> Report:
    return await desk.reports.report(user, record_id)


@get("/records/{record_id:str}/package", summary="The Content Evidence Package")
async def get_package(
    record_id: FromPath[str],
    desk: NamedDependency[Desk],
    user: NamedDependency[User],
    version: Version = None,
) -> PackageView:
    dossier = await desk.reports.dossier(user, record_id, version)
    package, ruling = dossier.package, dossier.ruling
    return PackageView(
        version=package.version,
        parent=package.parent,
        digest=package.digest,
        content=dict(dossier.stored_content),
        decisions=tuple(dossier.decisions),
        review_state=ruling.state,
        open_items=ruling.open_items,
    )


@get(
    "/records/{record_id:str}/export",
    summary="The report as a file",
    opt=answers_in(*(each.media_type for each in FORMATS.values())),
    responses=typed(Report),
)
async def export_report(
    record_id: FromPath[str],
    desk: NamedDependency[Desk],
    user: NamedDependency[User],
    format: FromQuery[FormatName] = "md",
    version: Version = None,
    clean: Annotated[bool, QueryParameter(description="Without references; docx and md")] = False,
) -> Response[bytes]:
    dossier = await dossier_for(desk, user, record_id, format, version=version, clean=clean)
    content, name = await exported(format, dossier), revision_name(dossier.package, clean=clean)
    return download(content, name + FORMATS[format].suffix, FORMATS[format].media_type)


ROUTES = [get_report, get_package, export_report]
