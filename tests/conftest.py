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


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """In a parallel run, one worker has the stack and one the models, so each starts once."""
    for item in items:
        if group := next((m for m in ("stack", "models") if item.get_closest_marker(m)), None):
            item.add_marker(pytest.mark.xdist_group(group))
