import os

import pytest

from factdesk.agents.llm import client


@pytest.fixture(autouse=True)
def _short_waits_and_no_proxy(monkeypatch):
    monkeypatch.setattr(client, "FIRST_WAIT_SECONDS", 0.001)
    for name in list(os.environ):
        if name.lower().endswith("_proxy"):
            monkeypatch.delenv(name)
