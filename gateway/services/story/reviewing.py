"""One review, under its lease: a page of parts at a time, and a transaction for each batch."""

import asyncio
import logging
from collections import Counter, deque
from collections.abc import AsyncGenerator, Sequence
from contextlib import aclosing

import msgspec
from msgspec.structs import replace
from sqlalchemy.exc import IntegrityError
from sqlalchemy.ext.asyncio import AsyncConnection

from factdesk.agents.story import linking, prompting
from factdesk.agents.story.reports import Wordings
from factdesk.agents.story.searching import indexed
from factdesk.contracts.errors import NotFound, TryLater
from factdesk.contracts.story.findings import Found, Part, Piece
from factdesk.contracts.story.reviews import Limits, Review
from factdesk.gateway.services.story.asking import SOURCE_CHARACTERS, Asker
from factdesk.gateway.services.story.assignment import Assignment
from factdesk.gateway.services.story.reading_documents import read_document
from factdesk.gateway.services.story.reading_records import LineGone, read_record
from factdesk.store.database import Database
from factdesk.store.story import graph, reviews, unread, writing
from factdesk.store.story.reviews import Lease

LEASE_SECONDS = 15.0

Batch = list[Piece]

log = logging.getLogger(__name__)


class _Outdated(Exception):
    """Something that a batch had read was deleted, so the page is read again."""


class Reviewing:
    def __init__(
        self,
        db: Database,
        lease: Lease,
        review: Review,
        job: Assignment,
        limits: Limits,
        asker: Asker | None,
        turns: asyncio.Semaphore,
    ) -> None:
        """`turns` are the gateway's, at the language model. Waiting for one is not timed."""
        self._db, self._lease, self._review, self._job = db, lease, review, job
        self._limits, self._asker, self._turns = limits, asker, turns

    async def run(self) -> None:
        if self._review.progress.total is None:
            await self._list_parts()
        while True:
            async with self._db.read() as connection:
                page = await reviews.next_parts(connection, self._review.id, self._limits.page_size)
            if not page:
                break
            try:
                await self._work_through(page)
            except _Outdated:
                log.info("review %s reads a page again, after a deletion", self._review.id)
        async with self._db.write() as connection:
            await reviews.keep(connection, self._lease, LEASE_SECONDS)
            now = await reviews.get(connection, self._lease.user_id, self._review.id)
            failed = now.progress.failed
            error = f"{failed} of {now.progress.total} could not be read; {now.error}"
            await reviews.move(
                connection,
                now.id,
                ["running"],
                "failed" if failed else "completed",
                error if failed else None,
            )

    async def _list_parts(self) -> None:
        job = self._job
        async with self._db.read() as connection:
            found = await unread.parts(
                connection, job.user, self._review.scope, (job.start, job.end), read_too=job.reread
            )
        async with self._db.write() as connection:
            await reviews.keep(connection, self._lease, LEASE_SECONDS)
            await reviews.list_parts(connection, self._review.id, found)

    async def _work_through(self, page: Sequence[Part]) -> None:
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
        too_long = self._asker and prompt > self._asker.most_characters
        return characters <= self._job.batch_characters and not too_long

    async def _read(self, part: Part, pending: dict[str, Wordings]) -> list[Piece]:
        """One part that cannot be read fails alone; the review then ends as failed."""
        try:
            async with self._db.read() as connection:
                if part.kind == "document":
                    return await read_document(connection, self._job, part)
                return await read_record(connection, self._job, part, pending)
        except LineGone as gone:
            async with self._db.write() as connection:
                await reviews.keep(connection, self._lease, LEASE_SECONDS)
                await writing.forget_reading(connection, gone.line_id)
            return await self._read(part, pending)
        except (NotFound, msgspec.DecodeError, ValueError, LookupError) as error:
            log.exception("review %s cannot read %s", self._review.id, part.id)
            async with self._db.write() as connection:
                await reviews.keep(connection, self._lease, LEASE_SECONDS)
                why = f"the first is {part.kind} {part.id} ({type(error).__name__}; see the log)"
                await reviews.fail_part(connection, self._review.id, part, why)
            return []

    async def _think(self, batch: Batch) -> Counter[str]:
        counts: Counter[str] = Counter()
        if self._asker and (pieces := prompting.worth_asking(batch)):
            await self._asker.check_quota()
            seconds = self._limits.timeout_seconds
            try:
                async with self._turns, asyncio.timeout(seconds):
                    counts = await self._asker.enrich(pieces)
            except TimeoutError:
                raise TryLater(
                    f"the language model took more than {seconds} s over one batch; "
                    "raise the time-out or lower the batch size, then resume",
                    code="review_timed_out",
                ) from None
        await asyncio.to_thread(_index, batch)
        return counts

    async def _store(self, batch: Batch, counts: Counter[str]) -> None:
        done = [piece.part for piece in batch if piece.ends_part]
        read = sum(p.snapshot is not None and p.end == len(p.snapshot.text) for p in batch)
        try:
            async with self._db.write() as connection:
                await reviews.keep(connection, self._lease, LEASE_SECONDS)
                if not await writing.are_there(connection, batch):
                    raise _Outdated
                await self._link(connection, batch)
                suggest = self._review.suggest
                counts += await writing.store(connection, self._lease, batch, suggest=suggest)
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
            known = await graph.peers(connection, self._job.user, {e.key for e in new if e.key})
            found, hints = linking.links(self._job.user.id, new, known)
            batch[-1].items += map(_searchable, found)
            batch[-1].hints = [*batch[-1].hints, *hints]


def _index(batch: Batch) -> None:
    """An event is found by its record's question too, which it may not repeat."""
    subject = ""
    for piece in batch:
        subject = next((i.title for i in piece.items if i.kind == "research"), subject)
        about = subject if piece.part.kind == "record" else ""
        piece.items = [_searchable(item, about) for item in piece.items]


def _searchable(item: Found, about: str = "") -> Found:
    about = about if item.type in ("event", "summary") else ""
    title = "" if item.title == item.text else item.title
    return replace(item, terms=indexed(item.kind, title, item.text, about))
