"""A report for whoever has its link. They see quotes, never whole sources or how it was made."""

from litestar import get
from litestar.di import NamedDependency
from litestar.params import FromPath, FromQuery

from factdesk.gateway.pages.screen import Html, Screen
from factdesk.gateway.pages.views.report_evidence import excerpts_of
from factdesk.gateway.pages.views.report_sheet import Sheet
from factdesk.gateway.services.desk import Desk
from factdesk.gateway.services.sharing import SHARED_PATH, Sharing

_PAGE = SHARED_PATH + "/{token:str}/read"
_UNLISTED = {"X-Robots-Tag": "noindex"}


async def _sheet(desk: Desk, token: str) -> Sheet:
    dossier = await Sharing(desk.db).open(token)
    return Sheet(dossier.report)


@get(_PAGE, response_headers=_UNLISTED)
async def shared_page(
    token: FromPath[str], screen: NamedDependency[Screen], desk: NamedDependency[Desk]
) -> Html:
    sheet = await _sheet(desk, token)
    return screen.render("report/shared.html", sheet=sheet, path=f"{SHARED_PATH}/{token}")


@get(f"{_PAGE}/sentence", response_headers=_UNLISTED)
async def shared_sentence(
    token: FromPath[str],
    key: FromQuery[str],
    screen: NamedDependency[Screen],
    desk: NamedDependency[Desk],
) -> Html:
    sheet = await _sheet(desk, token)
    line = sheet.line(key)
    excerpts = list(excerpts_of(line.citations, {}))
    return screen.render(
        "report/sentence.html", sheet=sheet, line=line, excerpts=excerpts, way=None, decisive=()
    )


OPEN_PAGES = [shared_page, shared_sentence]
