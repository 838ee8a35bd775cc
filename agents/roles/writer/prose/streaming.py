"""Shows sentences as the model writes them. Their event marks them as unchecked."""

import re
import time
from collections.abc import Callable

import json_repair

from factdesk.agents.llm.replies import plain, without_links, without_thinking
from factdesk.agents.ports import Job
from factdesk.contracts.events import SectionDeltaEvent

BATCH_SECONDS = 0.5  # each event is a database write

_TEXT = re.compile(r'"text"\s*:\s*("(?:[^"\\]|\\.){0,2000}")')
_ENDS_A_PIECE = re.compile('["\n]')


def json_texts(reply: str) -> list[str]:
    return [str(json_repair.loads(text)) for text in _TEXT.findall(reply)]


def whole_lines(reply: str) -> list[str]:
    return list(filter(None, reply.split("\n")[:-1]))


class Preview:
    """Listens to one send. Its attempt is above all earlier ones, so it replaces them."""

    def __init__(self, job: Job, section_id: str, pieces: Callable[[str], list[str]]) -> None:
        self._job, self._section_id, self._pieces = job, section_id, pieces
        self._attempt = self._read = self._told = 0
        self._due = 0.0

    async def __call__(self, reply: str) -> None:
        if time.monotonic() < self._due or not _ENDS_A_PIECE.search(reply, self._read):
            return
        self._read = len(reply)
        if new := self._pieces(without_thinking(reply))[self._told :]:
            self._told += len(new)
            self._attempt = self._attempt or await self._job.next_attempt(self._section_id)
            text = "".join(without_links(plain(piece)) + "\n" for piece in new)
            await self._job.tell(SectionDeltaEvent(self._section_id, self._attempt, text))
            self._due = time.monotonic() + BATCH_SECONDS
