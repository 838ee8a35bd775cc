"""Reads what is new in one library document."""

import asyncio
import time
from datetime import date

from sqlalchemy.ext.asyncio import AsyncConnection

from factdesk.agents.story import documents
from factdesk.agents.story.assignment import Assignment
from factdesk.agents.story.items import ItemBuilder
from factdesk.agents.story.statements import moment
from factdesk.agents.story.wording import Wording, short
from factdesk.contracts.language import language_of
from factdesk.contracts.sources import SourceCard
from factdesk.contracts.story.findings import (
    Holders,
    NewItem,
    Part,
    Piece,
    Snapshot,
    line_id,
    story_id,
)
from factdesk.store.story import subjects
from factdesk.store.story.subjects import FiledDocument
from factdesk.store.values import today


async def read_document(connection: AsyncConnection, job: Assignment, part: Part) -> list[Piece]:
    if (filed := await subjects.filed(connection, job.user, part.id)) is None:
        return [Piece(part)]  # no longer there, or no longer shared
    seen = await subjects.seen(connection, job.user, part.id)
    story, last = line_id(job.user.id, filed.library_id), filed.cards[-1]
    pieces, early, late, after = list[Piece](), False, False, 0.0
    # Of a library that is shared with them: the current version, and those read while they were.
    cards = [
        card
        for card in filed.cards
        if card.id not in filed.withheld or story_id("ssrc", job.user.id, card.id) in seen
    ]
    # A change of policy is a new version with the same text.
    versions = [
        card
        for before, card in zip([None, *cards], cards, strict=False)
        if before is None or before.digest != card.digest
    ]
    for before, card in zip([None, *versions], versions if filed.present else [], strict=False):
        id_ = story_id("ssrc", job.user.id, card.id)
        after = seen[id_].time if id_ in seen else max(_time_of(card), after + 1e-3)
        if (start := job.resume_at(seen, id_)) is None:
            continue
        midnight = _noon(card) - 12 * 3600  # a version has a day, and no hour
        if job.is_late(midnight) or job.is_early(midnight + 24 * 3600 - 1):
            late, early = late or job.is_late(midnight), early or not job.is_late(midnight)
            continue
        held = Holders(document_id=part.id, library_id=filed.library_id)
        text = await subjects.text_of(connection, card.id)
        source = Snapshot(id_, "document", story, held, card.id, short(card.title), text, after)
        was = await subjects.text_of(connection, before.id) if before else None
        make = ItemBuilder(job.user.id, source)
        found, hints = await asyncio.to_thread(documents.story_of, make, card, was)
        pieces += job.pieces(part, source, start, _line(filed, source), found)
        pieces[-1].hints += hints
    if not filed.present and seen:
        source = _withdrawal(job, filed, story)
        make = ItemBuilder(job.user.id, source)
        event = make.item(make.id("evt", source.id), "event", "change", source.title)
        pieces += job.pieces(part, source, 0, _line(filed, source), [event])
    end = Piece(part, line_id=story)
    if not late:
        end.mark = job.mark(last.version, int(filed.present), skipped_early=early)
    if filed.present and len(versions) > 1:
        end.text_now = await subjects.text_of(connection, last.id)
    return [*pieces, end]


def _noon(card: SourceCard) -> float:
    day = date.fromisoformat(card.accessed)
    return moment(day.year, day.month, day.day) or 0


def _time_of(card: SourceCard) -> float:
    return time.time() if card.accessed >= today() else min(_noon(card), time.time())


def _line(filed: FiledDocument, source: Snapshot) -> NewItem:
    held = Holders(library_id=filed.library_id)
    story = source.line_id
    return NewItem(story, "story_line", "library", story, held, source.time, short(filed.library))


def _withdrawal(job: Assignment, filed: FiledDocument, story: str) -> Snapshot:
    """It does not name the document, which nobody may read any more."""
    last, held = filed.cards[-1], Holders(library_id=filed.library_id)
    told = Wording(language_of(f"{filed.library} {last.title}"))("document_withdrawn")
    id_ = story_id("ssrc", job.user.id, last.id, "withdrawn")
    return Snapshot(id_, "source_change", story, held, last.id, told, told, time.time())
