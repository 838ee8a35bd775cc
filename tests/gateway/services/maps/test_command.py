import json

import pytest
from click.testing import CliRunner

from factdesk.contracts.errors import BadInput
from factdesk.gateway.cli.map import command
from tests.gateway.services.maps.support import LAWS


@pytest.fixture
def factdesk(tmp_path):
    settings = {"FACTDESK_HOME": str(tmp_path / "home"), "FACTDESK_PAPER_SERVICES": ""}
    return lambda *words: CliRunner().invoke(command, list(map(str, words)), env=settings)


def test_a_folder_is_mapped_shown_exported_and_rebuilt(factdesk, tmp_path):
    (folder := tmp_path / "laws").mkdir()
    for name, text in LAWS.items():
        (folder / name).write_text(text, encoding="utf-8")
    map_id = factdesk("new", "渡运", "--docs", folder).stdout.strip()
    assert factdesk("list").stdout.startswith(map_id)
    shown = factdesk("show", map_id).stdout
    assert factdesk(map_id).stdout == shown
    assert "渡运法（2021） —修订→ 渡运法（2003）" in shown
    assert "2021-09-01  《渡运法》施行" in shown
    assert factdesk("export", map_id, "--view", "tree").stdout.startswith("mindmap\n")
    factdesk("export", map_id, "--out", tmp_path / "map.json")
    assert json.loads((tmp_path / "map.json").read_bytes())["edges"] == 8
    assert "8 edges" in factdesk("rebuild", map_id).stderr
    for out in ("map.png", "missing/map.md"):
        refused = factdesk("export", map_id, "--out", tmp_path / out)
        assert isinstance(refused.exception, BadInput)
        assert "cannot write" in str(refused.exception)
