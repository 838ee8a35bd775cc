"""The route that compares two versions."""

from typing import Annotated, Literal

from litestar import Response, get
from litestar.di import NamedDependency
from litestar.params import FromPath, FromQuery, QueryParameter

from factdesk.contracts.people import User
from factdesk.gateway.api.openapi import answers_in
from factdesk.gateway.api.routes.reports import Version
from factdesk.gateway.api.shapes import typed
from factdesk.gateway.services.changes import Comparison
from factdesk.gateway.services.changes_text import markdown_of_changes
from factdesk.gateway.services.comparisons import Comparisons
from factdesk.gateway.services.desk import Desk

Against = Annotated[
    str | None,
    QueryParameter(description="A record of the same root. Default: the parent, else this record"),
]
AgainstVersion = Annotated[
    int | None,
    QueryParameter(
        ge=1, le=2**31 - 1, description="Default: its newest; of this record, the one before"
    ),
]


@get(
    "/records/{record_id:str}/compare",
    summary="What changed since an earlier version, by claim",
    opt=answers_in("application/json", "text/markdown"),
    responses=typed(Comparison),
)
async def compare_versions(
    record_id: FromPath[str],
    desk: NamedDependency[Desk],
    user: NamedDependency[User],
    version: Version = None,
    against: Against = None,
    against_version: AgainstVersion = None,
    format: FromQuery[Literal["json", "md"]] = "json",
) -> Response[Comparison | str]:
    comparison = await Comparisons(desk.db).compare(
        user, record_id, version=version, against=against, against_version=against_version
    )
    if format == "md":
        return Response(markdown_of_changes(comparison), media_type="text/markdown")
    return Response(comparison)


ROUTES = [compare_versions]
