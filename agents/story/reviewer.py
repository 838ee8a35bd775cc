"""Carries out one work item of a story review: as many batches as fit in its turn."""

import asyncio

from factdesk.agents.llm.failures import ModelFailed, PromptTooLong
from factdesk.agents.ports import Job
from factdesk.agents.settings import Settings
from factdesk.agents.story.assignment import Assignment
from factdesk.agents.story.batches import BatchReader
from factdesk.agents.story.model_reader import ModelReader, model_for
from factdesk.contracts.errors import FactdeskError, Forbidden, SetupNeeded
from factdesk.contracts.failures import Failure, failure
from factdesk.contracts.standalone import StoryRead, StoryRequest
from factdesk.store import users
from factdesk.store.database import Database
from factdesk.store.faults import Unavailable
from factdesk.store.leases import LeaseLost
from factdesk.store.story import preferences, reviews

# No batch is begun after this long. The next item waits its turn, so a long review keeps neither
# other users waiting nor a replica from leaving.
TURN_SECONDS = 30.0


class StoryReviewer:
    def __init__(self, settings: Settings, db: Database) -> None:
        self._settings, self._db = settings, db
        self.model_turns: dict[str, asyncio.Semaphore] = {}  # shared by this process's reviews

    async def review(self, request: StoryRequest, job: Job) -> StoryRead:
        """A cause that the user can mend fails the review at once, and is told in its log."""
        try:
            return await self._read(request, job)
        except (Unavailable, LeaseLost):
            raise
        except FactdeskError as error:
            return StoryRead(finished=True, error=_cause(error))

    async def _read(self, request: StoryRequest, job: Job) -> StoryRead:
        async with self._db.write() as connection:
            await reviews.require_lease(connection, request.user_id, job.lease)
            created_at = await reviews.begin(connection, request.review_id)
        if created_at is None:
            return StoryRead(finished=False)  # its user has been disabled
        async with self._db.read() as connection:
            user = await users.find(connection, request.user_id)
            review = await reviews.get(connection, user.id, request.review_id)
            chosen = await preferences.require_on(connection, user.id)
            model = await model_for(connection, self._settings, user.id, chosen)
        limits, size, reader = chosen.limits, chosen.limits.batch_characters, None
        if model:
            name, endpoint = model
            turns = self.model_turns.setdefault(name, asyncio.Semaphore(endpoint.at_once))
            reader = ModelReader(self._db, user.id, name, endpoint, limits, turns)
            size = min(size, reader.most_characters)
        start, end = review.period.bounds(created_at)
        assignment = Assignment(user, review.id, review.trigger == "reread", start, end, size)
        batches = BatchReader(self._db, job.lease, review, assignment, limits, reader)
        if not await batches.read(TURN_SECONDS):
            return StoryRead(finished=False)
        async with self._db.read() as connection:
            review = await reviews.get(connection, user.id, review.id)
        failed, total = review.progress.failed, review.progress.total or 0
        if not failed:
            return StoryRead(finished=True)
        first = review.failure or review.error or ""
        why = failure("story.failed.parts", count=failed, total=total, first=first)
        return StoryRead(finished=True, error=why)


def _cause(error: FactdeskError) -> Failure:
    match error:
        case PromptTooLong():
            return failure("story.failed.too_long", detail=error.failure)
        case ModelFailed():
            return failure("story.failed.model", detail=error.failure)
        case FactdeskError(failure=Failure() as coded):
            return coded
        case SetupNeeded():
            return failure("story.failed.setup", detail=error.failure)
        case Forbidden():
            return failure("story.failed.refused", detail=error.failure)
    return failure("story.failed.other", detail=error.failure)
