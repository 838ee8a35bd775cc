"""Libraries, their documents, a quick question to one, and the basket."""

import math

from litestar import get, post
from litestar.di import NamedDependency
from litestar.params import FromPath, FromQuery, JSONBody

from factdesk.agents.readers.limits import MAX_FILE_BYTES, MEGABYTE
from factdesk.contracts.people import User
from factdesk.contracts.task import Task
from factdesk.gateway.api.routes.conversation import Question
from factdesk.gateway.pages.viewer import Html, Viewer
from factdesk.gateway.services.administration import Groups
from factdesk.gateway.services.desk import Desk
from factdesk.gateway.services.indexing import progress_line
from factdesk.gateway.services.listing import words_of
from factdesk.gateway.services.materials import Basket
from factdesk.store.libraries import Entry

ROWS = 50


@get("/libraries")
async def libraries(
    viewer: NamedDependency[Viewer], desk: NamedDependency[Desk], user: NamedDependency[User]
) -> Html:
    return viewer.render(
        "desk/libraries.html",
        libraries=(await desk.libraries.all(user))[::-1],
        basket=await Basket(desk.db).items(user),
    )


@get("/libraries/{library_id:str}")
async def library(
    library_id: FromPath[str],
    viewer: NamedDependency[Viewer],
    desk: NamedDependency[Desk],
    user: NamedDependency[User],
    q: FromQuery[str] = "",
    page: FromQuery[int] = 1,
) -> Html:
    shown = await desk.libraries.get(user, library_id)
    entries, words = await desk.libraries.documents(user, library_id), words_of(q.casefold())
    found = [entry for entry in entries if all(word in _searched(entry) for word in words)]
    found.sort(key=lambda entry: not entry.error)
    pages = max(math.ceil(len(found) / ROWS), 1)
    page = min(max(page, 1), pages)
    own_groups = {group.name: group.id for group in await Groups(desk.db).all(user)}
    return viewer.render(
        "desk/library.html",
        library=shown,
        indexing=progress_line(shown.progress, viewer.language),
        is_owner=shown.owner == user.name,
        entries=found[(page - 1) * ROWS : page * ROWS],
        failed=sum(bool(entry.error) for entry in entries),
        q=q,
        page=page,
        pages=pages,
        collected={i.source_id: i.id for i in await Basket(desk.db).items(user) if not i.quote},
        # It may still be shared with a group that its owner has left, and knows only by name.
        groups={name: name for name in shown.shared_with} | own_groups,
        megabytes=MAX_FILE_BYTES // MEGABYTE,
    )


def _searched(entry: Entry) -> str:
    return f"{entry.name} {entry.card.title if entry.card else ''}".casefold()


@get("/libraries/{library_id:str}/files")
async def dropped_files(
    library_id: FromPath[str],
    viewer: NamedDependency[Viewer],
    desk: NamedDependency[Desk],
    user: NamedDependency[User],
) -> Html:
    """For the task's form, where the library is still being filled."""
    return viewer.render(
        "desk/dropped.html",
        library_id=library_id,
        entries=await desk.libraries.documents(user, library_id),
    )


@post("/libraries/{library_id:str}/answer", status_code=200)
async def answer(
    library_id: FromPath[str],
    data: JSONBody[Question],
    viewer: NamedDependency[Viewer],
    desk: NamedDependency[Desk],
    user: NamedDependency[User],
) -> Html:
    report = await desk.conversation.ask_once(user, Task(data.question, library_ids=(library_id,)))
    stated = {s.text: s for s in report.sentences() if s.kind == "claim" and not s.conflict_id}
    return viewer.render(
        "desk/answer.html",
        library_id=library_id,
        report=report,
        sentences=list(stated.values()),
        names={source.id: source.title or source.name for source in report.sources},
    )


PAGES = [libraries, library, dropped_files, answer]
