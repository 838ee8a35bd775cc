import pytest

from factdesk.agents.settings import Settings
from factdesk.agents.tools.models.client import Models
from factdesk.agents.tools.models.engine import LocalEngine


@pytest.fixture(scope="session")
def engine():
    return LocalEngine(Settings())


@pytest.fixture
def models(engine):
    """The real local models. Mark a test that uses them with `models`."""
    return Models(engine)
