"""Checking anybody's draft against a library."""

import asyncio
from collections import Counter
from functools import partial

from litestar import get, post
from litestar.di import NamedDependency
from litestar.params import FromPath, FromQuery

from factdesk.agents.runtime.stack import Stack
from factdesk.contracts.people import User
from factdesk.contracts.phrases import Phrases
from factdesk.gateway.api.disconnects import stop_on_disconnect
from factdesk.gateway.api.routes import drafts
from factdesk.gateway.audit.draft import Audit
from factdesk.gateway.pages.viewer import Html, Viewer
from factdesk.gateway.pages.views.check_marks import paragraphs_of
from factdesk.gateway.render.text import place_of
from factdesk.gateway.services.desk import Desk


@get("/check")
async def check(
    viewer: NamedDependency[Viewer],
    desk: NamedDependency[Desk],
    user: NamedDependency[User],
    library: FromQuery[str] = "",
) -> Html:
    libraries = (await desk.libraries.all(user))[::-1]
    return viewer.render("desk/check.html", libraries=libraries, chosen=library)


@post(
    "/check/{library_id:str}",
    status_code=200,
    request_max_body_size=drafts.MAX_BODY_BYTES,
    middleware=[stop_on_disconnect],
)
async def checked(
    library_id: FromPath[str],
    data: drafts.Upload,
    viewer: NamedDependency[Viewer],
    desk: NamedDependency[Desk],
    stack: NamedDependency[Stack],
    user: NamedDependency[User],
) -> Html:
    """The API's own audit, shown on the draft. Nothing is stored."""
    audit: Audit = (await drafts.check_draft.fn(library_id, data, desk, stack, user)).content
    sentences = [sentence.text for sentence in audit.sentences]
    return viewer.render(
        "desk/checked.html",
        audit=audit,
        paragraphs=await asyncio.to_thread(paragraphs_of, audit.text, sentences),
        counts=Counter(sentence.verdict for sentence in audit.sentences),
        cards={card.id: card for card in audit.sources},
        place=partial(place_of, say=Phrases("report", viewer.language)),
        unread=audit.unread,
    )


PAGES = [check, checked]
