"""
title: factdesk
description: Checked research reports, paper search, and maps of a field, from a factdesk server.
version: 1.0.0
license: Apache-2.0
requirements: httpx
"""

# A thin client: every rule and all state are the server's. Open WebUI offers the methods of `Tools`
# to the model and reads their docstrings line by line, so helpers stay outside that class.

import asyncio
import json
import time
from collections.abc import AsyncGenerator, Awaitable, Callable
from contextlib import aclosing, suppress
from functools import partial
from typing import Any
from urllib.parse import quote

import httpx
from pydantic import BaseModel, Field

Json = dict[str, Any]
Emitter = Callable[[Json], Awaitable[None]]

CALL_SECONDS = 120
RECONNECT_SECONDS = 1
MOST_RECONNECTS = 30  # in a row
ABSTRACT_CHARACTERS = 700
STEPS = {
    "plan": "Planning",
    "search": "Searching",
    "verify": "Cross-checking",
    "outline": "Outlining",
    "write": "Writing",
    "check": "Fact-checking",
}


class Tools:
    class Valves(BaseModel):
        url: str = Field("http://127.0.0.1:8000", description="factdesk, as Open WebUI reaches it")
        public_url: str = Field("", description="factdesk, as browsers reach it, if that differs")
        token: str = Field("", description="For users who have set no token of their own")
        research_minutes: float = Field(10, gt=0, description="How long a chat waits for a run")

    class UserValves(BaseModel):
        token: str = Field("", description="Your own factdesk API token")

    def __init__(self) -> None:
        self.valves = self.Valves()
        self.citation = False  # we send our own, and old versions would replace them

    async def search_research(
        self,
        query: str,
        from_year: int | None = None,
        to_year: int | None = None,
        limit: int = 8,
        __user__: Json | None = None,
        __event_emitter__: Emitter | None = None,
    ) -> str:
        """
        Search arXiv, Semantic Scholar and OpenAlex for papers, with their abstracts.
        :param query: English keywords, or a title
        :param from_year: The earliest year of publication
        :param to_year: The latest year of publication
        :param limit: How many papers, at most 50
        """
        asked = {"query": query, "from_year": from_year, "to_year": to_year, "limit": limit}
        visit = Visit(self.valves, __user__, __event_emitter__)
        return await visit.make("Searching for papers", partial(search, asked))

    async def graph_update(
        self,
        map_name: str,
        operations: list[dict[str, Any]],
        __user__: Json | None = None,
        __event_emitter__: Emitter | None = None,
    ) -> str:
        """
        Add, update or delete nodes and edges in a map's knowledge graph, by id or label.
        A node: {"op": "add_node", "label": "ViT", "kind": "method", "year": 2020,
        "description": "…", "sources": [{"name": "…", "url": "…"}]}.
        An edge: {"op": "add_edge", "from_node": "ViT", "to_node": "Transformer", "kind": "uses"}.
        update_node and delete_node name a "node"; update_edge and delete_edge name the two ends.
        Node kinds: paper, method, concept, dataset, benchmark, claim. Edge kinds: depends_on,
        improves, influences, uses, contrasts, extends, replaces, applies_to.
        :param map_name: The field that the map is about, the same in every call; or a record id
        :param operations: Done in order; one that fails does not stop the others
        """
        visit = Visit(self.valves, __user__, __event_emitter__)
        return await visit.make("Updating the graph", partial(edit, map_name, "graph", operations))

    async def tree_update(
        self,
        map_name: str,
        operations: list[dict[str, Any]],
        __user__: Json | None = None,
        __event_emitter__: Emitter | None = None,
    ) -> str:
        """
        Add, update, move or delete nodes in a map's concept tree, by id or label.
        {"op": "add_path", "path": ["Vision", "Backbones", "ViT"], "description": "…",
        "examples": ["…"], "sources": [{"name": "…", "url": "…"}]} makes whatever is missing.
        {"op": "move", "node": "ViT", "parent": "Vision"}. update and delete name a "node".
        :param map_name: The field that the map is about, the same in every call; or a record id
        :param operations: Done in order; one that fails does not stop the others
        """
        visit = Visit(self.valves, __user__, __event_emitter__)
        return await visit.make("Updating the tree", partial(edit, map_name, "tree", operations))

    async def timeline_update(
        self,
        map_name: str,
        operations: list[dict[str, Any]],
        __user__: Json | None = None,
        __event_emitter__: Emitter | None = None,
    ) -> str:
        """
        Add, update or delete events in a map's timeline, by id or label.
        {"op": "add", "label": "ViT appears", "time": "2020-10", "description": "…",
        "sources": [{"name": "…", "url": "…"}]}. update and delete name an "event".
        A time is written like 2017, 2020-06, 2021/12 or 2023年9月.
        :param map_name: The field that the map is about, the same in every call; or a record id
        :param operations: Done in order; one that fails does not stop the others
        """
        visit = Visit(self.valves, __user__, __event_emitter__)
        work = partial(edit, map_name, "timeline", operations)
        return await visit.make("Updating the timeline", work)

    async def node_deep_dive(
        self,
        map_name: str,
        node: str,
        year: int | None = None,
        aliases: list[str] | None = None,
        __user__: Json | None = None,
        __event_emitter__: Emitter | None = None,
    ) -> str:
        """
        Find the paper behind a node of the graph, what it contributed, and its place in the map.
        :param map_name: The field that the map is about, the same in every call; or a record id
        :param node: Its id or label
        :param year: The paper's year, if the node has none
        :param aliases: Other names for it, or the paper's full title
        """
        wish = {"node": node, "year": year, "aliases": aliases or []}
        visit = Visit(self.valves, __user__, __event_emitter__)
        return await visit.make(f"Diving into {node}", partial(dive, map_name, wish))

    async def export_all_structures(
        self,
        map_name: str,
        with_json: bool = False,
        __user__: Json | None = None,
        __event_emitter__: Emitter | None = None,
    ) -> str:
        """
        Export a map's graph, tree and timeline as Mermaid diagrams. Show them unchanged.
        :param map_name: The field that the map is about, the same in every call; or a record id
        :param with_json: Also give the whole map as JSON, with ids and sources
        """
        visit = Visit(self.valves, __user__, __event_emitter__)
        return await visit.make("Exporting the map", partial(export, map_name, with_json))

    async def list_libraries(
        self, __user__: Json | None = None, __event_emitter__: Emitter | None = None
    ) -> str:
        """
        List the user's libraries of documents, which run_research can search.
        """
        visit = Visit(self.valves, __user__, __event_emitter__)
        return await visit.make("Listing libraries", libraries)

    async def run_research(
        self,
        question: str,
        libraries: list[str] | None = None,
        web: bool = False,
        papers: bool = False,
        deep: bool = False,
        __user__: Json | None = None,
        __event_emitter__: Emitter | None = None,
    ) -> str:
        """
        Research a question in full, and get a report whose every sentence is cited and checked.
        Name at least one kind of source. It can take minutes.
        :param question: In Chinese or English; the report is in the same language
        :param libraries: Names or ids from list_libraries
        :param web: Search the web
        :param papers: Search arXiv, Semantic Scholar and OpenAlex
        :param deep: Search again where the evidence is thin, and write more
        """
        task = {"question": question, "web": web, "papers": papers}
        task["mode"] = "deep" if deep else "quick"
        visit = Visit(self.valves, __user__, __event_emitter__)
        return await visit.make("Researching", partial(research, task, libraries or []))

    async def read_report(
        self, record_id: str, __user__: Json | None = None, __event_emitter__: Emitter | None = None
    ) -> str:
        """
        Read the report of an earlier research run, waiting for it if it is still going.
        :param record_id: As run_research gave it
        """
        visit = Visit(self.valves, __user__, __event_emitter__)
        return await visit.make("Fetching the report", partial(report, record_id))


class Refused(Exception):
    """Its message is for the model, which can often mend the call."""


class Visit:
    """One call of a tool: whose it is, and where its events go."""

    def __init__(self, valves: Tools.Valves, user: Json | None, emit: Emitter | None) -> None:
        own = dict((user or {}).get("valves") or {})
        self.valves, self._emit = valves, emit
        self._token = (own.get("token") or valves.token).strip()
        self.http: httpx.AsyncClient

    async def make(self, doing: str, work: "Callable[[Visit], Awaitable[str]]") -> str:
        outcome = "stopped"
        await self.status(doing)
        try:
            async with self._client() as self.http:
                text = await work(self)
            outcome = "done"
        except Refused as refusal:
            text = f"Error: {(outcome := str(refusal))}"
        except (httpx.HTTPError, httpx.InvalidURL) as error:
            outcome = f"factdesk cannot be reached at {self.valves.url} ({type(error).__name__})"
            text = f"Error: {outcome}"
        finally:
            await self.status(f"{doing}: {outcome}", done=True)
        return text

    async def call(self, method: str, path: str, **options: Any) -> httpx.Response:
        reply = await self.http.request(method, path, **options)
        if not reply.is_success:
            raise refusal_in(reply)
        return reply

    async def json(self, method: str, path: str, **options: Any) -> Json:
        try:
            body: Json = (await self.call(method, path, **options)).json()
        except ValueError:
            raise Refused(f"what answers at {self.valves.url} is not factdesk") from None
        return body

    async def status(self, description: str, done: bool = False) -> None:
        if self._emit:
            await self._emit({"type": "status", "data": {"description": description, "done": done}})

    async def cite(self, name: str, url: str, texts: list[str]) -> None:
        """Open WebUI groups citations by `metadata.source`."""
        if self._emit:
            data = {
                "document": texts,
                "metadata": [{"source": url or name, "name": name} for _ in texts],
                "source": {"name": name, "url": url},
            }
            await self._emit({"type": "citation", "data": data})

    def page_of(self, record_id: str) -> str:
        return f"{(self.valves.public_url or self.valves.url).rstrip('/')}/research/{record_id}"

    def _client(self) -> httpx.AsyncClient:
        if not (self._token and self._token.isascii() and self._token.isprintable()):
            raise Refused("no factdesk token is set; enter yours in this tool's valves")
        return httpx.AsyncClient(
            base_url=self.valves.url.strip().rstrip("/").removesuffix("/api/v1") + "/api/v1",
            headers={"Authorization": f"Bearer {self._token}"},
            timeout=CALL_SECONDS,
            trust_env=False,  # the token is for factdesk, and for no proxy
        )


def refusal_in(reply: httpx.Response) -> Refused:
    with suppress(ValueError, KeyError, TypeError):
        return Refused(f"{reply.json()['detail']} ({reply.json()['code']})")
    return Refused(f"factdesk answered HTTP {reply.status_code}")


def dumped(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)


def listed(value: Any) -> list[Any]:
    """Models also send a list as JSON text, and one item without its list."""
    if isinstance(value, str):
        with suppress(ValueError):
            value = json.loads(value)
    return value if isinstance(value, list) else [value]


def segment(id_: str) -> str:
    return quote(id_.strip(), safe="").replace(".", "%2E")


async def search(asked: Json, visit: Visit) -> str:
    given = {name: value for name, value in asked.items() if value}
    found = await visit.json("GET", "/papers/search", params=given)
    for paper in found["items"]:
        await visit.cite(paper["title"], paper["url"], [paper["abstract"] or paper["title"]])
        if len(paper["abstract"]) > ABSTRACT_CHARACTERS:
            paper["abstract"] = paper["abstract"][:ABSTRACT_CHARACTERS] + "…"
        paper["authors"][3:] = ["et al."] if paper["authors"][3:] else []
    return dumped({"papers": found["items"], "failed_services": found["failures"]})


async def map_path(name: str, visit: Visit, *, create: bool = False) -> str:
    """A map goes by its title, so it outlasts the chat and this file keeps nothing."""
    name = " ".join(name.split())
    if name.startswith(("rec_", "map_")):
        return f"/maps/{segment(name)}"
    titles, asked = [], {"limit": 200}
    while True:
        page = await visit.json("GET", "/maps", params=asked)
        for each in page["items"]:
            titles.append(each["title"])
            if each["title"].casefold() == name.casefold():
                path = f"/maps/{each['id']}"
                if (await visit.json("GET", path, params={"view": "timeline"}))["may_edit"]:
                    return path
        if not page["next_cursor"]:
            break
        asked["cursor"] = page["next_cursor"]
    if not create:
        raise Refused(f"you have no map named {name!r}; the newest are {dumped(titles[:10])}")
    return f"/maps/{(await visit.json('POST', '/maps', json={'title': name}))['id']}"


# A model may update two views at once, and both calls would make the map.
_FINDING = asyncio.Lock()


async def edit(map_name: str, view: str, operations: Any, visit: Visit) -> str:
    async with _FINDING:
        path = await map_path(map_name, visit, create=True)
    edited = await visit.json("POST", f"{path}/{view}", json={"operations": listed(operations)})
    return dumped([{k: v for k, v in result.items() if v} for result in edited["results"]])


async def dive(map_name: str, wish: Json, visit: Visit) -> str:
    path, wish["aliases"] = await map_path(map_name, visit), listed(wish["aliases"])
    node = await visit.json("POST", f"{path}/dive", json=wish)
    if paper := node["dive"]["paper"]:
        said = node["dive"]["contribution"] or paper["title"]
        await visit.cite(paper["title"], paper["url"], [said])
    return dumped({"node": node["label"], **node["dive"]})


async def export(map_name: str, with_json: bool, visit: Visit) -> str:
    path = f"{await map_path(map_name, visit)}/export"
    text = (await visit.call("GET", path, params={"format": "md"})).text
    if with_json:
        text += f"\n```json\n{(await visit.call('GET', path)).text}\n```\n"
    return text


async def libraries(visit: Visit) -> str:
    found = (await visit.json("GET", "/libraries"))["items"]
    return dumped([{key: each[key] for key in ("id", "name", "documents")} for each in found])


async def research(task: Json, names: Any, visit: Visit) -> str:
    known, ids = json.loads(await libraries(visit)), []
    for name in listed(names):
        named = [each["id"] for each in known if str(name) in (each["id"], each["name"])]
        if len(named) != 1:
            raise Refused(f"{name!r} does not name one library; give an id from {dumped(known)}")
        ids += named
    if not (ids or task["web"] or task["papers"]):
        raise Refused(f"name a source: web, papers, or a library from {dumped(known)}")
    record = await visit.json("POST", "/records", json={"task": task | {"library_ids": ids}})
    await visit.call("POST", f"/records/{record['id']}/run", json={})
    return await report(record["id"], visit)


async def report(record_id: str, visit: Visit) -> str:
    path = f"/records/{segment(record_id)}"
    record = await visit.json("GET", path)
    if record["status"] == "running":
        await follow(f"{path}/runs/{record['latest_run']['id']}/events", visit)
        record = await visit.json("GET", path)
    page = visit.page_of(record["id"])
    if record["status"] == "running":
        return f"The run goes on at {page}. Later, call read_report with {record['id']}."
    if record["package_version"] is None:
        cause = f": {record['last_error']}" if record["last_error"] else ""
        raise Refused(f"{record['id']} has no report; it is {record['status']}{cause}")
    written = await visit.json("GET", f"{path}/report")
    stated = [sentence for section in written["sections"] for sentence in section["sentences"]]
    stated += [side for conflict in written["conflicts"] for side in conflict["sides"]]
    for source in written["sources"]:
        quotes = [
            c["quote"] for s in stated for c in s["citations"] if c["source_id"] == source["id"]
        ]
        link = source["url"] or f"{page}#{source['id']}"
        await visit.cite(source["name"], link, list(dict.fromkeys(quotes)) or [source["name"]])
    markdown = (await visit.call("GET", f"{path}/export", params={"format": "md"})).text
    return f"{markdown}\n---\nRecord {record['id']}, {written['review_state']}: {page}\n"


async def follow(path: str, visit: Visit) -> None:
    """Until the run ends or the wait is over. A broken stream is taken up where it stopped."""
    deadline = time.monotonic() + visit.valves.research_minutes * 60
    seen, said, breaks = 0, "", 0
    while breaks < MOST_RECONNECTS and time.monotonic() < deadline:
        with suppress(TimeoutError, httpx.TransportError):
            async with (
                asyncio.timeout(deadline - time.monotonic()),
                aclosing(events(path, seen, visit)) as stream,
            ):
                async for seen, event in stream:  # noqa: B007
                    if event["type"] == "done":
                        return
                    breaks = 0
                    if (news := news_in(event)) and news != said:
                        await visit.status(said := news)
        breaks += 1
        await asyncio.sleep(min(RECONNECT_SECONDS, max(deadline - time.monotonic(), 0)))


async def events(path: str, after: int, visit: Visit) -> AsyncGenerator[tuple[int, Json], None]:
    async with visit.http.stream("GET", path, headers={"Last-Event-ID": str(after)}) as reply:
        if reply.status_code == 204:  # it has ended, and nothing is left to tell
            yield after, {"type": "done"}
        if reply.is_client_error and reply.status_code != 429:
            await reply.aread()
            raise refusal_in(reply)
        pending = b""
        async for piece in reply.aiter_bytes():  # as text, a line would also end at U+2028
            *lines, pending = (pending + piece).split(b"\n")
            for line in lines:
                if line.startswith(b"id: "):
                    after = int(line[4:])
                elif line.startswith(b"data: "):
                    yield after, json.loads(line[6:])


def news_in(event: Json) -> str:
    if event["type"] == "handoff" and event["state"] == "queued":
        return STEPS.get(event["step"], "")
    if event["type"] == "plan" and event["done"]:
        return f"Searched {event['done']} of {event['total']} sub-questions"
    if event["type"] == "source" and event["error"]:
        return f"Could not use {event['name']}: {event['error']}"
    return ""
