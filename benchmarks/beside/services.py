"""What both programs call, on loopback: a chat model that copies, embeddings, and an empty web."""

import asyncio
import json
import re
import threading
import time
from collections import Counter
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from benchmarks.towns import answer, counted
from factdesk.agents.models.client import Models
from factdesk.agents.models.engine import LocalEngine
from factdesk.agents.settings import Settings
from factdesk.agents.text.terms import terms
from tests.agents.roles.writer.prose.endpoint import Call

MODEL_SECONDS = 1
REPORT_WORDS = 600
PASSAGES = 6


def best_lines(material: dict) -> dict:
    """Those that share most words with the needs."""
    asked = set(terms(str(material["needs"])))
    parts = (part for document in material["read"] for part in document["parts"])
    lines = dict(line for part in parts for line in part["lines"].items())
    best = sorted(lines, key=lambda number: -len(asked & set(terms(lines[number]))))[:PASSAGES]
    passages = [{"first": number} for number in best]
    return {"calls": [{"name": "answer", "arguments": {"passages": passages}}]}


def copied(material: dict) -> dict:
    texts = {entry["id"]: entry["text"] for entry in material["evidence"]}
    sections = []
    for section in material["sections"]:
        copies = [{"text": texts[id_], "evidence": [id_]} for id_ in section["evidence"].split()]
        sections.append({"id": section["id"], "paragraphs": [{"sentences": copies}]})
    return {"sections": sections}


def reply_to(call: Call) -> str:
    if own := {"search": best_lines, "document": copied}.get(call.step):
        return json.dumps(own(call.material), ensure_ascii=False)
    if call.step != "unsourced":
        return json.dumps(answer(call), ensure_ascii=False)
    if "agent_role_prompt" in call.instructions:
        return json.dumps({"server": "Researcher", "agent_role_prompt": "Be thorough."})
    if asked := re.match(r'Write (\d+) search queries[^"]*"(.*)"\n', call.user):
        endings = ("", " Background.", " Details.", " Dates.")[: int(asked[1])]
        return json.dumps([asked[2] + ending for ending in endings])
    return " ".join(call.user.split()[:REPORT_WORDS])


class Services(ThreadingHTTPServer):
    daemon_threads = True

    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), Answers)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.used: Counter[str] = Counter()
        self.prompts: list[str] = []
        # It remembers the vectors that it has made, which helps a program that asks again.
        self.models = Models(LocalEngine(Settings()))


class Answers(BaseHTTPRequestHandler):
    def do_GET(self) -> None:
        self._send([])

    def do_POST(self) -> None:
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        (self._embed if self.path.endswith("/embeddings") else self._chat)(body)

    def _embed(self, body: dict) -> None:
        texts = [body["input"]] if isinstance(body["input"], str) else body["input"]
        self.server.used["texts sent to be embedded"] += len(texts)
        vectors = asyncio.run(self.server.models.embed("embed", texts)).tolist()
        self._send({"data": [{"index": at, "embedding": row} for at, row in enumerate(vectors)]})

    def _chat(self, body: dict) -> None:
        time.sleep(MODEL_SECONDS)
        text = reply_to(call := Call(body, {}))
        usage = counted(body["messages"], text)
        self.server.used.update({"model calls": 1, **usage})
        self.server.prompts.append(call.user)
        said = {"role": "assistant", "content": text}
        choice = {"index": 0, "delta" if body.get("stream") else "message": said}
        reply = {"id": "1", "model": body["model"], "choices": [choice | {"finish_reason": "stop"}]}
        reply["usage"] = usage | {"total_tokens": sum(usage.values())}
        self._send(reply, streamed=body.get("stream", False))

    def _send(self, value: object, *, streamed: bool = False) -> None:
        text = json.dumps(value)
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream" if streamed else "application/json")
        self.end_headers()
        self.wfile.write((f"data: {text}\n\ndata: [DONE]\n\n" if streamed else text).encode())

    def log_message(self, *_) -> None:
        pass


@contextmanager
def serving_both():
    with Services() as services:
        threading.Thread(target=services.serve_forever, daemon=True).start()
        try:
            yield services
        finally:
            services.shutdown()
