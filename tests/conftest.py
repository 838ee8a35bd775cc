import pytest

from factdesk.agents.models.client import Models
from factdesk.agents.models.engine import LocalEngine
from factdesk.agents.runtime.garbage import collect_seldom
from factdesk.agents.settings import Settings
from tests import postgres as postgres_support
from tests.agents.sources.stand_ins import OPEN_PORTS

collect_seldom()  # as every process of factdesk's does


def pytest_addoption(parser):
    parser.addoption(
        "--postgres", action="store_true", help="run every test built on `bench` on PostgreSQL"
    )


@pytest.fixture(scope="session")
def postgres():
    """A private server for the session. Tests that stop theirs start their own."""
    with postgres_support.Postgres() as server:
        OPEN_PORTS.add(server.port)  # it is one of the tests' own servers
        yield server
        OPEN_PORTS.discard(server.port)


@pytest.fixture(autouse=True)
def database_kind(request, monkeypatch):
    """Either sqlite or postgresql: where `bench` keeps its data. See `postgres.on_both`."""
    everything = request.config.getoption("--postgres")
    kind = getattr(request, "param", "postgresql" if everything else "sqlite")
    if kind == "sqlite":
        yield kind
        return
    if request.node.get_closest_marker("sqlite_only"):
        pytest.skip("it is about SQLite's files")
    lender = postgres_support.Lender(request.getfixturevalue("postgres"))
    monkeypatch.setattr(postgres_support, "lender", lender)
    # So that a command which is pointed at a bench's folder finds the bench's data.
    own = Settings.database.fget
    monkeypatch.setattr(Settings, "database", property(lambda s: lender.lent(s.home) or own(s)))
    yield kind
    lender.take_back()


def pytest_configure(config):
    config.addinivalue_line("markers", "sqlite_only: skipped by --postgres")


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
