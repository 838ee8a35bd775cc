"""Each fault that fuzzing has found, as a plain case."""

import io
import zipfile

import httpx
import pytest

from factdesk.agents.llm.completions import Completion
from factdesk.agents.llm.replies import parse
from factdesk.agents.roles.writer.prose.shapes import Prose
from factdesk.agents.sources.web.faults import Fault
from factdesk.agents.sources.web.http import Reply
from factdesk.contracts.errors import Unreadable
from factdesk.gateway.exports.verification import verify_bundle
from factdesk.gateway.transfer.opening import Pack
from tests.agents.sources import scholarly
from tests.fuzz.test_replies import ARXIV
from tests.gateway.mcp.gateway import gateway


def test_an_archive_with_a_nameless_file_is_called_damaged(tmp_path):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        archive.writestr("nameless", "")
    data = buffer.getvalue().replace(b"nameless", b"\0ameless")
    (tmp_path / "bundle.zip").write_bytes(data)
    with pytest.raises(Unreadable, match="has no name"):
        verify_bundle(tmp_path / "bundle.zip")
    with pytest.raises(Unreadable, match="has no name"):
        Pack(data)


@pytest.mark.parametrize("end", ["}]}]}", ",}]}]}"], ids=["well formed", "repaired"])
def test_half_a_surrogate_pair_in_a_models_reply_is_dropped_and_a_whole_one_kept(end):
    reply = r'{"paragraphs": [{"heading": "P1\ud800", "sentences": [{"text": "A \ud83d\ude00"' + end
    (paragraph,) = parse(reply, Prose).paragraphs
    assert (paragraph.heading, paragraph.sentences[0].text) == ("P1", "A 😀")


@pytest.mark.parametrize("count", [-1, 10**30])
def test_an_impossible_count_of_tokens_is_not_believed(count):
    chunk = {"choices": [{"delta": {"content": "a"}}], "usage": {"prompt_tokens": count}}
    received = Completion()
    received.add(chunk)
    assert (received.text, received.usage) == ("a", None)


def test_a_total_too_long_to_be_a_number_is_a_bad_reply():
    with pytest.raises(Fault) as raised:
        ARXIV.read(Reply(200, scholarly.feed(total="9" * 5000).encode(), {}))
    assert str(raised.value) == str(Fault("bad_reply"))


async def test_requests_that_once_ended_in_a_500(tmp_path):
    async with gateway(tmp_path) as desk, httpx.AsyncClient(trust_env=False) as http:
        http.base_url, http.headers = (
            f"{desk.url}/api/v1",
            {"Authorization": f"Bearer {desk.token}"},
        )
        for kind in ("application/zip", "text/plain; charset=nonsense"):
            reply = await http.post("/imports", files={"file": (None, b"\xa5", kind)})
            assert reply.status_code == 400 and "no file name" in reply.json()["detail"]
