import pytest

from tests.keeping.office import open_office


@pytest.fixture
async def office(tmp_path):
    async with open_office(tmp_path / "home", paper_services=()) as opened:
        yield opened


@pytest.fixture
async def author(office):
    return await office.hire("researcher-1")
