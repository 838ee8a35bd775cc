"""How many more calls a run can afford. Steps that a report can do without ask before they call."""

import sys

from factdesk.agents.ports import Job
from factdesk.contracts.task import Task
from factdesk.store import usage
from factdesk.store.database import Database

QUICK_CALLS = 6


async def calls_left(db: Database, job: Job, task: Task, besides: str = "") -> int:
    """Without the calls of the role `besides`. A deep run is held by its tokens alone."""
    if task.mode != "quick":
        return sys.maxsize
    async with db.read() as connection:
        made = (await usage.of_run(connection, job.run_id)).model_calls
    return QUICK_CALLS - sum(call.role != besides for call in made)
