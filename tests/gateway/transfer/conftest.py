import pytest

from tests.agents.runtime.scripted import scripted_bench
from tests.gateway.transfer.support import Office


@pytest.fixture
async def desk(tmp_path):
    async with scripted_bench(tmp_path / "home") as opened:
        yield opened


@pytest.fixture
async def office(desk):
    async with Office(desk) as opened:
        yield opened
