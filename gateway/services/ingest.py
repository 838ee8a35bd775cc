"""Files into a library: read apart from the server, then committed in small parts."""

import asyncio
import hashlib
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from sqlalchemy.ext.asyncio import AsyncConnection

from factdesk.agents.readers.extras import has_ocr
from factdesk.agents.readers.figures import FIGURE_SUFFIXES, captions_of
from factdesk.agents.readers.folders import FoundFile, load
from factdesk.agents.readers.formats import READER_VERSION
from factdesk.agents.readers.isolated import IsolatedReader
from factdesk.agents.reading import passages_of
from factdesk.contracts.documents import Document
from factdesk.contracts.errors import NotFound, Unreadable, WrongState
from factdesk.contracts.failures import Failure, StoredFailure, failure, in_english
from factdesk.contracts.passages import Passage
from factdesk.contracts.people import User
from factdesk.contracts.sources import SourceCard
from factdesk.contracts.values import Value, digest_of, one_line, text_digest
from factdesk.gateway.services.libraries import withdraw_in_parts
from factdesk.store import libraries, locks, originals, sources, versions
from factdesk.store.database import Database
from factdesk.store.libraries import Entry
from factdesk.store.originals import Original

# A transaction stays short, so that runs are not kept waiting.
FILES_AT_ONCE = 25
CHARACTERS_AT_ONCE = 200_000
BYTES_AT_ONCE = 8_000_000
MAX_NAME_CHARACTERS = 1000
NAME_TWICE = failure("file.name_twice")


@dataclass(frozen=True)
class Offer:
    name: str
    content: Callable[[], Awaitable[bytes]]  # called at its turn, so that few files are in memory
    # For a text that was written from the name's current version: its id, or "" if there was none.
    written_from: str | None = None


class Outcome(Value, frozen=True):
    id: str | None  # of the source
    name: str
    version: int | None
    error: str | None
    document_id: str
    failure: Failure | None = None  # the error's code and values

    @classmethod
    def of(cls, entry: Entry) -> "Outcome":
        source_id, version = (entry.card.id, entry.card.version) if entry.card else (None, None)
        error, cause = in_english(entry.error)
        return cls(source_id, entry.name, version, error, entry.document_id, cause)

    @classmethod
    def refused(cls, name: str, why: StoredFailure | None, document_id: str = "") -> "Outcome":
        error, cause = in_english(why)
        return cls(None, name, None, error, document_id, cause)


@dataclass(frozen=True)
class _Read:
    name: str
    fingerprint: str = ""
    document: Document | None = None  # with no error either: unchanged, so not read
    passages: Sequence[Passage] = ()
    data: bytes = b""
    error: StoredFailure | None = None
    written_from: str | None = None


class Ingest:
    def __init__(self, db: Database, reader: IsolatedReader) -> None:
        self._db, self._reader = db, reader
        # A better reader, or OCR newly installed, is a reason to read an unchanged file again.
        self._reader_mark = f"{READER_VERSION}{'+ocr' if has_ocr() else ''}"

    async def upload(self, user: User, library_id: str, offers: Sequence[Offer]) -> list[Outcome]:
        async with self._db.read() as connection:
            await libraries.check_open(connection, user.id, library_id)
        first = {_tidy(offer.name): offer for offer in reversed(offers)}
        once = [offer for offer in offers if first[_tidy(offer.name)] is offer]
        taken = {each.name: each async for each in self._take(library_id, once, mirror=False)}
        names = (_tidy(offer.name) for offer in offers)
        return [taken.pop(name, Outcome.refused(name, NAME_TWICE)) for name in names]

    async def library_for(self, user: User, paths: Sequence[Path]) -> str:
        """The same paths always give the same library."""
        real = sorted({path.resolve() for path in paths})
        name = one_line(", ".join(path.name or str(path) for path in real))[:MAX_NAME_CHARACTERS]
        origin = digest_of([bytes(path).hex() for path in real])
        async with self._db.write() as connection:
            return await libraries.create(connection, user, name, origin)

    async def mirror(self, library_id: str, files: Sequence[FoundFile]) -> AsyncIterator[Outcome]:
        """Makes the library hold what these files hold now, and nothing else."""
        offers = [Offer(file.name, partial(asyncio.to_thread, load, file.path)) for file in files]
        present = set()
        async for outcome in self._take(library_id, offers, mirror=True):
            present.add(outcome.name)
            yield outcome
        async with self._db.read() as connection:
            known = (await libraries.entries(connection, library_id)).values()
        gone = [e.name for e in known if not e.is_withdrawn and e.name not in present]
        await withdraw_in_parts(self._db, library_id, gone)

    async def read_kept_again(self) -> None:
        """Reads the kept files with upgraded readers. One that now differs is a new version."""
        while True:
            async with self._db.read() as connection:
                found = await originals.outdated(connection, READER_VERSION, FILES_AT_ONCE)
            if not found:
                return
            for each in found:
                offer = Offer(each.name, partial(self._kept, each.original), each.source_id)
                with suppress(NotFound, WrongState):  # its owner has changed it meanwhile
                    async for _ in self._take(each.library_id, [offer], mirror=False):
                        pass
                async with self._db.write() as connection:
                    await originals.note_read(connection, each.source_id, READER_VERSION)

    async def _kept(self, original: Original) -> bytes:
        async with self._db.read() as connection:
            return await originals.content(connection, original)

    async def _take(
        self, library_id: str, offers: Sequence[Offer], *, mirror: bool
    ) -> AsyncIterator[Outcome]:
        for at in range(0, len(offers), FILES_AT_ONCE):
            part = [(_tidy(offer.name), offer) for offer in offers[at : at + FILES_AT_ONCE]]
            async with self._db.read() as connection:
                known = await libraries.entries(connection, library_id, [name for name, _ in part])
            waiting: list[_Read] = []
            for count, (name, offer) in enumerate(part, 1):
                read = await self._read(name, offer, known.get(name))
                waiting.append(replace(read, written_from=offer.written_from))
                size = sum(len(each.document.text) for each in waiting if each.document)
                is_heavy = sum(len(each.data) for each in waiting) > BYTES_AT_ONCE
                if count == len(part) or size > CHARACTERS_AT_ONCE or is_heavy:
                    for outcome in await self._commit(library_id, waiting, mirror=mirror):
                        yield outcome
                    waiting = []

    async def _read(self, name: str, offer: Offer, known: Entry | None) -> _Read:
        try:
            data = await offer.content()
            fingerprint = f"{hashlib.sha256(data).hexdigest()}/{self._reader_mark}"
            if known and known.fingerprint == fingerprint:
                return _Read(name, fingerprint)
            document = await self._reader.read(name, data)
        except Unreadable as error:
            return _Read(name, error=error.failure)
        passages = await asyncio.to_thread(passages_of, name, document)
        return _Read(name, fingerprint, document, passages, data)

    async def _commit(self, library_id: str, part: list[_Read], *, mirror: bool) -> list[Outcome]:
        """New documents go in beside other writers. Replacing one touches runs and records too."""
        names = [read.name for read in part]
        async with self._db.write() as connection:
            known = await libraries.entries(connection, library_id, names)
            if not (locks.are_needed(connection) and _may_replace(part, known)):
                return await _store_all(connection, library_id, part, known, mirror=mirror)
        async with self._db.write(alone=True) as connection:
            known = await libraries.entries(connection, library_id, names)
            return await _store_all(connection, library_id, part, known, mirror=mirror)


def _may_replace(part: list[_Read], known: dict[str, Entry]) -> bool:
    changed = [read.name for read in part if read.document or read.error]
    return any(known[n].card for n in changed if n in known)


async def _store_all(
    connection: AsyncConnection,
    library_id: str,
    part: list[_Read],
    known: dict[str, Entry],
    *,
    mirror: bool,
) -> list[Outcome]:
    if await libraries.name_if_deleted(connection, library_id) is not None:
        raise NotFound("the library has been deleted meanwhile")
    await sources.hold_texts(connection, [text_digest(r.document.text) for r in part if r.document])
    outcomes: list[Outcome] = []
    for read in part:
        entry = known.get(read.name)
        if read.written_from not in (None, entry.card.id if entry and entry.card else ""):
            raise WrongState(f"{read.name} has changed meanwhile", code="stale_preview")
        if mirror and read.error and entry and entry.card:
            await versions.retire(connection, entry.card)  # the file no longer says that
        outcomes.append(await _store(connection, library_id, read, entry))
    return outcomes


async def _store(
    connection: AsyncConnection, library_id: str, read: _Read, entry: Entry | None
) -> Outcome:
    if entry and read.document is None and read.error is None:
        return Outcome.of(entry)
    name, card = read.name, entry.card if entry else None
    document_id = await libraries.note_file(
        connection, library_id, name, entry, read.fingerprint, read.error
    )
    if read.document is None:
        return Outcome.refused(name, read.error, document_id)
    if card is None or await _differs(connection, card, read.document, read.data):
        last = card or (await sources.last_card(connection, document_id) if entry else None)
        replaced, card = card, versions.next_card(document_id, name, read.document, last)
        await versions.publish(connection, library_id, card, read.document, read.passages, replaced)
    await originals.keep(connection, card, read.data, READER_VERSION)
    if entry:
        await originals.drop_unneeded(connection, [document_id])
    return Outcome(card.id, name, card.version, None, document_id)


async def _differs(
    connection: AsyncConnection, card: SourceCard, new: Document, data: bytes
) -> bool:
    """A file that was only saved anew is no new version, unless a report may show its pictures."""
    if (await sources.get(connection, card.id)).document.in_english() != new.in_english():
        return True
    kept = await originals.of_source(connection, card.id)
    is_another_file = kept is not None and kept.digest != hashlib.sha256(data).hexdigest()
    return (
        is_another_file and card.name.lower().endswith(FIGURE_SUFFIXES) and bool(captions_of(new))
    )


def _tidy(name: str) -> str:
    """A name is only ever a label, never a path on this machine."""
    shown = "".join(c if c.isprintable() or c == "\u3000" else "_" for c in name)
    return shown[-MAX_NAME_CHARACTERS:] or "unnamed"
