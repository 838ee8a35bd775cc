"""Tells those who follow a run that it waits for a model, which some actor is downloading."""

from contextvars import ContextVar
from typing import Any

from factdesk.agents.models.files import Download
from factdesk.agents.ports import Handler, Job
from factdesk.contracts.events import StatusEvent
from factdesk.contracts.failures import failure
from factdesk.contracts.orders import Result

SMALLEST_WEIGHTS = 10**7  # bytes; until the total is more, only the small files have been seen

_job: ContextVar[Job | None] = ContextVar("job", default=None)


def telling_of_downloads(handler: Handler) -> Handler:
    async def handle(request: Any, job: Job) -> Result:
        token = _job.set(job)
        try:
            return await handler(request, job)
        finally:
            _job.reset(token)

    return handle


class DownloadNews:
    """For one call of a model: an event at each tenth of the way, and one when it is over."""

    def __init__(self) -> None:
        self._last = StatusEvent("running")

    async def tell(self, download: Download | None) -> None:
        event = _event(download) if download else StatusEvent("running")
        if event != self._last and (job := _job.get()):
            self._last = event
            await job.tell(event)


def _event(download: Download) -> StatusEvent:
    if download.total < SMALLEST_WEIGHTS:
        why = failure("run.download_begun", model=download.model)
    else:
        percent, size = 10 * (10 * download.done // download.total), round(download.total / 10**6)
        why = failure("run.downloading", model=download.model, percent=percent, megabytes=size)
    return StatusEvent("running", str(why), why)
