"""Computes vectors in the background, a little at a time, so that runs are never kept waiting."""

import numpy as np

from factdesk.agents.models.client import Models
from factdesk.contracts.language import count_words
from factdesk.contracts.passages import Excerpt
from factdesk.store.database import Database
from factdesk.store.search import writing

BATCH_WORDS = 1500  # about a second on two cores
BATCH_PASSAGES = 64


async def embed_next(db: Database, models: Models) -> bool:
    """Embeds one batch. False when nothing waits."""
    model = models.name_of("embed")
    async with db.read() as connection:
        waiting = await writing.without_vectors(connection, model, BATCH_PASSAGES)
    if not waiting:
        return False
    batch: dict[int, Excerpt] = {}
    words = 0.0
    for id_, excerpt in waiting.items():
        batch[id_] = excerpt
        words += sum(count_words(statement.in_full) for statement in excerpt.statements)
        if words >= BATCH_WORDS:
            break
    texts = [statement.in_full for excerpt in batch.values() for statement in excerpt.statements]
    ends = np.cumsum([len(excerpt.statements) for excerpt in batch.values()])
    vectors = np.split(await models.embed("embed", texts), ends[:-1])
    async with db.write() as connection:
        await writing.put_vectors(connection, model, dict(zip(batch, vectors, strict=True)))
    return True
