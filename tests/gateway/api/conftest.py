import pytest

from tests.gateway.services.administration.office import open_office


@pytest.fixture
async def office(tmp_path):
    async with open_office(tmp_path / "home") as opened:
        yield opened
