import shlex
from pathlib import Path

import pytest

from factdesk.agents.settings import Settings
from factdesk.bus.program import fetch_program, find_program
from factdesk.gateway.cli.downloads import fetch_missing
from tests.stack.served import Served

ORIGIN = "https://front.example"


@pytest.fixture(scope="session", autouse=True)
def downloads():
    """Beforehand, since the processes under test may contact nothing."""
    fetch_missing(Settings())


@pytest.fixture(scope="session")
def served(tmp_path_factory):
    folder, cache = tmp_path_factory.mktemp("served"), Settings().cache
    # The real server, except that it cannot start while the file `outage` exists.
    real = shlex.quote(str(find_program(cache) or fetch_program(cache)))
    nats = folder / "nats"
    nats.write_text(f'#!/bin/sh\n[ -e {shlex.quote(str(folder))}/outage ] || exec {real} "$@"\n')
    nats.chmod(0o755)
    server = Served(folder, FACTDESK_NATS_SERVER=str(nats), FACTDESK_CORS_ORIGINS=ORIGIN)
    server.env["PYTHONPATH"] = str(Path(__file__).with_name("site"))  # for `models_held`
    try:
        server.start()
        yield server
    finally:
        server.stop()


@pytest.fixture(scope="session")
def library(served):
    return served.admin.library()
