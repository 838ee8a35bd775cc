"""What one review is to read, and how a source is cut into stretches that fit a batch."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from factdesk.contracts.people import User
from factdesk.contracts.story.findings import NewItem, Part, Piece, ReadMark, Snapshot
from factdesk.store.story.subjects import ReadPosition

_BREAK = re.compile(r"\n|[。！？]|[.!?] ")


@dataclass(frozen=True)
class Assignment:
    user: User
    review_id: str
    reread: bool
    start: float | None
    end: float | None
    batch_characters: int

    def is_early(self, time: float) -> bool:
        return self.start is not None and time < self.start

    def is_late(self, time: float) -> bool:
        return self.end is not None and time >= self.end

    def resume_at(self, seen: Mapping[str, ReadPosition], source_id: str) -> int | None:
        """Where to begin in a source, or None if it has been read."""
        was = seen.get(source_id)
        if was is None or not was.kept or (self.reread and was.last_review_id != self.review_id):
            return 0
        return was.read_to if was.read_to < was.length else None

    def mark(self, stamp: float, tally: int, *, skipped_early: bool) -> ReadMark:
        """A review of a longer period must come back for what this one left."""
        return ReadMark(stamp, tally, since=(self.start or 0) if skipped_early else 0)

    def pieces(
        self, part: Part, source: Snapshot, start: int, line: NewItem, found: Sequence[NewItem]
    ) -> list[Piece]:
        """A document's events go with the stretch that tells of them, the rest with the last."""
        pieces, text = list[Piece](), source.text
        while not pieces or start < len(text):
            end = min(start + self.batch_characters, len(text))
            if end < len(text):
                breaks = _BREAK.finditer(text, (start + end) // 2, end)
                end = max((each.end() for each in breaks), default=end)
            pieces.append(Piece(part, source, start, end, [line]))
            start = end
        for item in found:
            told = source.kind == "document" and item.type == "event"
            at = item.references[0].start if told else len(text)
            next((p for p in pieces if at < p.end), pieces[-1]).items.append(item)
        return pieces
