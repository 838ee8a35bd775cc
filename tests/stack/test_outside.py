"""A language model and the web, both stand-ins on loopback, behind the real Ray and NATS."""

import asyncio
import json
import re

import pytest

from tests.agents.roles.writer.prose.endpoint import KEY, stand_in
from tests.agents.sources.stand_ins import Web
from tests.stack.served import Served

pytestmark = pytest.mark.stack

PAGES = [
    ("Senn Bridge", "The Senn Bridge opened to traffic in 1931.\nIt is painted green."),
    ("Orle Tunnel", "The Orle Tunnel is 840 metres long.\nIt has two lanes."),
]


def liar(call):
    """Cites real passages for sentences that they do not bear out."""
    ids = re.findall(r'"id": "(E\d+)"', call.user)
    lies = [{"kind": "fact", "text": "The Senn Bridge never opened.", "evidence": [i]} for i in ids]
    return {"paragraphs": [{"part": "P1", "sentences": lies}], "skip": []}


async def test_a_deep_web_run_with_a_lying_model_ends_plainer_and_not_falser(tmp_path):
    async with Web(PAGES) as web, stand_in(liar) as model:
        server = Served(
            tmp_path,
            FACTDESK_SEARXNG_URL=web.url,
            FACTDESK_FETCH_ALLOW=f"127.0.0.1:{web.port}",
            **{f"FACTDESK_{name.upper()}": value for name, value in model.settings.items()},
        )
        question = "When did the Senn Bridge open? How long is the Orle Tunnel?"
        arguments = ("research", question, "--web", "--mode", "deep", "--out", "r.json")
        done = await asyncio.to_thread(server.cli, *arguments)
    assert done.returncode == 0, done.stderr
    report = json.loads((tmp_path / "r.json").read_text())
    text = " ".join(s["text"] for part in report["sections"] for s in part["sentences"])
    assert "1931" in text and "840 metres" in text and "never" not in text
    assert {source["url"] for source in report["sources"]} == {
        web.link(f"/page/{n}") for n in (0, 1)
    }
    assert "document" in {call.step for call in model.calls}
    assert sorted(web.fetched) == ["/page/0", "/page/1"]
    kept = [path for path in server.home.rglob("*") if path.is_file()]
    assert not any(KEY.encode() in path.read_bytes() for path in kept)
    assert "refused" not in (tmp_path / "guard.log").read_text()
