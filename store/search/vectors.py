"""One model's vectors of some libraries, in memory, a byte for each dimension.

A passage has one vector. Earlier releases stored one for each of its statements, and those are
used as they are: the passage is as close as its closest statement.
"""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import select
from sqlalchemy.ext.asyncio import AsyncConnection

from factdesk.store.search.tables import search_passages as stored

Numbers = NDArray[np.int64]
Weights = NDArray[np.float32]

SCALE = 127
PASSAGES_A_BLOCK = 8192
ROWS_AT_ONCE = 256  # as floats they stay in the processor's cache


def packed(vectors: Weights) -> bytes:
    return np.rint(vectors * SCALE).astype(np.int8).tobytes()


@dataclass(frozen=True)
class Block:
    ids: Numbers  # of passages, rising
    starts: Numbers  # where each one's vectors begin in `matrix`, and where the last one's end
    matrix: NDArray[np.int8]

    def cosines(self, query: Weights) -> Weights:
        scaled, found = query / np.float32(SCALE), np.empty(len(self.matrix), np.float32)
        for at in range(0, len(found), ROWS_AT_ONCE):
            part = slice(at, at + ROWS_AT_ONCE)
            np.dot(self.matrix[part].astype(np.float32), scaled, out=found[part])
        return found


@dataclass
class Vectors:
    """It only grows, so a search during indexing reads just what has come since the last."""

    blocks: list[Block] = field(default_factory=list)
    _reading: asyncio.Lock = field(default_factory=asyncio.Lock)
    _held: Numbers = field(default_factory=lambda: np.empty(0, np.int64))
    _ids: Numbers | None = None

    async def extend(self, connection: AsyncConnection, ids: Numbers, width: int) -> None:
        """With those of the passages that it lacks."""
        async with self._reading:
            if ids is self._ids:
                return
            new = ids[~np.isin(ids, self._held)]
            for at in range(0, len(new), PASSAGES_A_BLOCK):
                block = await _read(connection, new[at : at + PASSAGES_A_BLOCK].tolist(), width)
                self.blocks.append(block)
                self._held = np.concatenate([self._held, block.ids])
            self._ids = ids


async def _read(connection: AsyncConnection, ids: Sequence[int], width: int) -> Block:
    found = await connection.execute(
        select(stored.c.id, stored.c.vectors).where(stored.c.id.in_(ids)).order_by(stored.c.id)
    )
    own, blobs = zip(*found.all(), strict=True)
    return Block(
        np.array(own, np.int64),
        np.cumsum([0, *map(len, blobs)]) // width,
        np.frombuffer(b"".join(blobs), np.int8).reshape(-1, width),
    )
