"""Loopback servers that stand in for the outside, and a fence that keeps everything else away.

async with Web(pages) as web, outside(home, web) as desk:  # `outside` is in desk.py
    record = await desk.research("Question?", web=True)
"""

import asyncio
import html
import inspect
import json
import socket
import time
from collections import Counter
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from unittest import mock
from urllib.parse import parse_qsl, unquote, urlsplit

from factdesk.agents.text.terms import terms

LOOPBACK = "127.0.0.1"
OPEN_PORTS = set()


@contextmanager
def fence():
    """Refuses every look-up, and every connection but to a server of this module.

    Yields what was refused. So even a broken guard or a forgotten URL reaches nothing.
    """
    refused = []

    def no_look_up(host, *_, **__):
        refused.append(host)
        raise socket.gaierror(f"tests resolve no names: {host}")

    def fenced(real):
        def connect(sock, address):
            if address[0] != LOOPBACK or address[1] not in OPEN_PORTS:
                refused.append(address)
                raise ConnectionRefusedError(f"not one of this test's servers: {address}")
            return real(sock, address)

        return connect

    with (
        mock.patch.object(socket, "getaddrinfo", no_look_up),
        mock.patch.object(socket, "gethostbyname", no_look_up),
        mock.patch.object(socket.socket, "connect", fenced(socket.socket.connect)),
        mock.patch.object(socket.socket, "connect_ex", fenced(socket.socket.connect_ex)),
    ):
        yield refused


@dataclass
class Asked:
    method: str
    target: str
    headers: dict
    body: bytes
    at: float = field(default_factory=time.monotonic)

    @property
    def path(self):
        return unquote(urlsplit(self.target).path)

    @property
    def query(self):
        return dict(parse_qsl(urlsplit(self.target).query))

    @property
    def json(self):
        return json.loads(self.body)


@dataclass
class Said:
    body: object = b""  # bytes, text, or a dict for JSON
    status: int = 200
    headers: dict = field(default_factory=dict)
    sized: bool = True  # with a Content-Length

    def encode(self):
        body = json.dumps(self.body) if isinstance(self.body, dict) else self.body
        body = body.encode() if isinstance(body, str) else body
        headers = {"Content-Type": "text/html", "Connection": "close"}
        headers |= {"Content-Length": len(body)} if self.sized else {}
        lines = [f"{name}: {value}\r\n" for name, value in (headers | self.headers).items()]
        return f"HTTP/1.1 {self.status} X\r\n{''.join(lines)}\r\n".encode() + body


def moved(to, status=302):
    return Said(status=status, headers={"Location": to})


class Server:
    """`routes` maps a path, or host and path, to a reply, a function, or a list used in turn."""

    def __init__(self, routes=None, delay=0, tls=None):
        self.routes, self.delay, self._tls = dict(routes or {}), delay, tls
        self.asked = []
        self.most_at_once = 0
        self._serving = set()

    async def __aenter__(self):
        self._server = await asyncio.start_server(self._serve, LOOPBACK, 0, ssl=self._tls)
        self.port = self._server.sockets[0].getsockname()[1]
        self.url = f"http://{LOOPBACK}:{self.port}"
        OPEN_PORTS.add(self.port)
        return self

    async def __aexit__(self, *_):
        OPEN_PORTS.discard(self.port)
        self._server.close()
        for task in self._serving:
            task.cancel()
        await asyncio.gather(*self._serving)

    @property
    def paths(self):
        return [asked.path for asked in self.asked]

    async def _serve(self, reader, writer):
        self._serving.add(asyncio.current_task())
        self.most_at_once = max(self.most_at_once, len(self._serving))
        with suppress(ConnectionError, asyncio.IncompleteReadError, asyncio.CancelledError):
            # After a CONNECT it goes on as the server at the tunnel's end: it never dials.
            while await self._exchange(reader, writer):
                pass
        self._serving.discard(asyncio.current_task())
        writer.close()

    async def _exchange(self, reader, writer):
        first, *lines = (await reader.readuntil(b"\r\n\r\n")).decode().strip().split("\r\n")
        headers = {name.lower(): value for name, value in (n.split(": ", 1) for n in lines)}
        body = await reader.readexactly(int(headers.get("content-length", 0)))
        self.asked.append(asked := Asked(*first.split()[:2], headers, body))
        if asked.method == "CONNECT":
            writer.write(self.routes.get("CONNECT", b"HTTP/1.1 200 OK\r\n\r\n"))
            return True
        await asyncio.sleep(self.delay)
        said = self._route(asked)
        said = said(asked) if callable(said) else said
        said = await said if inspect.isawaitable(said) else said
        writer.write((said if isinstance(said, Said) else Said(said)).encode())
        await writer.drain()
        return False

    def _route(self, asked):
        host = asked.headers["host"].partition(":")[0]
        for key in (host + asked.path, asked.path, "*"):
            if isinstance(said := self.routes.get(key), list):
                return said.pop(0) if len(said) > 1 else said[0]
            if said is not None:
                return said
        return Said("not here", 404)


def page(title, text, head=""):
    paragraphs = "".join(f"<p>{html.escape(line)}</p>" for line in text.splitlines())
    title = html.escape(title)
    return (
        f"<!doctype html><html><head><title>{title}</title>{head}</head><body>"
        f"<nav><a href='/'>Home</a></nav><article><h1>{title}</h1>{paragraphs}</article>"
        "</body></html>"
    )


SNIPPET = "Only the snippet says that the answer is 424242."


class Web(Server):
    """A SearXNG over (title, text) pages, and the sites that serve them.

    With `sites`, the pages are spread over so many names under .test, for a fake resolver.
    """

    PER_PAGE = 10

    def __init__(self, pages=(), *, sites=0, **options):
        super().__init__({"/search": self._search}, **options)
        self._sites, self._listed = sites, []
        for number, (title, text) in enumerate(pages):
            self.routes[f"/page/{number}"] = page(title, text)
            self._listed.append((title, set(terms(f"{title} {text}"))))
        self._spread = Counter(term for _, words in self._listed for term in words)

    def link(self, path, host=LOOPBACK):
        return f"http://{host}:{self.port}{path}"

    def list_always(self, *urls):
        """Every search then lists these, and has no second page."""
        results = [{"url": url, "title": "", "content": SNIPPET} for url in urls]
        self.routes["/search"] = lambda a: {"results": results if a.query["pageno"] == "1" else []}

    @property
    def searches(self):
        return [asked.query for asked in self.asked if asked.path == "/search"]

    @property
    def fetched(self):
        return [path for path in self.paths if path not in ("/search", "/robots.txt")]

    def _search(self, asked):
        wanted = set(terms(asked.query["q"]))
        scores = [sum(1 / self._spread[t] for t in wanted & words) for _, words in self._listed]
        best = sorted((n for n, score in enumerate(scores) if score), key=lambda n: -scores[n])
        first = (int(asked.query.get("pageno", 1)) - 1) * self.PER_PAGE
        results = [
            {
                "url": self.link(f"/page/{n}", self._host(n)),
                "title": self._listed[n][0],
                "content": SNIPPET,
                "publishedDate": None,
            }
            for n in best[first : first + self.PER_PAGE]
        ]
        return {"query": asked.query["q"], "results": results, "unresponsive_engines": []}

    def _host(self, number):
        return f"site{number % self._sites}.test" if self._sites else LOOPBACK
