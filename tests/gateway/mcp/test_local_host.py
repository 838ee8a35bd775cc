"""When `factdesk mcp` holds the server, and when it lets it go."""

import asyncio
from contextlib import contextmanager

import pytest

from factdesk.contracts.errors import FactdeskError
from factdesk.gateway.mcp import local
from tests.agents.runtime.scripted import scripted_bench, started


@pytest.fixture
def visits(monkeypatch):
    class ServerSession:
        log, fault = asyncio.Queue(), None

        def __init__(self, settings): ...

        def ensure_served(self):
            self.log.put_nowait("watching")

        async def wait_until_ready(self):
            if self.fault:
                raise self.fault

        @contextmanager
        def visiting(self):
            try:
                yield
            finally:
                self.log.put_nowait("left")

    monkeypatch.setattr(local, "ServerSession", ServerSession)
    monkeypatch.setattr(local, "IDLE_SECONDS", 0)
    monkeypatch.setattr(local, "WATCH_SECONDS", 0.01)
    return ServerSession


@pytest.mark.timeout(120)
async def test_an_idle_door_lets_the_server_go_but_not_during_a_run(tmp_path, visits):
    async with scripted_bench(tmp_path) as desk:
        host, record = local.LocalHost(desk.desk, desk.user), await started(desk)
        host.need_roles()
        assert [await visits.log.get() for _ in range(3)] == ["watching"] * 3
        await desk.desk.runs.cancel(desk.user, record.id)
        while await visits.log.get() != "left":
            pass
        await started(desk)
        host.need_roles()
        assert await visits.log.get() == "watching"
        await host.aclose()


async def test_a_server_that_cannot_start_is_told_of_and_then_tried_again(tmp_path, visits):
    visits.fault = FactdeskError("the server stopped: no nats-server")
    async with scripted_bench(tmp_path) as desk:
        host = local.LocalHost(desk.desk, desk.user)
        for _ in range(2):
            host.need_roles()
            assert await visits.log.get() == "left"
            with pytest.raises(FactdeskError, match="no nats-server"):
                host.need_roles()
