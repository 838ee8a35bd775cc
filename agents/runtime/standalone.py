"""How a work item that belongs to no run ends, in one transaction with what follows from it."""

from sqlalchemy.ext.asyncio import AsyncConnection

from factdesk.contracts.failures import StoredFailure, failure
from factdesk.contracts.orders import Result
from factdesk.contracts.standalone import StoryRead, StoryRequest
from factdesk.store import work_items
from factdesk.store.story import preferences, reviews
from factdesk.store.work_items import WorkItem


async def succeed(
    connection: AsyncConnection, item: WorkItem, result: Result, seconds: float
) -> None:
    await _lock(connection, item)
    ended = await work_items.end(connection, item, "done", result=result, seconds=seconds)
    if ended and isinstance(item.request, StoryRequest) and isinstance(result, StoryRead):
        await _go_on(connection, item.request, result)


async def fail(
    connection: AsyncConnection, item: WorkItem, error: StoredFailure, delay: float | None
) -> None:
    """Tries again after `delay`; with none, it leaves a dead letter."""
    await _lock(connection, item)
    if delay is not None:
        await work_items.retry(connection, item, error, delay)
        return
    ended = await work_items.end(connection, item, "dead", error=error)
    if ended and isinstance(item.request, StoryRequest):
        # A review's log must hold no source's words, and the error might.
        why = failure("story.failed.attempts", count=item.attempts)
        await _go_on(connection, item.request, StoryRead(finished=True, error=why))


async def _lock(connection: AsyncConnection, item: WorkItem) -> None:
    if isinstance(item.request, StoryRequest):
        await preferences.lock(connection, item.request.user_id)


async def _go_on(connection: AsyncConnection, request: StoryRequest, read: StoryRead) -> None:
    if read.finished:
        await reviews.end(connection, request.review_id, read.error or None)
    else:
        await reviews.order_next(connection, request.user_id)
