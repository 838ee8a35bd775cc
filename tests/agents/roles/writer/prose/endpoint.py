"""A stand-in for an OpenAI-compatible endpoint, on loopback.

async with stand_in(respond) as server:
    settings = server.settings  # llm_url, llm_model, llm_key

`respond(call)` returns a text, an object to send as JSON, a Reply or a Refusal. It may be async.
It is asked for a document one section at a time, unless `respond.whole` is true.
"""

import asyncio
import inspect
import json
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass, field

KEY = "sk-stand-in-0123456789abcdef"


@dataclass
class Call:
    body: dict
    headers: dict

    @property
    def instructions(self):
        return self.body["messages"][0]["content"]

    @property
    def user(self):
        return self.body["messages"][-1]["content"]

    @property
    def material(self):
        return json.JSONDecoder().raw_decode(self.user)[0]

    @property
    def step(self):
        """By the opening words of its instructions."""
        openings = {
            "You plan": "plan",
            "You read": "search",
            "You outline": "outline",
            "You write a": "document",
            "You write one": "section",
            "You fill": "table",
            "You revise": "revise",
            "You audit": "audit",
            "You review": "review",
            "You check": "check",
            "Answer the question": "plain",
        }
        found = (step for start, step in openings.items() if self.instructions.startswith(start))
        return next(found, "unsourced")


@dataclass
class Reply:
    text: str
    finish: str | None = "stop"  # None: the connection drops first
    usage: dict | None = None
    stall: bool = False  # only keep-alives follow the text
    whole: bool = False  # not streamed, whatever was asked
    delta: dict = field(default_factory=dict)  # sent before the text


@dataclass
class Refusal:
    status: int
    message: str = ""
    code: str | None = None
    headers: dict = field(default_factory=dict)


def in_turn(*answers):
    """The last is given again and again."""
    left = list(answers)
    return lambda _call: left.pop(0) if len(left) > 1 else left[0]


class StandIn:
    def __init__(self, respond):
        self.respond, self.calls, self.url = respond, [], ""
        self.serving = set()

    @property
    def settings(self):
        return {"llm_url": self.url, "llm_model": "stand-in", "llm_key": KEY}

    async def serve(self, reader, writer):
        self.serving.add(asyncio.current_task())
        with suppress(ConnectionError, asyncio.IncompleteReadError, asyncio.CancelledError):
            lines = (await reader.readuntil(b"\r\n\r\n")).decode().splitlines()[1:-1]
            headers = {k.lower(): v for k, v in (line.split(": ", 1) for line in lines)}
            body = json.loads(await reader.readexactly(int(headers["content-length"])))
            self.calls.append(call := Call(body, headers))
            is_split = call.step == "document" and not getattr(self.respond, "whole", False)
            await _send(await (self._by_section if is_split else self._ask)(call), call, writer)
        writer.close()

    async def _ask(self, call):
        answer = self.respond(call)
        return await answer if inspect.isawaitable(answer) else answer

    async def _by_section(self, call):
        """An answer that is no section, such as a refusal, answers the whole call."""
        sections, usages = [], []
        for section in call.material["sections"]:
            answer = await self._ask(_section_call(call, section))
            written = (
                answer.text if isinstance(answer, Reply) and answer.finish == "stop" else answer
            )
            with suppress(ValueError):
                written = json.loads(written) if isinstance(written, str) else written
            if not isinstance(written, dict):
                return answer
            usages += filter(None, [getattr(answer, "usage", None)])
            table = [{"table": written["cells"]}] if "cells" in written else []
            sections.append({"id": section["id"], "paragraphs": table} | written)
        usage = {name: sum(each[name] for each in usages) for name in usages[0]} if usages else None
        return Reply(json.dumps({"sections": sections}, ensure_ascii=False), usage=usage)


def _section_call(call, section):
    """As if only this section were asked for: the step "section" or "table"."""
    own = section.get("evidence", "").split()
    material = call.material | {
        "section": section.get("heading") or section.get("fixed_heading", ""),
        "point": section.get("point", ""),
        "evidence": [entry for entry in call.material["evidence"] if entry["id"] in own],
    }
    opening = "You fill" if section["kind"] in ("overview", "indicators") else "You write one"
    messages = [{"content": opening}, {"content": json.dumps(material, ensure_ascii=False)}]
    return Call(call.body | {"messages": messages}, call.headers)


async def _send(answer, call, writer):
    def head(status, kind, more=()):
        lines = [f"HTTP/1.1 {status} X", f"Content-Type: {kind}", "Connection: close", *more]
        writer.write("\r\n".join([*lines, "", ""]).encode())

    def event(**chunk):
        writer.write(f"data: {json.dumps(chunk, ensure_ascii=False)}\n\n".encode())

    if isinstance(answer, Refusal):
        head(answer.status, "application/json", [f"{k}: {v}" for k, v in answer.headers.items()])
        error = {"message": answer.message, "code": answer.code}
        writer.write(json.dumps({"error": error}).encode())
        return await writer.drain()
    if not isinstance(answer, Reply):
        answer = Reply(
            answer if isinstance(answer, str) else json.dumps(answer, ensure_ascii=False)
        )
    if answer.whole or not call.body.get("stream"):
        head(200, "application/json")
        choice = {"message": {"content": answer.text}, "finish_reason": answer.finish}
        writer.write(b"\n\n" + json.dumps({"choices": [choice], "usage": answer.usage}).encode())
        return await writer.drain()
    head(200, "text/event-stream")
    event(choices=[{"delta": {"role": "assistant", "content": None} | answer.delta}])
    for at in range(0, len(answer.text), 24):
        event(choices=[{"delta": {"content": answer.text[at : at + 24]}}])
    while answer.stall:
        writer.write(b": keep-alive\n\n")
        await writer.drain()
        await asyncio.sleep(0.05)
    if answer.finish:
        event(choices=[{"delta": {}, "finish_reason": answer.finish}])
        event(choices=[], usage=answer.usage)
        writer.write(b"data: [DONE]\n\n")
    return await writer.drain()


@asynccontextmanager
async def stand_in(respond):
    endpoint = StandIn(respond)
    server = await asyncio.start_server(endpoint.serve, "127.0.0.1", 0)
    endpoint.url = f"http://127.0.0.1:{server.sockets[0].getsockname()[1]}/v1"
    try:
        yield endpoint
    finally:
        server.close()
        for task in endpoint.serving:
            task.cancel()
        await asyncio.gather(*endpoint.serving)
