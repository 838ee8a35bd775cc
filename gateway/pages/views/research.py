"""The list of records."""

from litestar import get

from factdesk.gateway.pages.screen import Html, Screen


@get("/research")
async def research(screen: Screen) -> Html:
    return screen.render("base.html")


PAGES = [research]
