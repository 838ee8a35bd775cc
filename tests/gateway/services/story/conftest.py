import pytest

from tests.gateway.services.story.analyst import analyst


@pytest.fixture
async def me(tmp_path):
    async with analyst(tmp_path) as opened:
        yield opened
