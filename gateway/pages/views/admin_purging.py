"""Erasing a document or a record for good, after seeing what that reaches."""

from typing import Literal

from litestar import get
from litestar.di import NamedDependency
from litestar.params import FromPath

from factdesk.contracts.people import User
from factdesk.gateway.pages.viewer import Html, Viewer
from factdesk.gateway.services.desk import Desk
from factdesk.gateway.services.purges import Purges


@get("/admin/purge/{kind:str}/{target_id:str}")
async def purge(
    kind: FromPath[Literal["documents", "records"]],
    target_id: FromPath[str],
    viewer: NamedDependency[Viewer],
    desk: NamedDependency[Desk],
    user: NamedDependency[User],
) -> Html:
    purges = Purges(desk.db)
    look = purges.preview_document if kind == "documents" else purges.preview_record
    return viewer.render("desk/purge.html", kind=kind, preview=await look(user, target_id))


PAGES = [purge]
