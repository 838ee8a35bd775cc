import pytest

from tests.memory.analyst import analyst


@pytest.fixture
async def me(tmp_path):
    async with analyst(tmp_path) as opened:
        yield opened
