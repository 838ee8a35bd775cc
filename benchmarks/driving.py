"""A client as patient as a good front end: it turns to the next gateway, and resumes its stream."""

import asyncio
import itertools
import json
import time
from collections.abc import AsyncIterator, Callable, Sequence

import httpx

from benchmarks.towns import Town

PATIENCE_SECONDS = 600
PAUSE_SECONDS = 0.3
PASSING = (429, 503)


class Driver(httpx.AsyncClient):
    def __init__(self, urls: Callable[[], Sequence[str]], token: str) -> None:
        super().__init__(
            headers={"Authorization": f"Bearer {token}"},
            timeout=120,
            trust_env=False,
            limits=httpx.Limits(max_connections=None, max_keepalive_connections=0),
        )
        self._urls, self._turns = urls, itertools.count()

    async def attempt(self, method: str, path: str, **options):
        """None if the gateway was away or busy. Any other refusal is a fault."""
        try:
            reply = await self.request(method, self._address(path), **options)
        except httpx.TransportError:
            return None
        if reply.status_code in PASSING:
            return None
        assert reply.is_success, f"{method} {path}: {reply.status_code} {reply.text}"
        return reply.json()

    async def call(self, method: str, path: str, **options):
        async for _ in _tries(f"{method} {path}"):
            if (answer := await self.attempt(method, path, **options)) is not None:
                break
        return answer

    async def upload(self, library_id: str, files: dict[str, bytes]) -> dict[str, str]:
        """The source ids, by name."""
        parts = [("file", named) for named in files.items()]
        items = (await self.call("POST", f"/libraries/{library_id}/documents", files=parts))[
            "items"
        ]
        assert not any(item["error"] for item in items), items
        return {item["name"]: item["id"] for item in items}

    async def library(self, files: dict[str, bytes]) -> tuple[str, dict[str, str]]:
        library_id = (await self.call("POST", "/libraries", json={"name": "benchmark"}))["id"]
        return library_id, await self.upload(library_id, files)

    async def begin(self, library_id: str, question: str, **task) -> tuple[str, str]:
        """The record's id and the run's. If an answer is lost, the record says what happened."""
        task |= {"question": question, "library_ids": [library_id]}
        record_id = (await self.call("POST", "/records", json={"task": task}))["id"]
        async for _ in _tries(f"running {record_id}"):
            if started := await self.attempt("POST", f"/records/{record_id}/run", json={}):
                return record_id, started["run_id"]
            if run := (await self.call("GET", f"/records/{record_id}"))["latest_run"]:
                break
        return record_id, run["id"]

    async def events(self, record_id: str, run_id: str) -> AsyncIterator[tuple[int, str, dict]]:
        path, last = f"/records/{record_id}/runs/{run_id}/events", 0
        async for _ in _tries(f"the end of {run_id}"):
            resume = {"Last-Event-ID": str(last)}
            try:
                async with self.stream("GET", self._address(path), headers=resume) as reply:
                    assert reply.status_code in (200, *PASSING), await reply.aread()
                    async for fields in _blocks(reply):
                        last = int(fields["id"])
                        yield last, fields["event"], json.loads(fields["data"])
                        if fields["event"] == "done":
                            return
            except httpx.TransportError:
                continue

    async def finish(self, record_id: str, run_id: str) -> None:
        *_, (_, _, ending) = [event async for event in self.events(record_id, run_id)]
        assert ending["status"] == "completed", ending

    async def research(self, town: Town, **task) -> None:
        library_id, _ = await self.library(town.files())
        await self.finish(*await self.begin(library_id, town.question, **task))

    def _address(self, path: str) -> str:
        urls = self._urls()
        return f"{urls[next(self._turns) % len(urls)]}/api/v1{path}"


async def _tries(what: str) -> AsyncIterator[None]:
    deadline = time.monotonic() + PATIENCE_SECONDS
    while time.monotonic() < deadline:
        yield
        await asyncio.sleep(PAUSE_SECONDS)
    raise TimeoutError(f"waited in vain for {what}")


async def _blocks(reply: httpx.Response) -> AsyncIterator[dict[str, str]]:
    pending = ""
    async for text in reply.aiter_text():
        *whole, pending = (pending + text).split("\n\n")
        for block in whole:
            if block.startswith(("id: ", "event: ", "data: ")):
                yield dict(line.split(": ", 1) for line in block.split("\n"))


async def in_lanes(lanes: int, work: Callable, items: Sequence) -> None:
    """Awaits `work(item)` for each item, so many at a time."""
    waiting = iter(items)

    async def lane():
        for item in waiting:
            await work(item)

    async with asyncio.TaskGroup() as group:
        for _ in range(lanes):
            group.create_task(lane())
