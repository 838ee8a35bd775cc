"""Reading and correcting the story graph. Every route answers 409 while it is turned off."""

from typing import Annotated, Literal

from litestar import delete, get, patch, post
from litestar.di import NamedDependency
from litestar.params import FromPath, FromQuery, JSONBody, QueryParameter

from factdesk.contracts.people import User
from factdesk.contracts.story.graph import (
    CONTEXT_PAGE,
    READ_CHARACTERS,
    SEARCH_PAGE,
    Context,
    ContextMode,
    Correction,
    DocumentLine,
    ItemKind,
    ItemType,
    NotePreview,
    SourceText,
    SourceVersion,
    StoryItem,
)
from factdesk.contracts.story.reviews import Scope
from factdesk.gateway.api.shapes import Body, Page, PageSize
from factdesk.gateway.services.desk import Desk
from factdesk.gateway.services.ingest import Outcome
from factdesk.gateway.services.story.corrections import Corrections
from factdesk.gateway.services.story.graph import StoryGraph
from factdesk.gateway.services.story.reuse import StoryReuse
from factdesk.store.conversations import Message

Moment = Annotated[str | None, QueryParameter(description="An ISO date (UTC) or time; inclusive")]
Types = Annotated[
    list[str] | None, QueryParameter(description="Types or kinds, such as event, decision or claim")
]


class NewStoryItem(Body):
    """An event or an entity needs a story line and a title; a relation, its two ends."""

    type: Literal["event", "entity", "relation"]
    kind: ItemKind
    story_line_id: str | None = None
    title: str = ""
    text: str = ""
    from_id: str | None = None
    to_id: str | None = None


class StoryItemChange(Body):
    title: str | None = None
    text: str | None = None


class FollowUp(Body):
    record_id: str
    text: str
    item_ids: tuple[str, ...] = ()
    source_ids: tuple[str, ...] = ()


class NoteToPreview(Body):
    """With `document_id` it adds to that note; without, it makes one named after `title`."""

    item_ids: tuple[str, ...]
    library_id: str
    document_id: str | None = None
    title: str = ""


class NoteToSave(NoteToPreview):
    digest: str  # the preview's


@get("/story-graph/search", summary="Search the story graph; without a query, the newest first")
async def search_story_graph(
    desk: NamedDependency[Desk],
    user: NamedDependency[User],
    words: Annotated[str, QueryParameter(name="query")] = "",
    types: Types = None,
    library_ids: FromQuery[list[str] | None] = None,
    record_ids: FromQuery[list[str] | None] = None,
    story_line_id: FromQuery[str | None] = None,
    time_from: Moment = None,
    time_to: Moment = None,
    limit: Annotated[int, QueryParameter(description="At most 50")] = SEARCH_PAGE,
    cursor: FromQuery[str | None] = None,
) -> Page[StoryItem]:
    found = await StoryGraph(desk).search(
        user,
        words,
        scope=Scope(tuple(library_ids or ()), tuple(record_ids or ())),
        types=types or (),
        story_line_id=story_line_id,
        time_from=time_from,
        time_to=time_to,
        limit=limit,
        cursor=cursor,
    )
    return Page(*found)


@get("/story-graph/lines", summary="Story lines, the last to move first")
async def story_lines(
    desk: NamedDependency[Desk],
    user: NamedDependency[User],
    limit: FromQuery[int] = 50,
    cursor: FromQuery[str | None] = None,
) -> Page[StoryItem]:
    kinds: list[ItemType] = ["story_line"]
    return Page(*await StoryGraph(desk).search(user, types=kinds, limit=limit, cursor=cursor))


@get("/story-graph/items/{item_id:str}", summary="One item of the story graph")
async def story_item(
    item_id: FromPath[str], desk: NamedDependency[Desk], user: NamedDependency[User]
) -> StoryItem:
    return await StoryGraph(desk).item(user, item_id)


@get("/story-graph/items/{item_id:str}/context", summary="What holds now, or how it came about")
async def story_context(
    item_id: FromPath[str],
    desk: NamedDependency[Desk],
    user: NamedDependency[User],
    mode: FromQuery[ContextMode] = "current",
    limit: Annotated[int, QueryParameter(description="At most 500")] = CONTEXT_PAGE,
    cursor: FromQuery[str | None] = None,
) -> Context:
    return await StoryGraph(desk).context(user, item_id, mode, limit=limit, cursor=cursor)


@get("/story-graph/sources/{source_id:str}", summary="A source as it was read, or as it is now")
async def story_source(
    source_id: FromPath[str],
    desk: NamedDependency[Desk],
    user: NamedDependency[User],
    version: FromQuery[SourceVersion] = "snapshot",
    offset: FromQuery[int] = 0,
    length: Annotated[
        int, QueryParameter(description="Characters; at most 8,000")
    ] = READ_CHARACTERS,
) -> SourceText:
    return await StoryGraph(desk).read_source(
        user, source_id, version, offset=offset, length=length
    )


@get("/story-graph/documents/{document_id:str}/lines", summary="A library document's story lines")
async def document_story_lines(
    document_id: FromPath[str], desk: NamedDependency[Desk], user: NamedDependency[User]
) -> Page[DocumentLine]:
    return Page(await StoryGraph(desk).lines_of_document(user, document_id))


@post("/story-graph/items", summary="Add an event, an entity or a relation of your own")
async def add_story_item(
    data: JSONBody[NewStoryItem], desk: NamedDependency[Desk], user: NamedDependency[User]
) -> StoryItem:
    return await Corrections(desk).add(user, **dict(data))


@patch("/story-graph/items/{item_id:str}", summary="Reword an item; no review will overwrite it")
async def edit_story_item(
    item_id: FromPath[str],
    data: JSONBody[StoryItemChange],
    desk: NamedDependency[Desk],
    user: NamedDependency[User],
) -> StoryItem:
    return await Corrections(desk).edit(user, item_id, data.title, data.text)


@post("/story-graph/items/{item_id:str}/confirm", summary="Confirm an item", status_code=200)
async def confirm_story_item(
    item_id: FromPath[str], desk: NamedDependency[Desk], user: NamedDependency[User]
) -> StoryItem:
    return await Corrections(desk).confirm(user, item_id)


@delete("/story-graph/items/{item_id:str}", summary="Remove a link or an item; its source stays")
async def remove_story_item(
    item_id: FromPath[str], desk: NamedDependency[Desk], user: NamedDependency[User]
) -> None:
    await Corrections(desk).remove(user, item_id)


@get("/story-graph/corrections", summary="Your corrections, newest first")
async def story_corrections(
    desk: NamedDependency[Desk],
    user: NamedDependency[User],
    item_id: FromQuery[str | None] = None,
    story_line_id: FromQuery[str | None] = None,
    limit: PageSize = 50,
    cursor: FromQuery[str | None] = None,
) -> Page[Correction]:
    return Page(*await Corrections(desk).page(user, item_id, story_line_id, limit, cursor))


@post(
    "/story-graph/corrections/{correction_id:str}/undo",
    summary="Undo an item's last correction",
    status_code=200,
)
async def undo_story_correction(
    correction_id: FromPath[str], desk: NamedDependency[Desk], user: NamedDependency[User]
) -> StoryItem:
    return await Corrections(desk).undo(user, correction_id)


@post("/story-graph/follow-ups", summary="Ask a record a question, carrying events and sources")
async def story_follow_up(
    data: JSONBody[FollowUp], desk: NamedDependency[Desk], user: NamedDependency[User]
) -> Message:
    return await StoryReuse(desk).follow_up(user, **dict(data))


@post("/story-graph/notes/preview", summary="Findings as a library note, unsaved", status_code=200)
async def preview_story_note(
    data: JSONBody[NoteToPreview], desk: NamedDependency[Desk], user: NamedDependency[User]
) -> NotePreview:
    return await StoryReuse(desk).preview_note(user, **dict(data))


@post("/story-graph/notes", summary="Save the note that was previewed")
async def save_story_note(
    data: JSONBody[NoteToSave], desk: NamedDependency[Desk], user: NamedDependency[User]
) -> Outcome:
    return await StoryReuse(desk).save_note(user, **dict(data))


ROUTES = [
    search_story_graph,
    story_lines,
    story_item,
    story_context,
    story_source,
    document_story_lines,
    add_story_item,
    edit_story_item,
    confirm_story_item,
    remove_story_item,
    story_corrections,
    undo_story_correction,
    story_follow_up,
    preview_story_note,
    save_story_note,
]
