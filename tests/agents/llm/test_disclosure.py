"""What may go to a remote model. The stand-ins are on loopback, and declared remote."""

import pytest

from factdesk.agents.llm.client import Prompt
from factdesk.agents.llm.failures import Withheld
from factdesk.agents.settings import Settings
from tests.agents.roles.writer.prose.endpoint import in_turn, stand_in
from tests.agents.roles.writer.prose.jobs import MemoryJob, chat_with
from tests.agents.roles.writer.prose.test_client import GOOD, ask


def whole(_room):
    return Prompt("json", "{}", whole_documents=True)


@pytest.mark.parametrize(
    ("url", "model", "more", "remote"),
    [
        ("https://api.provider.test/v1", "m", {}, True),
        ("http://192.168.1.20:11434/v1", "qwen3:8b", {}, False),
        ("http://127.0.0.1:11434/v1", "big:120b-cloud", {}, True),
        ("http://127.0.0.1:4000/v1", "m", {"llm_remote": True}, True),
        ("https://gpu.office.test/v1", "m", {"llm_remote": False}, False),
    ],
)
def test_a_model_is_remote_by_its_address_unless_its_owner_says(url, model, more, remote):
    endpoint = Settings(llm_url=url, llm_model=model, **more).endpoint_for("writer")
    assert (endpoint.is_remote, endpoint.reads_whole_documents) == (remote, not remote)


async def test_whole_documents_go_to_a_remote_model_only_with_consent():
    async with stand_in(in_turn(GOOD)) as server:
        with pytest.raises(Withheld):
            await ask(chat_with(server, remote=True), whole)
        assert server.calls == []
        await ask(chat_with(server, remote=True))
        await ask(chat_with(server, remote=True, whole_documents=True), whole)
        await ask(chat_with(server), whole)
    assert len(server.calls) == 3


async def test_a_marked_library_goes_to_a_local_model_alone_whatever_the_consent():
    class Marked(MemoryJob):
        async def reads_local_only(self):
            return True

    async with stand_in(in_turn(GOOD)) as server:
        with pytest.raises(Withheld):
            await ask(chat_with(server, job := Marked(), remote=True, whole_documents=True))
        assert (server.calls, job.calls) == ([], [])
        assert await ask(chat_with(server, Marked()), whole) == "yes"
