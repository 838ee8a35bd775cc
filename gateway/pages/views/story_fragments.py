"""What the story graph shows on other pages: feedback on a record, and a document's story lines."""

from contextlib import suppress
from typing import Annotated

from litestar import get
from litestar.di import NamedDependency
from litestar.params import CookieParameter, FromPath

from factdesk.contracts.errors import NotFound
from factdesk.contracts.people import User
from factdesk.contracts.story.graph import DocumentLine
from factdesk.gateway.pages.viewer import Html, Viewer
from factdesk.gateway.pages.views.story_names import newest_versions
from factdesk.gateway.services.desk import Desk
from factdesk.gateway.services.story.graph import StoryGraph
from factdesk.gateway.services.story.reviews import StoryReviews
from factdesk.gateway.services.story.suggestions import Suggestions

RECORDS_TO_PIN = 30


@get("/supervisor/aside/{record_id:str}")
async def aside(
    record_id: FromPath[str],
    viewer: NamedDependency[Viewer],
    desk: NamedDependency[Desk],
    user: NamedDependency[User],
    pin: Annotated[str, CookieParameter(name="pinned_record")] = "",
) -> Html:
    """A pin is the browser's, so it holds from one record's page to the next."""
    here, pinned = await desk.records.get(user, record_id), None
    if pin and pin.isprintable():
        with suppress(NotFound):  # deleted since, or pinned by whoever had this browser before
            pinned = await desk.records.get(user, pin)
    feedback = await Suggestions(desk).feedback(user, (pinned or here).id)
    return viewer.render(
        "story/aside.html",
        here=here,
        pinned=pinned,
        feedback=feedback,
        records=await newest_versions(desk, user, RECORDS_TO_PIN) if feedback.enabled else [],
    )


@get("/supervisor/of-source/{source_id:str}")
async def of_source(
    source_id: FromPath[str],
    viewer: NamedDependency[Viewer],
    desk: NamedDependency[Desk],
    user: NamedDependency[User],
) -> Html:
    card = (await desk.libraries.source(user, source_id)).card
    enabled = (await StoryReviews(desk).get(user)).enabled
    lines: list[DocumentLine] = []
    if enabled:
        with suppress(NotFound):  # an editor reads a cited snapshot without its library
            lines = await StoryGraph(desk).lines_of_document(user, card.document_id)
    return viewer.render("story/of_source.html", enabled=enabled, lines=lines)


PAGES = [aside, of_source]
