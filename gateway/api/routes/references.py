"""The route for a report's references."""

from litestar import Response, get
from litestar.di import NamedDependency
from litestar.params import FromPath, FromQuery

from factdesk.contracts.people import User
from factdesk.gateway.api.downloads import download, revision_name
from factdesk.gateway.api.openapi import answers_in
from factdesk.gateway.api.routes.reports import Version
from factdesk.gateway.exports.bibliography import Style, references_of
from factdesk.gateway.services.desk import Desk

_FILES = {"bibtex": (".bib", "text/x-bibtex"), "gbt7714": (".txt", "text/plain")}


@get(
    "/records/{record_id:str}/references",
    summary="The references, as BibTeX or GB/T 7714-2015",
    opt=answers_in(*(media_type for _, media_type in _FILES.values())),
)
async def get_references(
    record_id: FromPath[str],
    desk: NamedDependency[Desk],
    user: NamedDependency[User],
    style: FromQuery[Style] = "bibtex",
    version: Version = None,
) -> Response[bytes]:
    dossier = await desk.reports.dossier(user, record_id, version)
    suffix, media_type = _FILES[style]
    name = revision_name(dossier.package) + suffix
    return download(references_of(dossier, style).encode(), name, media_type)


ROUTES = [get_references]
