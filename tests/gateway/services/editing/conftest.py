import pytest

from factdesk.agents.runtime import transitions
from tests.agents.runtime.scripted import scripted_bench


@pytest.fixture
async def desk(tmp_path, monkeypatch):
    monkeypatch.setattr(transitions, "FIRST_BACKOFF_SECONDS", 0.01)
    async with scripted_bench(tmp_path) as opened:
        yield opened
