"""Reads a review's parts a page at a time, and stores each batch in a transaction of its own."""

import asyncio
import logging
import time
from collections import Counter, deque
from collections.abc import AsyncGenerator, Sequence
from contextlib import aclosing

import msgspec
from msgspec.structs import replace
from sqlalchemy.exc import IntegrityError
from sqlalchemy.ext.asyncio import AsyncConnection

from factdesk.agents.story import linking, prompting
from factdesk.agents.story.assignment import Assignment
from factdesk.agents.story.model_reader import SOURCE_CHARACTERS, ModelReader
from factdesk.agents.story.reading_documents import read_document
from factdesk.agents.story.reading_records import LineGone, read_record
from factdesk.agents.story.reports import Wordings
from factdesk.agents.story.searching import indexed
from factdesk.contracts.errors import NotFound
from factdesk.contracts.failures import failure
from factdesk.contracts.story.findings import NewItem, Part, Piece
from factdesk.contracts.story.reviews import Limits, Review
from factdesk.store.database import Database
from factdesk.store.leases import Lease
from factdesk.store.story import graph, reviews, unread, writing

Batch = list[Piece]

log = logging.getLogger(__name__)


class _Outdated(Exception):
    """Something that a batch had read was deleted, so the page is read again."""


class BatchReader:
    def __init__(
        self,
        db: Database,
        lease: Lease,
        review: Review,
        assignment: Assignment,
        limits: Limits,
        model: ModelReader | None,
    ) -> None:
        self._db, self._lease, self._review, self._assignment = db, lease, review, assignment
        self._limits, self._model = limits, model

    async def read(self, seconds: float) -> bool:
        """Whether nothing is left. After `seconds` it finishes the batches in hand, and stops."""
        deadline = time.monotonic() + seconds
        if self._review.progress.total is None:
            await self._list_parts()
        page = await self._next_page()
        while page:
            try:
                await self._work_through(page, deadline)
            except _Outdated:
                log.info("review %s reads a page again, after a deletion", self._review.id)
            page = await self._next_page()
            if time.monotonic() > deadline:
                break
        return not page

    async def _next_page(self) -> list[Part]:
        async with self._db.read() as connection:
            return await reviews.next_parts(connection, self._review.id, self._limits.page_size)

    async def _require_lease(self, connection: AsyncConnection) -> None:
        await reviews.require_lease(connection, self._assignment.user.id, self._lease)

    async def _list_parts(self) -> None:
        given = self._assignment
        async with self._db.read() as connection:
            found = await unread.parts(
                connection,
                given.user,
                self._review.scope,
                (given.start, given.end),
                read_too=given.reread,
            )
        async with self._db.write() as connection:
            await self._require_lease(connection)
            await reviews.list_parts(connection, self._review.id, found)

    async def _work_through(self, page: Sequence[Part], deadline: float) -> None:
        """Batches go to the model side by side, and are stored in order."""
        under_way: deque[tuple[Batch, asyncio.Task[Counter[str]]]] = deque()

        async def store_first() -> None:
            batch, asked = under_way[0]
            await self._store(batch, await asked)
            under_way.popleft()

        try:
            async with aclosing(self._batches(page)) as batches:
                async for batch in batches:
                    under_way.append((batch, asyncio.create_task(self._think(batch))))
                    if len(under_way) >= self._limits.concurrency:
                        await store_first()
                    if time.monotonic() > deadline:
                        break
            while under_way:
                await store_first()
        finally:
            for _, asked in under_way:
                asked.cancel()
            await asyncio.gather(*(asked for _, asked in under_way), return_exceptions=True)

    async def _batches(self, page: Sequence[Part]) -> AsyncGenerator[Batch, None]:
        batch: Batch = []
        characters = sources = 0
        pending: dict[str, Wordings] = {}
        for part in page:
            for piece in await self._read(part, pending):
                characters, sources = characters + piece.end - piece.start, sources + 1
                if piece.snapshot and batch and not self._fits(characters, sources):
                    yield batch
                    batch, characters, sources = [], piece.end - piece.start, 1
                sources -= piece.ends_part
                batch.append(piece)
        if batch:
            yield batch

    def _fits(self, characters: int, sources: int) -> bool:
        prompt = characters + (sources - 1) * SOURCE_CHARACTERS
        too_long = self._model and prompt > self._model.most_characters
        return characters <= self._assignment.batch_characters and not too_long

    async def _read(self, part: Part, pending: dict[str, Wordings]) -> list[Piece]:
        """One part that cannot be read fails alone; the review then ends as failed."""
        try:
            async with self._db.read() as connection:
                if part.kind == "document":
                    return await read_document(connection, self._assignment, part)
                return await read_record(connection, self._assignment, part, pending)
        except LineGone as gone:
            async with self._db.write() as connection:
                await self._require_lease(connection)
                await writing.forget_reading(connection, gone.line_id)
            return await self._read(part, pending)
        except (NotFound, msgspec.DecodeError, ValueError, LookupError) as error:
            log.exception("review %s cannot read %s", self._review.id, part.id)
            async with self._db.write() as connection:
                await self._require_lease(connection)
                why = failure(
                    f"story.failed.first_{part.kind}", id=part.id, kind=type(error).__name__
                )
                await reviews.fail_part(connection, self._review.id, part, why)
            return []

    async def _think(self, batch: Batch) -> Counter[str]:
        counts: Counter[str] = Counter()
        if self._model and (pieces := prompting.worth_asking(batch)):
            counts = await self._model.enrich(pieces)
        await asyncio.to_thread(_index, batch)
        return counts

    async def _store(self, batch: Batch, counts: Counter[str]) -> None:
        done = [piece.part for piece in batch if piece.ends_part]
        read = sum(p.snapshot is not None and p.end == len(p.snapshot.text) for p in batch)
        try:
            async with self._db.write() as connection:
                await self._require_lease(connection)
                if not await writing.are_there(connection, batch):
                    raise _Outdated
                await self._link(connection, batch)
                by = writing.ReviewIds(self._assignment.user.id, self._review.id)
                counts += await writing.store(connection, by, batch, suggest=self._review.suggest)
                await reviews.finish_batch(connection, self._review.id, done, read, counts)
        except IntegrityError:
            # On PostgreSQL a deletion can commit between the look and the insert.
            async with self._db.read() as connection:
                if not await writing.are_there(connection, batch):
                    raise _Outdated from None
            raise

    async def _link(self, connection: AsyncConnection, batch: Batch) -> None:
        keyed = {item.id: item for piece in batch for item in piece.items if item.key}
        if new := await writing.unstored(connection, list(keyed.values())):
            known = await graph.peers(
                connection, self._assignment.user, {e.key for e in new if e.key}
            )
            found, hints = linking.links(self._assignment.user.id, new, known)
            batch[-1].items += map(_searchable, found)
            batch[-1].hints = [*batch[-1].hints, *hints]


def _index(batch: Batch) -> None:
    """An event is found by its record's question too, which it may not repeat."""
    subject = ""
    for piece in batch:
        subject = next((i.title for i in piece.items if i.kind == "research"), subject)
        about = subject if piece.part.kind == "record" else ""
        piece.items = [_searchable(item, about) for item in piece.items]


def _searchable(item: NewItem, about: str = "") -> NewItem:
    about = about if item.type in ("event", "summary") else ""
    title = "" if item.title == item.text else item.title
    return replace(item, terms=indexed(item.kind, title, item.text, about))
