"""A report for whoever has its link. They see quotes, never whole sources or how it was made."""

from litestar import Response, get
from litestar.di import NamedDependency
from litestar.params import FromPath, FromQuery

from factdesk.gateway.pages.viewer import HEADERS, Html, Viewer
from factdesk.gateway.pages.views.report_evidence import excerpts_of
from factdesk.gateway.services.desk import Desk
from factdesk.gateway.services.sharing import SHARED_PATH, Sharing

_PAGE = SHARED_PATH + "/{token:str}/read"
_UNLISTED = {"X-Robots-Tag": "noindex"}


@get(_PAGE, response_headers=_UNLISTED)
async def shared_page(
    token: FromPath[str], viewer: NamedDependency[Viewer], desk: NamedDependency[Desk]
) -> Html:
    layout = (await desk.figures.add_to(await Sharing(desk.db).open(token))).layout
    return viewer.render("report/shared.html", layout=layout, path=f"{SHARED_PATH}/{token}")


@get(f"{_PAGE}/sentence", response_headers=_UNLISTED)
async def shared_sentence(
    token: FromPath[str],
    key: FromQuery[str],
    viewer: NamedDependency[Viewer],
    desk: NamedDependency[Desk],
) -> Html:
    layout = (await Sharing(desk.db).open(token)).layout
    line = layout.statement(key)
    excerpts = list(excerpts_of(line.citations, {}))
    return viewer.render(
        "report/sentence.html", layout=layout, line=line, excerpts=excerpts, way=None, decisive=()
    )


@get(_PAGE + "/figures/{figure_id:str}", response_headers=_UNLISTED)
async def shared_figure(
    token: FromPath[str], figure_id: FromPath[str], desk: NamedDependency[Desk]
) -> Response[bytes]:
    found = await desk.figures.one(await Sharing(desk.db).open(token), figure_id)
    return Response(found.data, media_type=found.media_type, headers=HEADERS)


OPEN_PAGES = [shared_page, shared_figure, shared_sentence]
