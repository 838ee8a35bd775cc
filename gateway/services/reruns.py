"""Redoing part of a report. The old one stays readable until the new one has passed the gate."""

from collections.abc import Collection

from msgspec.structs import replace
from sqlalchemy.ext.asyncio import AsyncConnection

from factdesk.contracts.claims import Claim
from factdesk.contracts.errors import BadInput, NotFound, WrongState
from factdesk.contracts.orders import Revision
from factdesk.contracts.package import Content
from factdesk.contracts.people import User
from factdesk.contracts.sources import Citation, SourceCard
from factdesk.contracts.task import MAX_QUESTION_CHARACTERS
from factdesk.gateway.services.access import own_record
from factdesk.gateway.services.passages import found_again
from factdesk.gateway.services.reports import dossier_of
from factdesk.gateway.services.runs import Runs
from factdesk.store import sources, users
from factdesk.store.database import Database


def section_revision(content: Content, section_id: str, guidance: str) -> Revision:
    if len(guidance) > MAX_QUESTION_CHARACTERS:
        raise BadInput(f"the guidance is longer than {MAX_QUESTION_CHARACTERS:,} characters")
    parts = content.parts_of(section_id)
    if parts is None:
        raise NotFound(f"there is no section {section_id}")
    section = next(s for s in content.outputs.outline.sections if s.id == section_id)
    written = next(s for s in content.outputs.draft.sections if s.id == section_id).sentences
    by_hand = any(s.author for s in written) and (bool(section.for_author) or not parts)
    is_authors = by_hand and all(s.author or s.kind == "frame" for s in written)
    if section.purpose == "author" or is_authors or not content.inputs.plan.sub_questions:
        return Revision(content)  # only its author can write it, so it is just checked again
    search = tuple(part.id for part in parts or content.inputs.plan.sub_questions)
    return Revision(content, search, (section_id,), guidance=guidance.strip())


class Reruns:
    def __init__(self, db: Database, runs: Runs) -> None:
        self._db, self._runs = db, runs

    async def section(self, user: User, record_id: str, section_id: str, guidance: str = "") -> str:
        selection = await self._runs.prepare(user, record_id)
        async with self._db.write() as connection:
            record = await own_record(connection, user, record_id)
            content = (await dossier_of(connection, record)).to_revise
            revision = section_revision(content, section_id, guidance)
            return await self._runs.begin(connection, record, "rerun", revision, selection)

    async def refresh(self, user: User, record_id: str) -> str:
        """Searches again for just the parts that cite a replaced source."""
        selection = await self._runs.prepare(user, record_id)
        async with self._db.write() as connection:
            record = await own_record(connection, user, record_id)
            content = (await dossier_of(connection, record)).to_revise
            changed = await sources.changed(connection, [c.id for c in content.inputs.sources])
            if not changed:
                raise WrongState("no source of this record has changed", code="not_stale")
            owner = await users.find(connection, record.owner_id)
            content = await _with_edited_sections_moved(connection, owner, content, changed)
            revision = _refresh_of(content, changed)
            return await self._runs.begin(connection, record, "refresh", revision, selection)


def _is_stale(citations: Collection[Citation], changed: Collection[str]) -> bool:
    return any(citation.source_id in changed for citation in citations)


def _refresh_of(content: Content, changed: Collection[str]) -> Revision:
    parts = {
        p for c in content.ledger if _is_stale(c.citations, changed) for p in c.sub_question_ids
    }
    parts |= {
        c.sub_question_id for c in content.unknowns.related if _is_stale(c.citations, changed)
    }
    for conflict in content.unknowns.conflicts:
        if any(_is_stale(side.citations, changed) for side in conflict.sides):
            parts.add(conflict.sub_question_id)
    rewrite = tuple(
        section.id
        for section in content.outputs.draft.sections
        if not section.edited and any(p.id in parts for p in content.parts_of(section.id) or ())
    )
    search = tuple(part.id for part in content.inputs.plan.sub_questions if part.id in parts)
    return Revision(content, search, rewrite, extend=True)


async def _with_edited_sections_moved(
    connection: AsyncConnection, owner: User, content: Content, changed: Collection[str]
) -> Content:
    """A person's sections keep their words. A quote that still stands moves to the new version,
    if the record's owner may read that; any other stays stale, for them to settle."""
    edited = (section for section in content.outputs.draft.sections if section.edited)
    cited = {id_ for section in edited for s in section.sentences for id_ in s.claim_ids}
    cards: dict[str, SourceCard] = {card.id: card for card in content.inputs.sources}

    async def moved(citation: Citation) -> Citation:
        if citation.source_id not in changed:
            return citation
        new = await sources.newest(connection, owner, citation.source_id)
        if new and (found := found_again(citation.quote, new, citation.start)):
            cards[new.card.id] = new.card
            return found
        return citation

    ledger: list[Claim] = []
    for claim in content.ledger:
        citations = [await moved(c) for c in claim.citations] if claim.id in cited else None
        ledger.append(replace(claim, citations=tuple(citations)) if citations else claim)
    inputs = replace(content.inputs, sources=tuple(cards.values()))
    return replace(content, ledger=tuple(ledger), inputs=inputs)
