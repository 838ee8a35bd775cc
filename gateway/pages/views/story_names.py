"""The names that the story pages show in place of ids, and what their forms offer."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass

from factdesk.contracts.errors import NotFound
from factdesk.contracts.people import User
from factdesk.contracts.story.reviews import Scope
from factdesk.gateway.services.desk import Desk
from factdesk.gateway.services.listing import MAX_PAGE, Listing
from factdesk.gateway.services.story.graph import StoryGraph
from factdesk.store.listing import Filters
from factdesk.store.records import Record


@dataclass(frozen=True)
class Choices:
    """Names by id."""

    libraries: dict[str, str]
    records: dict[str, str]


async def newest_versions(
    desk: Desk, user: User, limit: int = MAX_PAGE, *, mine: bool = False
) -> list[Record]:
    """Of the records that have a report, newest first."""
    found, _ = await Listing(desk.db).page(user, limit, filters=Filters(mine=mine))
    newest: dict[str, Record] = {}
    for record in found:
        if record.package_version:
            newest.setdefault(record.root_record_id, record)
    return list(newest.values())


async def choices_for(desk: Desk, user: User, scope: Scope) -> Choices:
    """What the scope names comes first however old it is, so that saving a form never drops it."""
    newest = {each.id: each for each in await newest_versions(desk, user)}
    named = []
    for id_ in scope.record_ids:
        with suppress(NotFound):  # deleted, or no longer shared
            named.append(newest.get(id_) or await desk.records.get(user, id_))
    roots = {each.root_record_id for each in named}
    records = named + [each for each in newest.values() if each.root_record_id not in roots]
    return Choices(
        {each.id: each.name for each in await desk.libraries.all(user)},
        {each.id: each.title for each in records},
    )


async def line_titles(desk: Desk, user: User, line_ids: Iterable[str]) -> dict[str, str]:
    graph, titles = StoryGraph(desk), {}
    for id_ in set(line_ids):
        with suppress(NotFound):  # the user has removed it
            titles[id_] = (await graph.item(user, id_)).title
    return titles
