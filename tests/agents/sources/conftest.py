import os

import pytest

from factdesk.agents.roles.searcher.outside import calls
from tests.agents.sources.stand_ins import fence


@pytest.fixture(autouse=True)
def nothing_leaves(monkeypatch):
    """A test that tries to reach anything but its own servers is stopped, and then fails."""
    for name in list(os.environ):
        if name.startswith("FACTDESK_") or name.lower().endswith("_proxy"):
            monkeypatch.delenv(name)
    monkeypatch.setattr(calls, "FIRST_BACKOFF_SECONDS", 0.01)
    with fence() as refused:
        yield refused
    assert refused == []
