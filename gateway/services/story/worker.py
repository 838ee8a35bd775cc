"""The background work of every gateway: firing due plans, and working on reviews."""

import asyncio
import logging
import time
from contextlib import suppress

from factdesk.agents.llm.failures import ModelFailed, PromptTooLong
from factdesk.contracts.errors import FactdeskError
from factdesk.contracts.people import User
from factdesk.contracts.story.reviews import LIVE_REVIEW, Review, ReviewStatus
from factdesk.gateway.services.desk import Desk
from factdesk.gateway.services.story import reviewing
from factdesk.gateway.services.story.asking import Asker, model_for
from factdesk.gateway.services.story.assignment import Assignment
from factdesk.gateway.services.story.heartbeats import Heartbeats
from factdesk.store import users
from factdesk.store.faults import Unavailable
from factdesk.store.story import reviews, supervisors
from factdesk.store.story.reviews import Lease, LeaseLost

MOST_TAKES = 5  # of one batch, by gateways that then died
BEATS_IN_A_LEASE = 5
FOLLOW_SECONDS = 0.5

log = logging.getLogger(__name__)


class StoryReviewWorker:
    def __init__(self, desk: Desk) -> None:
        self._desk, self._db = desk, desk.db
        self._woken, self._stopping = asyncio.Event(), asyncio.Event()
        self._working: set[asyncio.Task[None]] = set()
        self._turns: dict[str, asyncio.Semaphore] = {}

    async def run(self) -> None:
        while not self._stopping.is_set():
            self._woken.clear()
            try:
                await self.look()
            except Unavailable as error:
                log.warning("the Supervisor cannot look for work: %s", error)
            except Exception:
                log.exception("the Supervisor failed to look for work, and will look again")
            with suppress(TimeoutError):
                async with asyncio.timeout(self._desk.settings.supervisor_poll_seconds):
                    await self._woken.wait()
        await asyncio.gather(*self._working)

    def wake(self) -> None:
        self._woken.set()

    def stop(self) -> None:
        """Reviews under way are handed back, for this gateway's next start or for another."""
        self._stopping.set()
        self.wake()

    async def look(self) -> None:
        async with self._db.read() as connection:
            due, waiting = await reviews.any_work(connection)
        if due:
            await Heartbeats(self._desk).fire(time.time())
        room = self._desk.settings.supervisor_reviews - len(self._working)
        for lease in await self._take(room) if (due or waiting) and room else ():
            self._working.add(task := asyncio.create_task(self._carry_out(lease)))
            task.add_done_callback(self._done)

    async def finish(self, user: User, review_id: str) -> Review:
        """Works on a review in this process, or waits while a gateway does."""
        while True:
            async with self._db.read() as connection:
                review = await reviews.get(connection, user.id, review_id)
            if review.status not in LIVE_REVIEW:
                return review
            if leases := await self._take(1, user.id):
                await self._carry_out(leases[0])
            else:
                await asyncio.sleep(FOLLOW_SECONDS)

    def _done(self, task: asyncio.Task[None]) -> None:
        self._working.discard(task)
        self.wake()

    async def _take(self, most: int, user_id: str | None = None) -> list[Lease]:
        async with self._db.read() as connection:
            waiting = await reviews.waiting(connection, most, user_id)
        leases = []
        for review_id, whose in waiting:
            async with self._db.write() as connection:
                leases.append(
                    await reviews.take(connection, review_id, whose, reviewing.LEASE_SECONDS)
                )
        return [lease for lease in leases if lease]

    async def _carry_out(self, lease: Lease) -> None:
        work, keeper = (asyncio.create_task(f(lease)) for f in (self._review, self._keep))
        try:
            await asyncio.wait([work, keeper], return_when=asyncio.FIRST_COMPLETED)
        finally:
            work.cancel()
            keeper.cancel()
            await asyncio.gather(work, keeper, return_exceptions=True)
            if work.cancelled():
                await self._end(lease, "queued")
        fault = None if work.cancelled() else work.exception()
        if isinstance(fault, Unavailable):  # its lease runs out, and it is taken up again
            log.warning("review %s waits for the database: %s", lease.review_id, fault)
        elif fault and not isinstance(fault, LeaseLost):
            if not isinstance(fault, FactdeskError):
                log.error("review %s failed", lease.review_id, exc_info=fault)
            await self._end(lease, "failed", _cause(fault))

    async def _keep(self, lease: Lease) -> None:
        """Ends when the gateway stops, or the review is paused, cancelled or taken over."""
        while not self._stopping.is_set():
            try:
                async with asyncio.timeout(reviewing.LEASE_SECONDS / BEATS_IN_A_LEASE):
                    await self._stopping.wait()
            except TimeoutError:
                async with self._db.write() as connection:
                    await reviews.keep(connection, lease, reviewing.LEASE_SECONDS)

    async def _end(self, lease: Lease, status: ReviewStatus, error: str | None = None) -> None:
        try:
            async with self._db.write() as connection:
                await reviews.keep(connection, lease, 0)
                await reviews.move(connection, lease.review_id, ["running"], status, error)
        except (LeaseLost, Unavailable) as why:
            log.info("review %s is left as it stands: %s", lease.review_id, why)

    async def _review(self, lease: Lease) -> None:
        if lease.takes > MOST_TAKES:
            raise FactdeskError(f"it was interrupted {MOST_TAKES} times over the same batch")
        await self._desk.live.refresh()
        async with self._db.read() as connection:
            user = await users.find(connection, lease.user_id)
            review = await reviews.get(connection, user.id, lease.review_id)
            chosen = await supervisors.require_on(connection, user.id)
            model = await model_for(connection, self._desk.settings, user.id, chosen)
        limits, asker, turns = chosen.limits, None, asyncio.Semaphore()
        size = limits.batch_characters
        if model:
            asker = Asker(self._db, user.id, *model, limits)
            turns = self._turns.setdefault(model[0], asyncio.Semaphore(model[1].at_once))
            size = min(size, asker.most_characters)
        start, end = review.period.bounds(lease.created_at)
        job = Assignment(user, review.id, review.trigger == "reread", start, end, size)
        await reviewing.Reviewing(self._db, lease, review, job, limits, asker, turns).run()


def _cause(fault: BaseException) -> str:
    if isinstance(fault, PromptTooLong):
        return f"{fault}; lower the batch size, then resume"
    if isinstance(fault, ModelFailed):
        return f"the language model failed: {fault}; resume when it is back, or without it"
    if isinstance(fault, FactdeskError):
        return str(fault)
    return f"an internal error ({type(fault).__name__}); the server's log has more"
