import pytest

from factdesk.agents.readers.formats import read_document
from factdesk.agents.readers.isolated import IsolatedReader
from tests.agents.sources.scholarly import Scholarly
from tests.agents.sources.support import services_at
from tests.gateway.services.administration.office import open_office


@pytest.fixture(autouse=True)
def read_in_this_process(monkeypatch):
    """Starting a reader's process would take most of each test's time."""

    async def read(_, name, data):
        return read_document(name, data)

    monkeypatch.setattr(IsolatedReader, "read", read)


@pytest.fixture
async def office(tmp_path):
    async with open_office(tmp_path / "home", paper_services=()) as opened:
        yield opened


@pytest.fixture
async def author(office):
    return await office.hire("researcher-1")


@pytest.fixture
async def services():
    async with Scholarly() as server:
        yield server


@pytest.fixture
async def scholar(tmp_path, services):
    """A user whose paper services are the stand-ins."""
    async with open_office(tmp_path / "home", **services_at(services)) as opened:
        yield await opened.hire("researcher-1")
