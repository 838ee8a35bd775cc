"""The author's own hand: edits to a report, and approval of a held outline."""

from collections.abc import Sequence
from dataclasses import dataclass

from msgspec.structs import replace
from sqlalchemy.ext.asyncio import AsyncConnection

from factdesk.contracts.claims import Claim
from factdesk.contracts.draft import Outline
from factdesk.contracts.editing import Edit, Editor, Quoted
from factdesk.contracts.errors import BadInput, WrongState
from factdesk.contracts.orders import Revision
from factdesk.contracts.package import Content, Outputs
from factdesk.contracts.people import User
from factdesk.contracts.values import Value, one_line
from factdesk.gateway.services.access import own_record
from factdesk.gateway.services.current_quotes import cite_current
from factdesk.gateway.services.passages import citation_in
from factdesk.gateway.services.reports import dossier_of
from factdesk.gateway.services.runs import Runs
from factdesk.store import packages, records, sources
from factdesk.store.database import Database

MAX_EDITS = 500


class Saved(Value, frozen=True):
    version: int
    digest: str
    run_id: str  # the check of what changed, which makes the next version


class HeldOutline(Value, frozen=True):
    outline: Outline
    claims: tuple[Claim, ...]


@dataclass(frozen=True)
class ApprovedSection:
    id: str
    title: str | None = None
    claim_ids: tuple[str, ...] | None = None  # those to keep


async def saved(connection: AsyncConnection, record_id: str, run_id: str) -> Saved:
    package = await packages.newest(connection, record_id)
    assert package is not None
    return Saved(package.version, package.digest, run_id)


class Authoring:
    def __init__(self, db: Database, runs: Runs) -> None:
        self._db, self._runs = db, runs

    async def edit(self, user: User, record_id: str, digest: str, edits: Sequence[Edit]) -> Saved:
        """All of the edits or none. With no edits, the text is only checked again."""
        if len(edits) > MAX_EDITS:
            raise BadInput(f"one save takes at most {MAX_EDITS} edits")
        async with self._db.write() as connection:
            record = await records.visible(connection, user, record_id, lock=True)
            record = await self._runs.without_check(connection, record)
            dossier = await dossier_of(connection, record)
            if not await packages.has_same_text(connection, dossier.package, digest):
                raise WrongState("the text has changed since you read it", code="stale_digest")
            bench = Editor(dossier.to_revise, user.name)
            for edit in edits:
                cited = None
                if edit.cite is not None:
                    cited = await _cite(connection, user, bench, edit.cite)
                elif edit.op == "edit_sentence" and edit.text:
                    cited = await cite_current(connection, user, dossier, bench, edit.id)
                bench.apply(edit, cited)
            run_id = await self._runs.save(connection, record, bench.content())
            return await saved(connection, record_id, run_id)

    async def held_outline(self, user: User, record_id: str) -> HeldOutline:
        async with self._db.read() as connection:
            await records.visible(connection, user, record_id)
            content = await _held(connection, record_id)
        return HeldOutline(content.outputs.outline, content.ledger)

    async def approve_outline(
        self, user: User, record_id: str, sections: Sequence[ApprovedSection] | None = None
    ) -> str:
        """Writes from the evidence already found. `sections` reorder, rename and leave out."""
        async with self._db.write() as connection:
            record = await own_record(connection, user, record_id)
            content = await _held(connection, record_id)
            if sections is not None:
                content = _as_approved(content, sections)
            rewrite = tuple(section.id for section in content.outputs.outline.sections)
            return await self._runs.begin(
                connection, record, "research", Revision(content, rewrite=rewrite)
            )


async def _cite(
    connection: AsyncConnection, user: User, bench: Editor, spans: Sequence[Quoted]
) -> tuple[str, ...]:
    found = []
    for span in spans:
        source = await sources.read(connection, user, span.source_id)
        found.append((citation_in(source, span.start, span.end), source.card))
    return bench.quote([citation for citation, _ in found], [card for _, card in found])


async def _held(connection: AsyncConnection, record_id: str) -> Content:
    content = await records.held(connection, record_id)
    if content is None:
        raise WrongState("no outline of this record awaits approval", code="no_outline_held")
    return content


def _as_approved(content: Content, wanted: Sequence[ApprovedSection]) -> Content:
    outline = content.outputs.outline
    known = {section.id: section for section in outline.sections}
    ids = [section.id for section in wanted]
    if not ids or len(set(ids)) < len(ids) or not known.keys() >= set(ids):
        raise BadInput(f"name each section at most once, from: {', '.join(known)}")
    sections = [
        replace(
            known[each.id] if each.claim_ids is None else known[each.id].only(each.claim_ids),
            title=one_line(each.title or "") or known[each.id].title,
        )
        for each in wanted
    ]
    homeless = [id_ for s in outline.sections if s.id not in ids for id_ in s.conflict_ids]
    sections[0] = replace(sections[0], conflict_ids=(*sections[0].conflict_ids, *homeless))
    cut = {i for s in outline.sections for i in s.claim_ids}
    cut -= {i for s in sections for i in s.claim_ids}
    draft = replace(content.outputs.draft, withdrawn=tuple(sorted(cut)))
    return replace(content, outputs=Outputs(replace(outline, sections=tuple(sections)), draft))
