"""Turning a user's story graph on, and starting and steering its reviews."""

from collections.abc import Collection

from msgspec.structs import asdict, replace
from sqlalchemy import case
from sqlalchemy.ext.asyncio import AsyncConnection

from factdesk.agents.story.model_reader import model_for
from factdesk.agents.story.reviewer import StoryReviewer
from factdesk.contracts.errors import TooMany, WrongState
from factdesk.contracts.people import User
from factdesk.contracts.story.graph import StoryItem, StorySource
from factdesk.contracts.story.reviews import (
    LIVE_REVIEW,
    Limits,
    Period,
    Preferences,
    Review,
    ReviewStatus,
    Scope,
    StoryStatus,
)
from factdesk.gateway.services.desk import Desk
from factdesk.gateway.services.standalone import wait_for
from factdesk.gateway.services.story.paging import offset_of, paged
from factdesk.store import libraries, records, standalone
from factdesk.store.story import graph, preferences, read_sources, reviews
from factdesk.store.story.tables import items

MOST_LIVE_REVIEWS = 20  # of one user


async def checked_scope(connection: AsyncConnection, user: User, scope: Scope) -> Scope:
    scope.validate()
    scope = Scope(*(tuple(dict.fromkeys(ids)) for ids in (scope.library_ids, scope.record_ids)))
    for library_id in scope.library_ids:
        await libraries.scope(connection, user.id, library_id)
    for record_id in scope.record_ids:
        await records.visible(connection, user, record_id)
    return scope


class StoryReviews:
    def __init__(self, desk: Desk) -> None:
        self._desk, self._db, self._settings = desk, desk.db, desk.settings

    async def get(self, user: User) -> StoryStatus:
        async with self._db.read() as connection:
            chosen = await self._preferences(connection, user)
            offered = replace(chosen, use_model=True)
            model = await model_for(connection, self._settings, user.id, offered)
            return StoryStatus(
                **asdict(chosen),
                model=model[1].model if model else None,
                last_result_id=await reviews.last_result_id(connection, user.id),
            )

    async def change(
        self,
        user: User,
        *,
        enabled: bool | None = None,
        scope: Scope | None = None,
        period: Period | None = None,
        limits: Limits | None = None,
        use_model: bool | None = None,
    ) -> StoryStatus:
        """Turning it off pauses the reviews under way."""
        (period or Period()).validate()
        (limits or Limits()).validate()
        async with self._db.write() as connection:
            await preferences.lock(connection, user.id)
            scope = scope and await checked_scope(connection, user, scope)
            given = {"enabled": enabled, "scope": scope, "period": period, "limits": limits}
            given |= {"use_model": use_model}
            changed = {name: value for name, value in given.items() if value is not None}
            chosen = replace(await self._preferences(connection, user), **changed)
            await preferences.save(connection, user.id, chosen)
            for review_id in () if chosen.enabled else await reviews.live(connection, user.id):
                await reviews.move(connection, review_id, LIVE_REVIEW, "paused")
        return await self.get(user)

    async def start(
        self,
        user: User,
        *,
        scope: Scope | None = None,
        period: Period | None = None,
        reread: bool = False,
        suggest: bool = True,
    ) -> Review:
        async with self._db.write() as connection:
            await preferences.lock(connection, user.id)
            chosen = await preferences.require_on(connection, user.id)
            scope = await checked_scope(connection, user, scope) if scope else chosen.scope
            (period := period or chosen.period).validate()
            if len(await reviews.live(connection, user.id)) >= MOST_LIVE_REVIEWS:
                raise TooMany(
                    f"you have {MOST_LIVE_REVIEWS} reviews waiting already", wait_seconds=10
                )
            review_id = await reviews.add(
                connection,
                user.id,
                "reread" if reread else "manual",
                scope,
                period,
                suggest=suggest,
            )
            return await reviews.get(connection, user.id, review_id)

    async def activity(
        self,
        user: User,
        plan_id: str | None = None,
        status: ReviewStatus | None = None,
        limit: int = 50,
        cursor: str | None = None,
    ) -> tuple[list[Review], str | None]:
        offset = offset_of(cursor, limit)
        async with self._db.read() as connection:
            found = await reviews.log(
                connection, user.id, limit + 1, offset, plan_id=plan_id, status=status
            )
        return paged(found, limit, offset)

    async def review(self, user: User, review_id: str) -> Review:
        async with self._db.read() as connection:
            return await reviews.get(connection, user.id, review_id)

    async def finish(self, user: User, review_id: str) -> Review:
        """Waits until the review has ended or is paused, and so for the user's earlier ones too."""
        async with self._db.write() as connection:
            await preferences.lock(connection, user.id)
            await reviews.order_next(connection, user.id)

        async def look(connection: AsyncConnection) -> standalone.ItemState | None:
            if (await reviews.get(connection, user.id, review_id)).status not in LIVE_REVIEW:
                return None
            return await standalone.open_of(connection, "story_reviewer", user.id)

        await wait_for(self._desk, look, StoryReviewer(self._settings, self._db).review)
        return await self.review(user, review_id)

    async def pause(self, user: User, review_id: str) -> Review:
        return await self._move(user, review_id, LIVE_REVIEW, "paused")

    async def resume(self, user: User, review_id: str) -> Review:
        return await self._move(user, review_id, ("paused", "failed"), "queued")

    async def cancel(self, user: User, review_id: str) -> Review:
        return await self._move(user, review_id, (*LIVE_REVIEW, "paused", "failed"), "cancelled")

    async def findings(
        self, user: User, review_id: str, limit: int = 50, cursor: str | None = None
    ) -> tuple[list[StoryItem], str | None]:
        """Decisions first, then changes, then the rest; of each, the newest first."""
        offset = offset_of(cursor, limit)
        first = case((items.c.kind == "decision", 0), (items.c.kind == "change", 1), else_=2)
        order = (first, *graph.NEWEST_FIRST)
        its = [items.c.review_id == review_id, items.c.type.in_(("event", "summary"))]
        async with self._db.read() as connection:
            await reviews.get(connection, user.id, review_id)
            await preferences.require_on(connection, user.id)
            found = await graph.page(connection, user, its, order, limit + 1, offset)
        return paged(found, limit, offset)

    async def sources(
        self, user: User, review_id: str, limit: int = 50, cursor: str | None = None
    ) -> tuple[list[StorySource], str | None]:
        offset = offset_of(cursor, limit)
        async with self._db.read() as connection:
            await reviews.get(connection, user.id, review_id)
            await preferences.require_on(connection, user.id)
            found = await read_sources.of_review(connection, user, review_id, limit + 1, offset)
        return paged(found, limit, offset)

    async def _preferences(self, connection: AsyncConnection, user: User) -> Preferences:
        chosen = await preferences.get(connection, user.id)
        return chosen or Preferences(limits=self._settings.supervisor_limits)

    async def _move(
        self, user: User, review_id: str, was: Collection[ReviewStatus], to: ReviewStatus
    ) -> Review:
        async with self._db.write() as connection:
            await preferences.lock(connection, user.id)
            review = await reviews.get(connection, user.id, review_id)
            if to == "queued":
                await preferences.require_on(connection, user.id)
            if not await reviews.move(connection, review_id, was, to):
                raise WrongState(f"this review is {review.status}")
            return await reviews.get(connection, user.id, review_id)
