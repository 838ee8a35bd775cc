"""The text that was extracted from a document, which is what citations point into."""

from contextlib import suppress

from litestar import get
from litestar.di import NamedDependency
from litestar.params import FromPath, FromQuery

from factdesk.contracts.errors import NotFound
from factdesk.contracts.people import User
from factdesk.gateway.pages.viewer import Html, Viewer
from factdesk.gateway.pages.views.sources_original import beside
from factdesk.gateway.pages.views.sources_text import paragraphs_of, stretch_at, stretches_of
from factdesk.gateway.services.desk import Desk
from factdesk.gateway.services.materials import Basket
from factdesk.gateway.services.source_history import history_of


@get("/sources/{source_id:str}")
async def source(
    source_id: FromPath[str],
    viewer: NamedDependency[Viewer],
    desk: NamedDependency[Desk],
    user: NamedDependency[User],
    start: FromQuery[int] = 0,
    end: FromQuery[int] = 0,
    page: FromQuery[int | None] = None,
) -> Html:
    found = await desk.libraries.source(user, source_id)
    card, document = found.card, found.document
    history = await history_of(desk.db, user, card)
    library = None
    if history.library_id and card.kind == "file":  # what a run gathered is in no list
        with suppress(NotFound):
            library = await desk.libraries.get(user, history.library_id)
    has_span = 0 <= start < end <= len(document.text)
    span = (start, end) if has_span else (0, 0)
    stretches = stretches_of(document)
    at = min(max(page, 1), len(stretches)) - 1 if page else stretch_at(stretches, span[0])
    return viewer.render(
        "desk/source.html",
        card=card,
        document=document,
        history=history,
        library=library,
        is_owner=library and library.owner == user.name,
        paragraphs=list(paragraphs_of(document.text, stretches[at], *span)),
        span=span if has_span else None,
        beside=await beside(desk, user, found, span),
        span_is_lost=bool(start or end) and not has_span,
        page=at + 1,
        pages=len(stretches),
        collected=[item for item in await Basket(desk.db).items(user) if item.source_id == card.id],
    )


PAGES = [source]
