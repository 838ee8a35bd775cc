"""Real workers and housekeeping on a real NATS, in the test's own process: all but Ray."""

import asyncio
from contextlib import asynccontextmanager
from types import SimpleNamespace

from factdesk.agents.runtime.housekeeping import Housekeeping
from factdesk.agents.runtime.worker import Worker
from factdesk.bus.client import Bus
from factdesk.contracts.roles import ROLES

PATIENCE = 120


async def eventually(condition):
    """It may be a coroutine function."""
    async with asyncio.timeout(PATIENCE):
        while True:
            result = condition()
            if await result if asyncio.iscoroutine(result) else result:
                return
            await asyncio.sleep(0.05)


class Crew:
    def __init__(self, bench, access, *, together=False):
        """`together`, as in a laptop's one actor; otherwise as if each had a process."""
        self._together = together
        self._bench, self.bus, self._tasks = bench, Bus(access), []
        self.workers = {}

        async def attend(_bus_is_ready):
            pass

        replica_manager = SimpleNamespace(is_leader=False, is_settled=True, attend=attend)
        self.housekeeping = Housekeeping(
            bench.db, self.bus, None, bench.desk.settings, replica_manager
        )
        self._start(self.housekeeping.run())

    def hire(self, role, handler=None):
        """Returns the task of its loop."""
        bench = self._bench
        handler = handler or bench.handlers[role]
        supervisor = self.workers.get("supervisor") if self._together else None
        self.workers[role] = Worker(
            role, handler, bench.db, self.bus, bench.desk.settings, supervisor
        )
        return self._start(self.workers[role].run())

    async def ending(self, record):
        async with asyncio.timeout(PATIENCE):
            events = await self._bench.events(record)
        assert [event.id for event in events] == list(range(1, len(events) + 1))
        return (await self._bench.record(record.id)).status

    def _start(self, work):
        self._tasks.append(asyncio.create_task(work))
        return self._tasks[-1]

    async def close(self):
        for task in self._tasks:
            task.cancel()
        await asyncio.wait(self._tasks)
        await self.bus.close()


@asynccontextmanager
async def crew_of(bench, access, *, without=(), together=False):
    crew = Crew(bench, access, together=together)
    try:
        await eventually(lambda: crew.housekeeping.bus_is_ready)
        for role in sorted(ROLES, key=lambda role: role != "supervisor"):
            if role not in without:
                crew.hire(role)
        yield crew
    finally:
        await crew.close()


class Held:
    """A handler that waits until it is let go."""

    def __init__(self, handler):
        self._handler, self.go, self.calls = handler, asyncio.Event(), 0

    async def __call__(self, request, job):
        self.calls += 1
        await self.go.wait()
        return await self._handler(request, job)
