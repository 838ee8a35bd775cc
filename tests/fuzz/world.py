"""The real app, and for one user a real object behind every kind of id that its routes take."""

import asyncio
import sqlite3
from contextlib import aclosing, asynccontextmanager, closing
from unittest import mock

import httpx

from factdesk.agents.runtime.stack import Stack
from factdesk.contracts.errors import BadInput
from factdesk.gateway.api.app import build_app
from factdesk.gateway.services.story.reviews import StoryReviews
from factdesk.store.copying import backups, replacing
from factdesk.store.database import Database
from tests.agents.runtime.scripted import FILES, finished, planned, scripted_bench, started
from tests.agents.sources.support import WordEngine, services_at
from tests.fuzz.inputs import ROUNDS
from tests.gateway.mcp.gateway import with_one_paper

PATIENCE = 120
AT_ODDS = FILES | {"bridge-again.md": "The bridge is made of steel."}  # so that items are open


class Visitor:
    """`known` gives, by the name of a parameter or field, values that mean something here."""

    def __init__(self, app, token):
        self.known = {}
        self.http = httpx.AsyncClient(
            transport=httpx.ASGITransport(app),
            base_url="http://desk.test/api/v1",
            headers={"Authorization": f"Bearer {token}"},
        )

    async def call(self, method, path, body=None, **options):
        reply = await self.http.request(method, path, json=body, **options)
        assert reply.is_success, f"{method} {path}: {reply.text}"
        return reply.json() if "json" in reply.headers.get("content-type", "") else reply.content

    async def made(self, path, body=None, **options):
        return (await self.call("POST", path, body, **options))["id"]

    async def ids(self, path):
        return [item["id"] for item in (await self.call("GET", path))["items"]]

    def knows(self, names, *values):
        self.known |= dict.fromkeys(names.split(), values) if values else {}

    async def furnish(self, bench, user):
        bench.user = user
        record, waiting = await finished(bench, AT_ODDS), await planned(bench)
        (library_id,), at = record.task.library_ids, f"/records/{record.id}"
        report, package = await self.call("GET", f"{at}/report"), await bench.package(record)
        source_id, sections = report["sources"][0]["id"], report["sections"]
        documents = (await self.call("GET", f"/libraries/{library_id}/documents"))["items"]
        sentences = [sentence["id"] for section in sections for sentence in section["sentences"]]
        share = await self.call("POST", f"{at}/shares", {})
        pack = await self.call("GET", f"{at}/pack")
        self.files = {"imports": ("a.zip", pack), "": ("bridge.md", FILES["bridge.md"].encode())}
        passage = {"source_id": source_id, "start": 0, "end": 10}
        template = (await self.call("GET", "/templates/report"))["source"].replace(
            '"report"', '"mine"', 1
        )
        await self.call("PUT", "/templates/mine", {"source": template})
        self.knows("record_id from_records record_ids against", record.id)
        self.knows("unrun_record", waiting.id)
        self.knows("imported_record", await self.made("/imports", files={"file": ("a.zip", pack)}))
        self.knows("run_id", record.latest_run.id)
        self.knows("library_id library_ids", library_id)
        self.knows("document_id", *(each["document_id"] for each in documents))
        self.knows("source_id source_ids", source_id)
        self.knows("section_id", *(section["id"] for section in sections))
        self.knows("sentence_ids id", *sentences)
        self.knows("package_digest digest", package.digest)
        self.knows("version against_version", package.version)
        self.knows("item", *(item["key"] for item in report["open_items"]))
        self.knows("link_id", share["id"])
        self.knows("token", share["path"].rpartition("/")[2])
        self.knows("basket_item", await self.made("/basket", passage))
        self.knows("name template", "mine")
        self.knows("source", template)
        self.knows("question text query reason title", "What is the bridge made of?")
        self.knows("time time_from time_to refresh_on", "2030-06-01")

        map_id = await self.made("/maps", {"title": "Bridges"})
        for view, operation in {
            "graph": {"op": "add_edge", "from_node": "Stone", "to_node": "Arch", "kind": "uses"},
            "tree": {"op": "add_path", "path": ["Stone", "Arch"]},
            "timeline": {"op": "add", "label": "Stone", "time": "1931"},
        }.items():
            await self.call("POST", f"/maps/{map_id}/{view}", {"operations": [operation]})
        self.knows("map_id", map_id, record.id)
        self.knows("node from_node to_node parent event label", "Stone", "Arch")

        await self.call("PUT", "/supervisor", {"enabled": True})
        review_id = await self.made("/supervisor/reviews", {})
        assert (await StoryReviews(bench.desk).finish(user, review_id)).status == "completed"
        items = (await self.call("GET", "/story-graph/search"))["items"]
        await self.call("PATCH", f"/story-graph/items/{items[0]['id']}", {"title": "Corrected"})
        plan = {"name": "Weekly", "interval_minutes": 10_080, "paused": True}
        self.knows("review_id", review_id)
        self.knows("plan_id", await self.made("/supervisor/plans", plan))
        self.knows("item_id item_ids from_id to_id", *(item["id"] for item in items))
        self.knows("story_line_id", *await self.ids("/story-graph/lines"))
        self.knows("correction_id", *await self.ids("/story-graph/corrections"))
        self.knows("suggestion_id", *await self.ids("/supervisor/suggestions"))
        self.knows("story_source", *(r["source_id"] for i in items for r in i["references"]))


async def fail(request, job):
    raise BadInput("this step cannot be done")


async def for_admins(bench, admin):
    await started(bench)
    with mock.patch.dict(bench.handlers, searcher=fail):
        await bench.drain()
    (spare,) = await bench.upload(await bench.library({}), {"spare.md": "Nothing cites this."})
    purge = {"reason": "asked to", "copies": False}
    purged = await admin.call("POST", f"/documents/{spare.document_id}/purge", purge)
    await bench.desk.accounts.add("other", "editor")
    return {
        "who": "other",
        "group": await admin.made("/groups", {"name": "Editors"}),
        "token_id": await admin.made("/users/other/tokens", {}),
        "letter_id": (await admin.ids("/fleet/dead-letters"))[0],
        "purged_id": purged["tombstones"][0]["id"],
    }


class World:
    def __init__(self, bench, saved, schema, visitors):
        self._bench, self._db, self._saved = bench, bench.db, saved
        self.schema, self.visitors = schema, visitors

    async def send(self, visitor, request):
        """The roles work only for a request that waits for them."""
        sending = asyncio.create_task(visitor.http.send(request))
        try:
            async with asyncio.timeout(PATIENCE):
                while not (await asyncio.wait([sending], timeout=0.5))[0]:
                    while not sending.done() and (due := await self._bench.due()):
                        await asyncio.gather(*map(self._bench.deliver, due))
            return sending.result()
        finally:
            sending.cancel()

    async def reset(self):
        """So that one request's deletion does not leave the next with a 404."""
        if self._db.file:
            with (
                closing(sqlite3.connect(self._saved)) as source,
                closing(sqlite3.connect(self._db.file, timeout=PATIENCE)) as target,
            ):
                source.backup(target)
            return
        async with (
            aclosing(Database(self._saved, read_only=True)) as file,
            file.read() as source,
            self._db.write(alone=True) as target,
        ):
            await replacing.replace(source, target)


@asynccontextmanager
async def world(folder):
    async with (
        with_one_paper() as papers,
        scripted_bench(folder / "home", requests_per_second=1e6, **services_at(papers)) as bench,
    ):
        accounts, stack = bench.desk.accounts, Stack(bench.desk.settings, bench.db)
        stack.engine = WordEngine()
        app, visitors = build_app(bench.desk, stack, asyncio.Event()), {}
        async with app.lifespan():
            for role in ("admin", "researcher"):
                token = await accounts.add(f"some {role}", role)
                visitors[role] = Visitor(app, token)
                await visitors[role].furnish(bench, await accounts.authenticate(token))
        admin = visitors["admin"]
        for name, value in (await for_admins(bench, admin)).items():
            for visitor in visitors.values():
                visitor.knows(name, value)
        await backups.back_up(bench.db, folder / "saved.db")
        if ROUNDS == 1:  # whole runs would take a fifth of the time
            bench.handlers = dict.fromkeys(bench.handlers, fail)
        schema = (await admin.http.get("http://desk.test/schema/openapi.json")).json()
        yield World(bench, folder / "saved.db", schema, visitors)
