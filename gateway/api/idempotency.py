"""A POST that comes again with its `Idempotency-Key` gets its first reply, and makes nothing."""

import hashlib
from typing import Any

from litestar import Request
from litestar.datastructures import Headers
from litestar.enums import ScopeType
from litestar.middleware import ASGIMiddleware
from litestar.response.base import ASGIResponse
from litestar.types import ASGIApp, Message, Receive, ReceiveMessage, Scope, Send

from factdesk.contracts.errors import BadInput, WrongState
from factdesk.contracts.values import digest_of, text_digest
from factdesk.store import idempotency
from factdesk.store.database import Database

HEADER = "Idempotency-Key"
REPLAYED = "Idempotent-Replayed"
MAX_KEY_CHARACTERS = 255
SHOWS_SECRET = "shows_secret"  # set in a route's `opt`: its reply is never stored
_JSON = "application/json"


class Idempotency(ASGIMiddleware):
    """Stands inside authentication: a key belongs to one user."""

    scopes = (ScopeType.HTTP,)

    async def handle(self, scope: Scope, receive: Receive, send: Send, next_app: ASGIApp) -> None:
        request: Request[Any, Any, Any] = Request(scope)
        given = request.headers.get(HEADER)
        if given is None or request.method != "POST":
            return await next_app(scope, receive, send)
        if not 0 < len(given) <= MAX_KEY_CHARACTERS:
            raise BadInput(f"an {HEADER} has 1 to {MAX_KEY_CHARACTERS} characters")
        db: Database = request.app.state.desk.db
        whose = (request.user.id, text_digest(given))
        call, body = digest_of([request.url.path, request.url.query]), _Body(request, receive)
        async with db.write() as connection:
            earlier = await idempotency.claim(connection, *whose, call)
        if earlier:
            return await (await _again(earlier, call, body))(scope, receive, send)
        reply = _Reply(db, whose, body, send, secret=SHOWS_SECRET in request.route_handler.opt)
        try:
            await next_app(scope, body.receive, reply.send)
        except Exception:
            await reply.fail()
            raise


class _Body:
    """Digests a request's body as it passes, less the boundary, which a client picks anew."""

    def __init__(self, request: Request[Any, Any, Any], receive: Receive) -> None:
        self._receive, self._hash, self._tail, self._ended = receive, hashlib.sha256(), b"", False
        self._boundary = request.content_type[1].get("boundary", "").encode()
        self._room = request.route_handler.resolve_request_max_body_size() or 0

    async def receive(self) -> ReceiveMessage:
        message = await self._receive()
        self._ended = message["type"] != "http.request" or not message.get("more_body")
        if message["type"] == "http.request":
            self._room -= len(chunk := message.get("body", b""))
            data = (self._tail + chunk).replace(self._boundary, b"")
            whole = max(len(data) - len(self._boundary), 0)  # the rest may begin a boundary
            self._hash.update(data[:whole])
            self._tail = data[whole:]
        return message

    async def digest(self) -> str:
        """Reads what a handler has left unread, up to its route's limit."""
        while not self._ended and self._room >= 0:
            await self.receive()
        self._hash.update(self._tail)
        self._tail = b""
        return self._hash.hexdigest()


class _Reply:
    """Stores a reply before the client has it. A refusal frees the key, so it can be put right."""

    def __init__(
        self, db: Database, whose: tuple[str, str], body: _Body, send: Send, *, secret: bool
    ) -> None:
        self._db, self._whose, self._body, self._send = db, whose, body, send
        self._secret, self._settled = secret, False
        self._start: Any = None

    async def send(self, message: Message) -> None:
        if message["type"] == "http.response.start":
            self._start = message
            if message["status"] >= 400:
                await self.fail()
            elif not self._secret and _JSON in Headers(message["headers"]).get("content-type", ""):
                return  # until its body, which comes in one piece
            else:
                await self._keep(None)
        elif message["type"] == "http.response.body" and not self._settled:
            await self._keep(message["body"].decode())
            await self._send(self._start)
        await self._send(message)

    async def fail(self) -> None:
        if not self._settled and not (self._start and self._start["status"] < 400):
            self._settled = True
            async with self._db.write() as connection:
                await idempotency.release(connection, *self._whose)

    async def _keep(self, reply: str | None) -> None:
        self._settled, digest = True, await self._body.digest()
        async with self._db.write() as connection:
            await idempotency.keep(connection, *self._whose, digest, self._start["status"], reply)


async def _again(earlier: idempotency.EarlierCall, call: str, body: _Body) -> ASGIResponse:
    if earlier.call != call or earlier.body_digest not in (None, await body.digest()):
        raise BadInput(f"this {HEADER} was used for another call", code="key_reused")
    if earlier.status is None:
        raise WrongState(f"the first call with this {HEADER} has not ended", code="in_progress")
    if earlier.reply is None:
        raise WrongState(
            f"the first call with this {HEADER} succeeded, and its reply cannot be given again",
            code="already_done",
        )
    return ASGIResponse(
        body=earlier.reply, status_code=earlier.status, media_type=_JSON, headers={REPLAYED: "true"}
    )
