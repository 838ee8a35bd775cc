"""Computes vectors in the background, a little at a time, so that runs are never kept waiting."""

import asyncio
import time
from collections.abc import Awaitable, Callable

from factdesk.agents.models import access
from factdesk.agents.models.client import Engine, Models
from factdesk.agents.settings import Settings
from factdesk.contracts.language import HAN_CHARACTER, count_words
from factdesk.contracts.passages import Excerpt
from factdesk.store import local_only
from factdesk.store.database import Database
from factdesk.store.search import backlog

BATCH_WORDS = 2000  # about a second on two cores
BATCH_PASSAGES = 160


async def embed_next(
    db: Database, models: Models, models_for: Callable[[str], Awaitable[Models]] | None = None
) -> bool:
    """Embeds one batch. False when nothing waits.

    Where libraries differ in their embedder, `models_for` gives it from a library's id.
    """
    async with db.read() as connection:
        backlogs = await backlog.backlogs(
            connection, None if models_for else models.name_of("embed")
        )
    for each in backlogs:
        own = await models_for(each.library_id) if models_for else models
        if each.waiting or each.embedder != own.name_of("embed"):
            await _embed_some(db, own, each.key)
            return True
    return False


async def embed_next_allowed(db: Database, engine: Engine, settings: Settings) -> bool:
    """As `embed_next`, with a remote embedder for the libraries that may be sent to it."""

    async def of_library(library_id: str) -> Models:
        async def is_local_only() -> bool:
            async with db.read() as connection:
                return bool(await local_only.among(connection, local_only.Reads([library_id])))

        return await access.models_for(engine, settings, is_local_only)

    return await embed_next(db, Models(engine), of_library if settings.embedding_endpoint else None)


async def _embed_some(db: Database, models: Models, library: int) -> None:
    model, started = models.name_of("embed"), time.monotonic()
    async with db.read() as connection:
        waiting = await backlog.next_passages(connection, library, model, BATCH_PASSAGES)
    batch = await asyncio.to_thread(_batch, waiting)
    vectors = dict(zip(batch, await models.embed("embed", list(batch.values())), strict=True))
    async with db.write() as connection:
        await backlog.put_vectors(connection, library, model, vectors, time.monotonic() - started)


def _batch(waiting: dict[int, Excerpt]) -> dict[int, str]:
    batch, words = {}, 0.0
    for id_, excerpt in waiting.items():
        batch[id_] = content_of(excerpt)
        if (words := words + count_words(batch[id_])) >= BATCH_WORDS:
            break
    return batch


def content_of(excerpt: Excerpt) -> str:
    """Its words of content, each once: half the tokens, and nearly the same passages are found.

    Figures are left to keywords, and so is the caption that every row of a table repeats.
    """
    from factdesk.agents.text.words import words_in  # its dictionary takes half a second to load

    text = " ".join(statement.text for statement in excerpt.statements)
    label, has_cells, cells = text.partition("; ")
    if has_cells and len(excerpt.statements) == 1 and ": " in cells:
        text = f"{label.rpartition(' — ')[2]}; {cells}"
    words: dict[str, str] = {}
    for word in words_in(text):
        if word.is_content and not any(map(str.isdigit, word.text)):
            words.setdefault(word.text, text[word.start : word.end])
    spaced = (word if HAN_CHARACTER.match(word) else f" {word}" for word in words.values())
    return "".join(spaced).strip() or text
