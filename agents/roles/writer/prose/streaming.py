"""Shows sentences as the model writes them. Their event marks them as unchecked."""

import re
import time
from collections.abc import Callable, Mapping
from itertools import groupby

import json_repair

from factdesk.agents.llm.replies import plain, without_links, without_thinking
from factdesk.agents.ports import Job
from factdesk.contracts.events import SectionDeltaEvent

BATCH_SECONDS = 0.5  # each event is a database write

Piece = tuple[str, str]  # a section's id, and a sentence of it

_FIELD = re.compile(r'"(id|text)"\s*:\s*("(?:[^"\\]|\\.){0,2000}")')
_ENDS_A_PIECE = re.compile('["\n]')


def json_texts(reply: str, section_ids: Mapping[str, str]) -> list[Piece]:
    """`section_ids` are by the keys that the model knows them by."""
    pieces, section_id = [], next(iter(section_ids.values()))
    for name, written in _FIELD.findall(reply):
        value = str(json_repair.loads(written))
        if name == "id":
            section_id = section_ids.get(value, section_id)
        else:
            pieces.append((section_id, value))
    return pieces


def whole_lines(reply: str, section_id: str) -> list[Piece]:
    return [(section_id, line) for line in reply.split("\n")[:-1] if line]


class Preview:
    """Listens to one send. Its attempts are above all earlier ones, so it replaces them."""

    def __init__(self, job: Job, pieces: Callable[[str], list[Piece]]) -> None:
        self._job, self._pieces = job, pieces
        self._attempts: dict[str, int] = {}
        self._read = self._told = 0
        self._due = 0.0

    async def __call__(self, reply: str) -> None:
        if time.monotonic() < self._due or not _ENDS_A_PIECE.search(reply, self._read):
            return
        self._read = len(reply)
        new = self._pieces(without_thinking(reply))[self._told :]
        self._told += len(new)
        for id_, pieces in groupby(new, key=lambda piece: piece[0]):
            attempt = self._attempts.get(id_) or await self._job.next_attempt(id_)
            self._attempts[id_] = attempt
            text = "".join(without_links(plain(piece)) + "\n" for _, piece in pieces)
            await self._job.tell(SectionDeltaEvent(id_, attempt, text))
            self._due = time.monotonic() + BATCH_SECONDS
