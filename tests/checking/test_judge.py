"""The judge, against a stand-in server on loopback."""

import json
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from factdesk.agents.evidence.judge import ChatJudge, judge_from
from factdesk.agents.models.client import Models
from factdesk.agents.settings import Settings
from factdesk.agents.settings.language_models import Endpoint
from factdesk.contracts.errors import BadInput
from tests.checking.desk import StandIn, credulous, rule_on

KEY = "sk-secret-123"
CLAIM, TEXT = "Boats are welcome at the pier.", "Visiting vessels can tie up at the pier."
UNSURE = (0.4, 0.6, 0)


def completion(content, finish="stop"):
    return 200, {"choices": [{"message": {"content": content}, "finish_reason": finish}]}


YES = completion('<think>{hm}</think>```json\n{"verdict": "supported", "reason": "It says so."}```')


@pytest.fixture
def server():
    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            stand_in.seen.append((self.path, self.headers["Authorization"], body))
            status, reply = stand_in.replies[min(len(stand_in.seen), len(stand_in.replies)) - 1]
            if status is None:
                return time.sleep(0.5)
            self.send_response(status)
            self.send_header("Retry-After", "0")
            self.end_headers()
            return self.wfile.write(json.dumps(reply).encode())

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as stand_in:
        stand_in.seen, stand_in.url = [], f"http://127.0.0.1:{stand_in.server_port}/v1"
        threading.Thread(target=stand_in.serve_forever, args=(0.01,)).start()
        yield stand_in
        stand_in.shutdown()


async def ask(server, *replies, models=None, claim=CLAIM):
    server.replies = replies
    judge = judge_from(Settings(judge_url=server.url, judge_model="m", judge_key=KEY))
    return await rule_on(claim, TEXT, models=models or Models(StandIn(UNSURE)), judge=judge)


async def test_the_judge_decides_the_unsure_band(server):
    ruling = await ask(server, YES)
    assert ruling.verdict == "supported" and "It says so." in ruling.reason
    ((path, authorization, body),) = server.seen
    assert (path, authorization) == ("/v1/chat/completions", f"Bearer {KEY}")
    assert json.loads(body["messages"][1]["content"]) == {"passage": TEXT, "claim": CLAIM}


async def test_it_is_not_asked_what_is_settled(server):
    await ask(server, YES, models=credulous())
    assert (await ask(server, YES, claim="Some 500 boats use the pier.")).verdict != "supported"
    assert server.seen == []


async def test_passing_faults_are_tried_again_and_a_refused_format_is_dropped(server):
    assert (await ask(server, (400, {}), (429, {}), YES)).verdict == "supported"
    assert ["response_format" in body for *_, body in server.seen] == [True, False, True]


@pytest.mark.parametrize(
    "reply",
    [
        (401, {"error": f"bad key {KEY}"}),
        (500, {}),
        (200, {"choices": []}),
        completion(None),
        completion('{"verdict": "certainly"}'),
        completion('<think>{"verdict": "supported"}'),
        completion('{"verdict": "supported"}', "length"),
    ],
)
async def test_a_failing_judge_leaves_the_local_verdict_and_says_so(server, reply, caplog):
    caplog.set_level("DEBUG")
    ruling = await ask(server, reply)
    assert ruling.verdict == "unknown" and ruling.incomplete
    assert "The judge failed" in ruling.reason
    assert KEY not in ruling.reason + caplog.text


async def test_a_slow_judge_is_given_up_on(server):
    server.replies = [(None, None)]
    judge = ChatJudge(Endpoint(url=server.url, model="m", key=KEY, seconds=0.2))
    ruling = await rule_on(CLAIM, TEXT, models=Models(StandIn(UNSURE)), judge=judge)
    assert "no whole reply in" in ruling.reason and KEY not in repr(judge)


async def test_a_key_that_the_judge_repeats_is_hidden(server):
    ruling = await ask(server, completion(json.dumps({"verdict": "reject", "reason": KEY})))
    assert ruling.verdict == "reject" and KEY not in ruling.reason


def test_settings():
    assert judge_from(Settings()) is None
    with pytest.raises(BadInput, match="judge_model"):
        judge_from(Settings(judge_url="http://127.0.0.1/v1"))
    with pytest.raises(BadInput, match="judge_url"):
        judge_from(Settings(judge_url="127.0.0.1/v1", judge_model="m"))
