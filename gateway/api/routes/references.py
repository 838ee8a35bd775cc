"""The route for a report's references."""

from litestar import Response, get

from factdesk.contracts.people import User
from factdesk.gateway.api.routes.reports import Version
from factdesk.gateway.services.desk import Desk
from factdesk.gateway.services.references import Style, references_of

_FILES = {"bibtex": (".bib", "text/x-bibtex"), "gbt7714": (".txt", "text/plain")}


@get("/records/{record_id:str}/references", summary="The references, as BibTeX or GB/T 7714-2015")
async def get_references(
    record_id: str, desk: Desk, user: User, style: Style = "bibtex", version: Version = None
) -> Response[str]:
    dossier = await desk.reports.dossier(user, record_id, version)
    suffix, media_type = _FILES[style]
    name = f"{record_id}-v{dossier.package.version}{suffix}"
    return Response(
        references_of(dossier, style),
        media_type=media_type,
        headers={"Content-Disposition": f'attachment; filename="{name}"'},
    )


ROUTES = [get_references]
