import pytest

from tests.keeping.office import open_office


@pytest.fixture
async def office(tmp_path):
    async with open_office(tmp_path / "home") as opened:
        yield opened


@pytest.fixture
async def admin(office):
    return await office.hire("admin-1", "admin")


@pytest.fixture
async def author(office):
    return await office.hire("researcher-1")


@pytest.fixture
async def editor(office):
    return await office.hire("editor-1", "editor")


@pytest.fixture
async def stranger(office):
    return await office.hire("researcher-2")
