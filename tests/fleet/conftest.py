import pytest

from factdesk.agents.runtime import housekeeping, transitions, worker
from factdesk.bus import client, relay
from tests.fleet.processes import Nats


@pytest.fixture
def hurry(monkeypatch):
    """The same steps, with shorter pauses between them."""
    monkeypatch.setattr(transitions, "FIRST_BACKOFF_SECONDS", 0.01)
    monkeypatch.setattr(relay, "SUSPECT_SECONDS", 0.2)
    monkeypatch.setattr(housekeeping, "SWEEP_SECONDS", 0.2)
    monkeypatch.setattr(worker, "PUT_BACK_SECONDS", 0.1)
    for name in ("FETCH_SECONDS", "LEFT_SECONDS", "RECONNECT_SECONDS"):
        monkeypatch.setattr(client, name, 0.2)


@pytest.fixture
def start_nats(tmp_path, hurry):
    started = []

    def start(*arguments, **options):
        started.append(Nats(tmp_path, *arguments, **options))
        started[-1].start()
        return started[-1]

    yield start
    for server in started:
        server.kill()


@pytest.fixture
def nats(start_nats):
    return start_nats()
