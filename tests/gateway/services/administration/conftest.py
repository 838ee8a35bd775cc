import asyncio
import sys

import pytest

from factdesk.gateway.cli import main
from tests.gateway.services.administration.office import open_office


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


@pytest.fixture
def factdesk(office, monkeypatch, capsys):
    monkeypatch.setenv("FACTDESK_HOME", str(office.desk.settings.home))

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["factdesk", *arguments])
        with pytest.raises(SystemExit) as ended:
            main.main()
        return ended.value.code

    async def command(*arguments, status=0):
        code = await asyncio.to_thread(run, *arguments)
        out, err = capsys.readouterr()
        assert code == status, err
        return err if status else out

    return command
