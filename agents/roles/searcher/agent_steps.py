"""A model's steps are stored for the run, so that an attempt after a crash pays for none again."""

import json
from collections.abc import Callable

from pydantic import BaseModel

from factdesk.agents.llm.client import Chat, Prompt
from factdesk.agents.llm.tools import Tools, name_of, next_calls
from factdesk.agents.ports import Job
from factdesk.contracts.values import digest_of
from factdesk.store import shared_calls
from factdesk.store.database import Database


class Steps:
    def __init__(self, chat: Chat, db: Database, job: Job) -> None:
        self.chat, self.budget = chat, job.budget
        self.db, self.job = db, job

    async def next(self, prompt_for: Callable[[int], Prompt], tools: Tools) -> list[BaseModel]:
        """Raises ModelFailed."""
        job, prompt = self.job, prompt_for(self.chat.room)
        key = digest_of([job.work_id, prompt.instructions, prompt.material, list(tools)])
        async with self.db.read() as connection:
            earlier = await shared_calls.look(connection, job.run_id, key)
        if earlier.state == "done":
            return [tools[name].model_validate(each) for name, each in json.loads(earlier.outcome)]
        calls = await next_calls(self.chat, prompt_for, tools)
        made = json.dumps([(name_of(c, tools), c.model_dump()) for c in calls], ensure_ascii=False)
        async with self.db.write() as connection:
            if (await shared_calls.take(connection, job.run_id, job.lease, key)).state == "taken":
                await shared_calls.finish(connection, job.run_id, job.lease, key, made)
        return calls
