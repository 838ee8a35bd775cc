"""The story graph: its lines, one item among its neighbours, and a source as it was read."""

from typing import Annotated, Literal

from litestar import get
from litestar.di import NamedDependency
from litestar.params import FromPath, FromQuery, QueryParameter

from factdesk.contracts.people import User
from factdesk.contracts.story.graph import (
    MAX_READ_CHARACTERS,
    MAX_SEARCH_PAGE,
    ContextMode,
    Correction,
    SourceVersion,
)
from factdesk.gateway.pages.viewer import Html, Viewer
from factdesk.gateway.pages.views.story_names import line_titles, newest_versions
from factdesk.gateway.pages.views.story_reviews import turned_off
from factdesk.gateway.services.desk import Desk
from factdesk.gateway.services.story.corrections import Corrections
from factdesk.gateway.services.story.graph import StoryGraph
from factdesk.gateway.services.story.reviews import StoryReviews

Shown = Literal["current", "timeline", "diagram", "corrections"]
Position = Annotated[int, QueryParameter(ge=0)]

ITEMS_A_PAGE = 200
CHARACTERS_BEFORE_A_QUOTE = 1000


@get("/supervisor/story")
async def story(
    viewer: NamedDependency[Viewer],
    desk: NamedDependency[Desk],
    user: NamedDependency[User],
    q: FromQuery[str] = "",
    kind: FromQuery[str] = "",
    since: FromQuery[str | None] = None,
    until: FromQuery[str | None] = None,
    cursor: FromQuery[str | None] = None,
) -> Html:
    """The story lines, or what a search finds in all of them."""
    chosen = await StoryReviews(desk).get(user)
    if not chosen.enabled:
        return await turned_off(viewer, desk, user, chosen, "story")
    searching = bool(q.strip() or kind or since or until)
    graph = StoryGraph(desk)
    items, more = await graph.search(
        user,
        q,
        types=[kind] if kind else [] if searching else ["story_line"],
        time_from=since,
        time_to=until,
        limit=MAX_SEARCH_PAGE,
        cursor=cursor,
    )
    stages = (
        [] if searching else (await graph.search(user, types=["summary"], limit=MAX_SEARCH_PAGE))[0]
    )
    return viewer.render(
        "story/story.html",
        chosen=chosen,
        summaries={each.story_line_id: each for each in stages if each.current},
        searching=searching,
        asked={"q": q, "kind": kind, "since": since or "", "until": until or ""},
        items=items,
        lines=await line_titles(desk, user, (each.story_line_id for each in items if searching)),
        cursor=cursor,
        next_cursor=more,
    )


@get("/supervisor/story/{item_id:str}")
async def story_item(
    item_id: FromPath[str],
    viewer: NamedDependency[Viewer],
    desk: NamedDependency[Desk],
    user: NamedDependency[User],
    show: FromQuery[Shown] = "current",
    cursor: FromQuery[str | None] = None,
) -> Html:
    chosen = await StoryReviews(desk).get(user)
    if not chosen.enabled:
        return await turned_off(viewer, desk, user, chosen, "story")
    graph, corrections = StoryGraph(desk), Corrections(desk)
    is_line = (await graph.item(user, item_id)).type == "story_line"
    mode: ContextMode = "timeline" if show == "timeline" else "current"
    paged = None if show == "corrections" else cursor
    context = await graph.context(user, item_id, mode, limit=ITEMS_A_PAGE, cursor=paged)
    made: list[Correction] = []
    more = context.next_cursor
    if not is_line:
        made, _ = await corrections.page(user, item_id)
    elif show == "corrections":
        made, more = await corrections.page(user, story_line_id=item_id, cursor=cursor)
    return viewer.render(
        "story/line.html" if is_line else "story/item.html",
        chosen=chosen,
        context=context,
        item=context.item,
        known={each.id: each for each in (*context.linked, *context.items, context.item)},
        show=show,
        corrections=made,
        cursor=cursor,
        next_cursor=more,
    )


@get("/supervisor/sources/{source_id:str}")
async def story_source(
    source_id: FromPath[str],
    viewer: NamedDependency[Viewer],
    desk: NamedDependency[Desk],
    user: NamedDependency[User],
    version: FromQuery[SourceVersion] = "snapshot",
    start: Position = 0,
    end: Position = 0,
    offset: Annotated[int | None, QueryParameter(ge=0)] = None,
) -> Html:
    chosen = await StoryReviews(desk).get(user)
    if not chosen.enabled:
        return await turned_off(viewer, desk, user, chosen, "story")
    if offset is None:
        offset = max(start - CHARACTERS_BEFORE_A_QUOTE, 0)
    read = await StoryGraph(desk).read_source(
        user, source_id, version, offset=offset, length=MAX_READ_CHARACTERS
    )
    text = read.text or ""
    first = max(start - read.offset, 0)
    last = max(end - read.offset, first)
    return viewer.render(
        "story/source.html",
        chosen=chosen,
        read=read,
        pieces=(text[:first], text[first:last], text[last:]),
        earlier=max(read.offset - MAX_READ_CHARACTERS, 0) if read.offset else None,
    )


@get("/supervisor/carry")
async def carry(
    viewer: NamedDependency[Viewer], desk: NamedDependency[Desk], user: NamedDependency[User]
) -> Html:
    """The forms that take chosen items into a follow-up or a note."""
    libraries = [each for each in await desk.libraries.all(user) if each.owner == user.name]
    records = await newest_versions(desk, user, mine=True)
    return viewer.render("story/carry.html", libraries=libraries, records=records)


PAGES = [story, story_item, story_source, carry]
