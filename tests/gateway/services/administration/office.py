"""The API in this process, over the scripted bench, with a client for each person."""

import asyncio
from contextlib import asynccontextmanager
from functools import cache

import httpx

from factdesk.gateway.api.app import build_app
from factdesk.gateway.services.desk import Desk
from tests import postgres
from tests.agents.runtime.scripted import FILES, finished, planned, scripted_bench, started


class Person:
    def __init__(self, office, user, token):
        self.office, self.user, self.token, self.name = office, user, token, user.name

    async def ask(self, method, path, body=None, **options):
        headers = {"Authorization": f"Bearer {self.token}"}
        return await self.office.http.request(
            method, f"/api/v1{path}", json=body, headers=headers, **options
        )

    async def do(self, method, path, body=None, **options):
        reply = await self.ask(method, path, body, **options)
        assert reply.is_success, reply.text
        return reply.json() if reply.content else None

    async def get(self, path, **params):
        return await self.do("GET", path, params=params)

    async def refused(self, method, path, body=None, **options):
        reply = await self.ask(method, path, body, **options)
        assert reply.is_client_error, reply.text
        return reply.status_code, reply.json()["code"]

    async def draft(self, question, **task):
        return (await self.do("POST", "/records", {"task": {"question": question, **task}}))["id"]

    async def titles(self, **params):
        return [record["title"] for record in (await self.get("/records", **params))["items"]]

    async def upload(self, library_id, files):
        parts = [("file", (name, text.encode())) for name, text in files.items()]
        return (await self.do("POST", f"/libraries/{library_id}/documents", files=parts))["items"]

    async def library(self, files=FILES):
        library_id = (await self.do("POST", "/libraries", {"name": "library"}))["id"]
        return library_id, await self.upload(library_id, files)

    async def planned(self, files=FILES, **task):
        return await self._on_bench(planned, files, task)

    async def started(self, files=FILES, **task):
        return await self._on_bench(started, files, task)

    async def finished(self, files=FILES, **task):
        return await self._on_bench(finished, files, task)

    async def decide(self, record, action, **more):
        digest = (await self.get(f"/records/{record.id}/package"))["digest"]
        body = {"action": action, "package_digest": digest, "reason": "Read it.", **more}
        return await self.do("POST", f"/records/{record.id}/decisions", body)

    async def _on_bench(self, step, files, task):
        self.office.bench.user = self.user
        return await step(self.office.bench, files, **task)


class Office:
    def __init__(self, bench, http):
        self.bench, self.desk, self.db, self.http = bench, bench.desk, bench.db, http

    async def hire(self, name, role="researcher"):
        token = await self.desk.accounts.add(name, role)
        return Person(self, await self.desk.accounts.authenticate(token), token)

    async def rows(self, query):
        async with self.db.read() as connection:
            return (await connection.exec_driver_sql(query)).all()

    def on_disk(self):
        return postgres.on_disk(self.desk.settings).lower()


# Building the app takes longer than most tests, so one app serves each test's desk in turn.
_SERVED = object.__new__(Desk)


@cache
def _app():
    return build_app(_SERVED, None, asyncio.Event())


@asynccontextmanager
async def open_office(home, **settings):
    async with scripted_bench(home, **settings) as bench:
        vars(_SERVED).update(vars(bench.desk))
        transport = httpx.ASGITransport(_app())
        async with httpx.AsyncClient(transport=transport, base_url="http://desk") as http:
            yield Office(bench, http)
