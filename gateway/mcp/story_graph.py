"""Tools that read the story graph. They call no model, and refuse while it is turned off."""

from typing import Literal

from pydantic import Field

from factdesk.contracts.story import graph
from factdesk.contracts.story.reviews import Scope
from factdesk.gateway.mcp.tool import Arguments, Caller, Id, Tool
from factdesk.gateway.services.story.graph import StoryGraph


class Search(Arguments):
    query: str = Field("", description="Words to find; without any, the newest come first")
    scope: Scope | None = None
    types: tuple[Literal[graph.ItemType, graph.ItemKind], ...] = ()
    time_from: str | None = Field(None, description="An ISO date (UTC) or time; inclusive")
    time_to: str | None = None
    limit: int = Field(graph.SEARCH_PAGE, ge=1, le=graph.MAX_SEARCH_PAGE)
    cursor: str | None = None


async def story_graph_search(caller: Caller, given: Search) -> object:
    """Search what the user decided, discussed and changed across their records and libraries. An
    item's basis says whether it is a source's fact, an inference, still to be checked, or
    confirmed by the user."""
    found, cursor = await StoryGraph(caller.desk).search(caller.user, **dict(given))
    return {"items": found, "next_cursor": cursor}


class Surroundings(Arguments):
    item_id: Id = Field(description="From story_graph_search")
    mode: graph.ContextMode = Field("current", description="What holds now, or how it came about")
    limit: int = Field(graph.CONTEXT_PAGE, ge=1, le=graph.MAX_CONTEXT_PAGE)
    cursor: str | None = None


async def story_graph_get_context(caller: Caller, given: Surroundings) -> object:
    """Read the context of a story line, event or entity. Unless coverage.complete is true, there
    is more than this: say so."""
    return await StoryGraph(caller.desk).context(caller.user, **dict(given))


class Original(Arguments):
    source_id: Id = Field(description="From an item's references")
    version: graph.SourceVersion = Field("snapshot", description="As it was then, or as it is now")
    offset: int = Field(0, ge=0)
    length: int = Field(graph.READ_CHARACTERS, ge=1, le=graph.MAX_READ_CHARACTERS)


async def story_graph_read_source(caller: Caller, given: Original) -> object:
    """Read the text that an item of the story graph rests on, or learn that it is gone."""
    return await StoryGraph(caller.desk).read_source(caller.user, **dict(given))


TOOLS = [
    Tool(run, needs="story")
    for run in (story_graph_search, story_graph_get_context, story_graph_read_source)
]
